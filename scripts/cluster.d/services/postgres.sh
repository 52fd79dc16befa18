# PostgreSQL listens on a socket in a private folder, and on no port.
signal=INT
bin=$(dirname "$(readlink -f "$(command -v pg_ctl || printf '%s\n' /usr/lib/postgresql/*/bin/pg_ctl | tail -n 1)")")
as_owner='env'
# It refuses to run as root.
[ "$(id -u)" != 0 ] || as_owner='setpriv --reuid nobody --regid nogroup --clear-groups'

prepare() {
	[ ! -d postgres ] || return 0
	mkdir -m 700 postgres
	[ "$(id -u)" != 0 ] || chown nobody postgres
	$as_owner "$bin/initdb" -D postgres/data -U howdah -A trust -E UTF8 --no-locale --no-sync
}

run() { exec $as_owner "$bin/postgres" -D postgres/data -k "$dir/data/postgres" -h ''; }

ready() { "$bin/pg_isready" -q -h "$dir/data/postgres" -U howdah -d postgres; }
