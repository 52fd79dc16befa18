listens=${port}72

# HBase takes no tables for a while after it listens, and says so only in its log.
starts() { grep -c 'Master has completed initialization' "$log" || true; }

prepare() {
	await_keytabs
	earlier=$(starts)
}

run() { exec hbase master start; }

ready() { [ "$(starts)" -gt "$earlier" ]; }
