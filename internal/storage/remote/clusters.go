package remote

import (
	"cmp"
	"net"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/webhdfs"
)

// cluster is one way to reach an HDFS.
type cluster struct {
	// root is spelt as Hadoop's programs take it: a name service keeps its case, and has no port.
	root string
	web  webhdfs.Servers
}

type finder struct {
	conf  *hadoop.Conf
	found map[string]cluster
}

// findClusters returns the clusters by their canonical roots.
func findClusters(conf *hadoop.Conf, defaultURI string, allowed []string) map[string]cluster {
	f := finder{conf, map[string]cluster{}}
	const rpcAddress = "dfs.namenode.rpc-address"
	for _, name := range conf.Names() {
		if service, ok := strings.CutPrefix(name, "dfs.ha.namenodes."); ok && conf.Get(name) != "" {
			var members []string
			for _, id := range conf.List(name) {
				members = append(members, "."+service+"."+id)
			}
			f.addService(service, members)
		}
	}
	for _, name := range conf.Names() {
		if suffix, ok := strings.CutPrefix(name, rpcAddress); ok && conf.Get(name) != "" {
			f.addNameNode(conf.Get(name), suffix)
		}
	}
	for i, uri := range append(append([]string{defaultURI}, conf.List("mapreduce.job.hdfs-servers")...), allowed...) {
		root := storage.CanonicalRoot(strings.TrimSpace(uri))
		scheme, authority, _ := strings.Cut(root, "://")
		if _, known := f.found[root]; known || authority == "" {
			continue
		}
		switch {
		case scheme == "hdfs" && i == 0:
			f.addNameNode(authority, "")
		case scheme == "hdfs":
			f.add(root, f.servers(f.prefersTLS(), authority, withPort(hostOf(authority), f.prefersTLS())))
		case scheme == "webhdfs" || scheme == "swebhdfs":
			f.add(root, f.servers(scheme == "swebhdfs", "", withPort(authority, scheme == "swebhdfs")))
		}
	}
	return f.found
}

func (finder) servers(tls bool, nameNode string, hosts ...string) webhdfs.Servers {
	return webhdfs.Servers{TLS: tls, NameNode: nameNode, Hosts: hosts}
}

func (f finder) add(root string, web webhdfs.Servers) {
	if _, known := f.found[storage.CanonicalRoot(root)]; !known {
		f.found[storage.CanonicalRoot(root)] = cluster{root, web}
	}
}

// prefersTLS is for the files that are read through WebHDFS although their URI is hdfs://.
func (f finder) prefersTLS() bool {
	return strings.Contains(strings.ToUpper(f.conf.Get("dfs.http.policy")), "HTTPS")
}

// addService adds a name service with high availability. Each member is the ending of its NameNode's settings.
func (f finder) addService(service string, members []string) {
	for tls, scheme := range webSchemes() {
		web := f.servers(tls, service)
		for _, member := range members {
			web.Hosts = append(web.Hosts, f.webAddress(f.conf.Get("dfs.namenode.rpc-address"+member), member, tls))
		}
		f.add(scheme+service, web)
		for _, host := range web.Hosts {
			f.add(scheme+host, f.servers(tls, service, host))
		}
		if tls == f.prefersTLS() {
			f.add("hdfs://"+service, web)
		}
	}
}

func (f finder) addNameNode(address, suffix string) {
	for tls, scheme := range webSchemes() {
		web := f.servers(tls, address, f.webAddress(address, suffix, tls))
		if f.add(scheme+web.Hosts[0], web); web.Hosts[0] == withPort(hostOf(web.Hosts[0]), tls) {
			f.add(scheme+hostOf(web.Hosts[0]), web)
		}
		if tls == f.prefersTLS() {
			f.add(storage.CanonicalRoot("hdfs://"+address), web)
		}
	}
}

func webSchemes() map[bool]string { return map[bool]string{false: "webhdfs://", true: "swebhdfs://"} }

// webAddress returns where a NameNode serves WebHDFS. One that listens on every interface is reached at its RPC host.
func (f finder) webAddress(rpcAddress, suffix string, tls bool) string {
	setting := "dfs.namenode.http-address"
	if tls {
		setting = "dfs.namenode.https-address"
	}
	address := withPort(cmp.Or(f.conf.Get(setting+suffix), "0.0.0.0"), tls)
	if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort(hostOf(rpcAddress), port)
	}
	return address
}

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}

// withPort gives an address Hadoop 3's port for WebHDFS, if it has none.
func withPort(address string, tls bool) string {
	if _, _, err := net.SplitHostPort(address); err == nil {
		return address
	} else if tls {
		return net.JoinHostPort(address, "9871")
	}
	return net.JoinHostPort(address, "9870")
}
