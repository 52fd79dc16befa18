listens=${port}51

prepare() {
	[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
	[ ! -d sshd ] || return 0
	mkdir -m 700 sshd
	ssh-keygen -q -t ed25519 -N '' -C host -f sshd/host_ed25519
	ssh-keygen -q -t ed25519 -N '' -C test -f sshd/id_ed25519
	echo "[127.0.0.1]:$listens,[localhost]:$listens $(cat sshd/host_ed25519.pub)" >sshd/known_hosts
}

run() {
	# PAM needs root. Without PAM, root's sshd turns away an account whose password is locked.
	[ "$(id -u)" = 0 ] && pam=yes || pam=no
	exec /usr/sbin/sshd -D -e -f "$dir/conf/sshd_config" -o "UsePAM=$pam"
}
