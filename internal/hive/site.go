// Package hive knows the Hive servers that Howdah itself may contact, and how to sign in to them.
package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive/hs2"
	"github.com/howdah-dev/howdah/internal/hive/link"
	"github.com/howdah-dev/howdah/internal/hive/metastore"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/settings"
)

// Site is the Hive servers of the settings and of hive-site.xml. A job can't make us contact any other,
// which could then pass our Kerberos ticket on as its own.
type Site struct {
	hadoop              *hadoop.Site
	conf                *hadoop.Conf
	metastores, servers []string
}

// Open reads hive-site.xml, if there is one. It contacts nothing.
func Open(config settings.Hive, cluster *hadoop.Site) (*Site, error) {
	s := &Site{hadoop: cluster, conf: hadoop.NewConf(nil)}
	if dir := cmp.Or(config.ConfDir, os.Getenv("HIVE_CONF_DIR"), cluster.ConfDir); dir != "" {
		conf, err := hadoop.ReadConfFile(filepath.Join(dir, "hive-site.xml"))
		if err == nil {
			s.conf = conf
		} else if config.ConfDir != "" || !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read Hive's configuration: %w", err)
		}
	}
	s.metastores = Addresses(strings.Join(config.Metastores, ",") + "," + s.metastoreURIs())
	if host := s.conf.Get("hive.server2.thrift.bind.host"); host != "" {
		for _, port := range []string{cmp.Or(s.conf.Get("hive.server2.thrift.port"), "10000"), cmp.Or(s.conf.Get("hive.server2.thrift.http.port"), "10001")} {
			s.servers = append(s.servers, net.JoinHostPort(strings.ToLower(host), port))
		}
	}
	for _, text := range slices.AppendSeq(slices.Clone(config.Servers), maps.Values(config.Map)) {
		server, err := hs2.ParseURL(text)
		if err != nil {
			return nil, fmt.Errorf("hive.servers or hive.map in the settings: %w", err)
		}
		s.servers = append(s.servers, strings.ToLower(server.Address()))
	}
	return s, nil
}

func (s *Site) metastoreURIs() string {
	return cmp.Or(s.conf.Get("metastore.thrift.uris"), s.conf.Get("hive.metastore.uris"))
}

// Addresses returns the host and port of each metastore in a list, with or without schemes.
func Addresses(list string) (addresses []string) {
	for _, item := range props.List(strings.ToLower(list)) {
		if _, rest, ok := strings.Cut(item, "://"); ok {
			item = rest
		}
		at := url.URL{Host: strings.TrimSuffix(item, "/")}
		addresses = append(addresses, net.JoinHostPort(at.Hostname(), cmp.Or(at.Port(), "9083")))
	}
	return addresses
}

// setting returns one of the metastore's, which Hive 3 takes with or without "hive." before it.
func (s *Site) setting(name string) string {
	return cmp.Or(s.conf.Get("metastore."+name), s.conf.Get("hive.metastore."+name))
}

func (s *Site) isOn(name string) bool { return strings.EqualFold(s.setting(name), "true") }

// usesKerberos assumes of a metastore that hive-site.xml does not describe that it is as the cluster is.
func (s *Site) usesKerberos() bool {
	return s.isOn("sasl.enabled") || s.hadoop.Secure() && s.metastoreURIs() == "" && s.setting("sasl.enabled") == ""
}

// endpoints returns the ways to a list of metastores, as ourselves.
func (s *Site) endpoints(list, principal string) (all []link.Endpoint, err error) {
	for _, address := range Addresses(list) {
		if !slices.Contains(s.metastores, address) {
			return nil, fmt.Errorf("the metastore %s is not set up; add thrift://%[1]s to hive.metastores in howdah.yaml", address)
		}
		host, _, _ := net.SplitHostPort(address)
		to := link.Endpoint{Address: address, Framed: s.isOn("thrift.framed.transport.enabled"), Compact: s.isOn("thrift.compact.protocol.enabled")}
		if s.isOn("use.SSL") {
			if to.TLS, err = link.Trusting(host, s.setting("truststore.path"), s.setting("truststore.password")); err != nil {
				return nil, err
			}
		}
		if principal != "" || s.usesKerberos() {
			to.Login = link.Kerberos(s.hadoop, cmp.Or(principal, s.setting("kerberos.principal"), "hive/_HOST"), host, link.AnyProtection)
		}
		all = append(all, to)
	}
	if all == nil {
		return nil, errors.New("no metastore is named")
	}
	return all, nil
}

// Metastore returns a client for a list of servers. Under Kerberos it acts as ourselves, and else as user.
func (s *Site) Metastore(list, user string) (*metastore.Client, error) {
	servers, err := s.endpoints(list, "")
	if err != nil {
		return nil, err
	}
	return metastore.New(servers, user), nil
}

// AsUser calls do with a client that acts as user, under Kerberos too.
func (s *Site) AsUser(ctx context.Context, list, user string, do func(*metastore.Client) error) error {
	servers, err := s.endpoints(list, "")
	if err != nil {
		return err
	}
	own := metastore.New(servers, user)
	defer own.Close()
	if !s.usesKerberos() || user == "" {
		return do(own)
	}
	token, err := s.metastoreToken(ctx, own, user)
	if err != nil {
		return err
	}
	defer func() { _ = own.CancelToken(ctx, token) }() // else it expires, and has never left this process
	servers = slices.Clone(servers)
	for i := range servers {
		servers[i].Login = link.Token(token, link.AnyProtection)
	}
	theirs := metastore.New(servers, user)
	defer theirs.Close()
	return do(theirs)
}

func (s *Site) metastoreToken(ctx context.Context, client *metastore.Client, user string) (hadoop.Token, error) {
	renewer, err := s.hadoop.User()
	if err != nil {
		return hadoop.Token{}, err
	}
	return client.DelegationToken(ctx, user, renewer)
}
