# Turns name=value lines into a Hadoop configuration file. A name's last value counts.
/^[^#]/ {
	name = substr($0, 1, index($0, "=") - 1)
	if (!(name in value)) order[++count] = name
	value[name] = substr($0, length(name) + 2)
}
END {
	print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration>"
	for (i = 1; i <= count; i++)
		printf "  <property><name>%s</name><value>%s</value></property>\n", order[i], value[order[i]]
	print "</configuration>"
}
