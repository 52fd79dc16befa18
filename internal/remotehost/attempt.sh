# The host's side of a command. It needs a POSIX sh, and is given:
#   key     the attempt's name, which is also its folder's
#   lease   how many seconds the command may go on while nobody asks after it
# The folder holds:
#   script  all of this, for the two processes that stay behind
#   runner  the pid of the process that runs the command; watcher, of the one that keeps the lease
#   group   their process group
#   out, log, status   what the command printed, and how it ended
#   asked   there if somebody has asked since the watcher last looked
#   stop    there once the command must not run

root=$HOME/.howdah/attempts
dir=$root/$key

make_root() { (umask 077 && mkdir -p "$root"); }

# start SCRIPT COMMAND CAPTURE. Only the caller that makes the folder starts anything.
start() {
	make_root || return
	refusal=$(mkdir -m 700 "$dir" 2>&1) || { echo "$refusal"; [ -d "$dir" ]; return; }
	out=log
	[ "$3" = false ] || out=out
	if ! { printf '%s\n"$@"\n' "$1" >"$dir/script" && printf '%s\n' "$2" >"$dir/command" && echo $$ >"$dir/group"; }; then
		rm -rf "$dir"
		return 1
	fi
	trap '' HUP
	sh "$dir/script" watch </dev/null >/dev/null 2>&1 &
	HOWDAH_REMOTE_ATTEMPT=$key sh "$dir/script" run </dev/null >>"$dir/$out" 2>>"$dir/log" &
}

run() {
	trap : TERM # a command may signal its own group
	echo $$ >"$dir/runner" && [ ! -e "$dir/stop" ] || exit
	sh "$dir/command"
	echo $? >"$dir/status"
}

watch() {
	trap : TERM
	echo $$ >"$dir/watcher"
	silence=0
	while [ -d "$dir" ]; do
		[ ! -e "$dir/stop" ] || lease=5 # whoever stopped it may have had no time to clean up
		if [ -e "$dir/asked" ]; then
			rm -f "$dir/asked"
			silence=0
		elif [ $((silence += 1)) -gt "$lease" ]; then
			stop
			exit
		fi
		sleep 1
	done
}

# alive ROLE sets pid. It looks at the arguments, since a pid may be another's after a restart of the host.
alive() {
	{ read -r pid <"$dir/$1"; } 2>/dev/null || { pid=; return 1; }
	if [ -e /proc/$$/cmdline ]; then
		grep -qsF -e "$key" "/proc/$pid/cmdline"
	else
		ps -p "$pid" -o args= | grep -qF -e "$key"
	fi
}

state() {
	true 2>/dev/null >"$dir/asked"
	if [ ! -d "$dir" ]; then
		echo gone
	elif [ ! -s "$dir/status" ] && alive runner; then
		echo running
	elif [ -s "$dir/status" ]; then
		cat "$dir/status"
	elif [ -n "$pid" ]; then
		echo lost
	else
		echo starting
	fi
}

# piece FILE OFFSET SIZE
piece() { tail -c +$(($2 + 1)) "$dir/$1" 2>/dev/null | head -c "$3"; }

# members lists the live processes that carry the marker, are in the group or are in $found, and all below them.
members() {
	marked=$(grep -lsF -e "HOWDAH_REMOTE_ATTEMPT=$key" /proc/[0-9]*/environ | cut -d/ -f3 | tr '\n' ' ')
	table=$(ps -A -o pid= -o ppid= -o pgid= -o stat= 2>/dev/null) || { echo $marked; return; }
	echo "$table" | awk -v roots="$marked $found" -v group="$group" -v watcher="$watcher" '
		BEGIN { for (n = split(roots, list); n > 0; n--) root[list[n]] }
		$4 !~ /^Z/ { parent[$1] = $2; if ($3 == group) root[$1] }
		END {
			for (pid in parent) {
				ours = depth = 0
				for (p = pid; (p in parent) && p != watcher && depth++ < 1000; p = parent[p]) if (p in root) ours = 1
				if (ours && p != watcher) printf "%s ", pid
			}
		}'
}

end_processes() {
	group=none watcher=none found=
	alive watcher && watcher=$pid
	alive runner && found=$pid
	[ "$watcher$found" = none ] || read -r group <"$dir/group"
	for signal in TERM 0 0 0 KILL KILL KILL KILL; do
		found=$(members)
		[ -n "$found" ] || return 0
		kill -s $signal $found 2>/dev/null
		sleep 0.2 2>/dev/null || sleep 1
	done
	echo "these processes would not end: $found"
	return 1
}

# halt ends the command, unless it has ended: what a finished command left running is meant to stay.
halt() {
	make_root || return
	if mkdir -m 700 "$dir" 2>/dev/null; then
		# The folder bars a start that is still on its way.
		(trap '' HUP; sleep 60; rm -rf "$dir") </dev/null >/dev/null 2>&1 &
		echo barred
		return
	fi
	true >"$dir/stop"
	[ -s "$dir/status" ] || end_processes
}

clean() { rm -rf "$dir"; }

stop() { halt && clean; }

# stop_others PREFIX ends earlier attempts that their own steps could not.
stop_others() {
	for other in "$root/$1"*; do
		[ "$other" = "$dir" ] || [ ! -e "$other/script" ] || sh "$other/script" stop || return
	done
}
