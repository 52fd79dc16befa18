listens=${port}07

prepare() { await_keytabs; }

run() { exec hdfs datanode; }

# Listening is not enough: a write fails until the NameNode knows this node.
settle() {
	await started "namenode$(active hdfs)"
	await as hdfs registered
}

registered() {
	curl -s --negotiate -u : "http://localhost:${port}0$(($(active hdfs) + 2))/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState" |
		grep -q '"NumLiveDataNodes" : 1'
}
