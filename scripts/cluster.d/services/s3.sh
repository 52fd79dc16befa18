listens=${port}41

run() {
	mkdir -p s3
	exec weed server -dir=s3 -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=500 -volume.minFreeSpace=0 \
		-volume.preStopSeconds=0 -s3 -s3.config="$dir/conf/s3.json" -s3.port.iceberg=0 \
		-s3.port="$listens" -s3.port.grpc="${port}42" -s3.localSocket=s3/s3.sock \
		-master.port="${port}43" -master.port.grpc="${port}44" \
		-volume.port="${port}45" -volume.port.grpc="${port}46" \
		-filer.port="${port}47" -filer.port.grpc="${port}48" -filer.localSocket=s3/filer.sock
}

# The first write shows that the master, the volume server and the filer have found each other.
settle() {
	echo 's3.bucket.create -name test' | weed shell -master="127.0.0.1:${port}43.${port}44"
	await curl -fsS -m 20 -X PUT -d ready "http://127.0.0.1:${port}47/ready"
}

# These have no setting for their place.
clean_up() { rm -f /tmp/seaweedfs-*-grpc-"$port"4?.sock; }
