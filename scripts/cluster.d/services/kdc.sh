listens=${port}61
export KRB5_KDC_PROFILE="$dir/conf/kdc.conf"

prepare() {
	[ ! -d kdc ] || return 0
	mkdir -m 700 kdc "$dir/keytabs"
	kdb5_util create -s -r HOWDAH.TEST -P test-master-key
	for principal in howdah alice bob hdfs/localhost yarn/localhost mapred/localhost hive/localhost hbase/localhost HTTP/localhost; do
		kadmin.local -p admin add_principal -randkey +requires_preauth "$principal"
		kadmin.local -p admin ktadd -k "$dir/keytabs/${principal%/*}.keytab" "$principal"
	done
}

run() { exec krb5kdc -n; }
