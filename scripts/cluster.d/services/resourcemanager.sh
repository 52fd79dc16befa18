listens=$((port * 100 + 18 + number))

prepare() { await_keytabs; }

run() {
	[ "$security" = plain ] && main=resourcemanager || main=QuietResourceManager
	exec yarn "$main" -D "yarn.resourcemanager.ha.id=rm$number"
}

settle() { [ "$(active yarn)" != "$number" ] || activate yarn "$number"; }
