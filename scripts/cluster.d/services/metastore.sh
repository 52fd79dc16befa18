listens=${port}31

prepare() { await_hdfs; }

run() { exec hive --service metastore -p "$listens"; }
