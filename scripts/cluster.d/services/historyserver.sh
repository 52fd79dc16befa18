listens=${port}25

prepare() { await_hdfs; }

run() { exec mapred historyserver; }
