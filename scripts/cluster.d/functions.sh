# Shared by the scripts that act on the instance in $dir.
. "$dir/settings"
. "$dir/conf/clients.env"

fail() {
	echo "$*" >&2
	exit 1
}

# within SECONDS COMMAND... repeats the command until it succeeds or the time is up.
within() {
	deadline=$(($(date +%s) + $1))
	shift
	until "$@"; do
		[ "$(date +%s)" -lt "$deadline" ] || return 1
		sleep 0.3
	done
}

await() { within 300 "$@" || fail "gave up waiting for: $*"; }

listening() { [ -n "$(ss -Hltn "sport = :$1")" ]; }

# A process that has ended but that nothing has collected doesn't count.
running() { [ -f "$dir/run/$1.pid" ] && grep -qs '^State:.[^Z]' "/proc/$(cat "$dir/run/$1.pid")/status"; }

ended() { ! running "$1"; }

started() {
	[ ! -f "$dir/run/$1.failed" ] || fail "it needs $1, which did not start"
	[ -f "$dir/run/$1.ready" ]
}

# active hdfs|yarn prints which of the pair, 1 or 2, is meant to be active.
active() { cat "$dir/run/$1.active" 2>/dev/null || echo 1; }

# as PRINCIPAL COMMAND... runs the command with that service's ticket, where Kerberos is on.
as() (
	if [ "$security" = kerberos ]; then
		await started kdc
		export KRB5CCNAME="$dir/run/$1.ticket"
		kinit -k -t "$dir/keytabs/$1.keytab" "$1/localhost"
	fi
	shift
	"$@"
)

# admin hdfs|yarn 1|2 OPTION... sends a failover command to one of the pair.
admin() {
	system=$1 member=$2
	shift 2
	case $system in
	hdfs) as hdfs hdfs haadmin -Dipc.client.connect.max.retries=0 "$@" "nn$member" ;;
	yarn) as yarn yarn rmadmin -Dipc.client.connect.max.retries=0 "$@" "rm$member" ;;
	esac
}

# It is forced because the other of the pair may be down, and so can't say that it stands by.
activate() { admin "$1" "$2" -transitionToActive --forceactive; }

# Waits for the KDC, where there is one.
await_keytabs() { [ "$security" = plain ] || await started kdc; }

await_hdfs() { await started "namenode$(active hdfs)" && await started datanode; }
