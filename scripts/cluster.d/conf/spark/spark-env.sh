export LD_PRELOAD=@TOOLS@/shims/loopback.so SPARK_LOCAL_IP=127.0.0.1
