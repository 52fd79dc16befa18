listens=${port}22

prepare() { await_keytabs; }

run() { exec yarn nodemanager; }

settle() {
	await started "resourcemanager$(active yarn)"
	await as yarn registered
}

registered() {
	curl -s --negotiate -u : "http://localhost:${port}1$(($(active yarn) + 2))/ws/v1/cluster/metrics" | grep -q '"activeNodes":1'
}

# Each container leads a process group of its own, which outlives a NodeManager that was killed.
clean_up() {
	for file in nodemanager/nmPrivate/*/*/*.pid; do
		[ -f "$file" ] || continue
		kill -s KILL -- "-$(cat "$file")" 2>/dev/null || true
		rm -f "$file"
	done
}
