listens=$((port * 100 + 18 + number))

prepare() { await_keytabs; }

run() { exec yarn resourcemanager -D "yarn.resourcemanager.ha.id=rm$number"; }

settle() { [ "$(active yarn)" != "$number" ] || activate yarn "$number"; }
