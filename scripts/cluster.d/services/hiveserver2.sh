listens=${port}32

prepare() { await started metastore; }

run() { HADOOP_CLIENT_OPTS='-Xmx1g -Dhive.root.logger=console' exec hive --service hiveserver2; }
