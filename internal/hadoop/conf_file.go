package hadoop

// ReadConfFile reads one file in the form of Hadoop's, such as hive-site.xml.
func ReadConfFile(file string) (*Conf, error) {
	c := NewConf(nil)
	return c, c.readFile(file, 0)
}
