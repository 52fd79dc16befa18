listens=${port}0$number

prepare() {
	await_keytabs
	flock namenode.lock sh -ec '[ -d namenode2 ] || { hdfs namenode -D dfs.ha.namenode.id=nn1 -format -nonInteractive; cp -R namenode1 namenode2; }'
}

run() { exec hdfs namenode -D "dfs.ha.namenode.id=nn$number"; }

settle() {
	[ "$(active hdfs)" = "$number" ] || return 0
	activate hdfs "$number"
	[ -f namenode.folders ] || as hdfs make_folders
	touch namenode.folders
}

make_folders() {
	for folder in /tmp /app-logs /mr-history/tmp /user/hive/warehouse; do
		webhdfs "$folder" op=MKDIRS
		webhdfs "$folder" 'op=SETPERMISSION&permission=1777'
	done
	for user in alice bob howdah hive "$(id -un)"; do
		webhdfs "/user/$user" op=MKDIRS
		webhdfs "/user/$user" "op=SETOWNER&owner=$user"
	done
	[ "$security" = kerberos ] || return 0
	webhdfs /app-logs 'op=SETOWNER&owner=yarn&group=hadoop'
	webhdfs /mr-history 'op=SETOWNER&owner=mapred&group=hadoop'
	webhdfs /mr-history/tmp 'op=SETOWNER&owner=mapred&group=hadoop'
}

webhdfs() {
	url="http://localhost:${port}0$((number + 2))/webhdfs/v1$1?$2"
	[ "$security" = kerberos ] || url="$url&user.name=$(id -un)"
	curl -sS --fail-with-body --negotiate -u : -X PUT "$url"
}
