package hs2

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

const scheme = "jdbc:hive2://"

// URL is jdbc:hive2://host:port/database;options?conf#variables.
type URL struct {
	Authority, Database      string
	Options, Conf, Variables map[string]string
}

// ParseURL reads a URL as Hive's JDBC driver does. An error never quotes it, since it may hold a password.
func ParseURL(text string) (u URL, err error) {
	rest, ok := strings.CutPrefix(text, scheme)
	if !ok {
		return u, errors.New("the JDBC URL does not begin with " + scheme)
	}
	rest, variables, _ := strings.Cut(rest, "#")
	rest, conf, _ := strings.Cut(rest, "?")
	rest, options, _ := strings.Cut(rest, ";")
	u.Authority, u.Database, _ = strings.Cut(rest, "/")
	u.Database = cmp.Or(u.Database, "default")
	if u.Options, err = pairs(options); err != nil {
		return u, err
	}
	if u.Conf, err = pairs(conf); err != nil {
		return u, err
	}
	for old, name := range map[string]string{"hive.server2.transport.mode": "transportMode", "hive.server2.thrift.http.path": "httpPath", "sasl.qop": "saslQop"} {
		for _, part := range []map[string]string{u.Options, u.Conf} {
			if value, ok := part[old]; ok {
				u.Options[name] = value
				delete(part, old)
			}
		}
	}
	u.Variables, err = pairs(variables)
	return u, err
}

func pairs(text string) (map[string]string, error) {
	found := map[string]string{}
	for pair := range strings.SplitSeq(text, ";") {
		name, value, assigns := strings.Cut(pair, "=")
		if !assigns {
			continue
		}
		name = strings.TrimSpace(name)
		if _, twice := found[name]; twice {
			return nil, fmt.Errorf("the JDBC URL gives %s twice", name)
		}
		var err error
		if found[name], err = url.PathUnescape(value); err != nil {
			return nil, fmt.Errorf("in the JDBC URL, the value of %s holds a %% that begins no escape; write it as %%25", name)
		}
	}
	return found, nil
}

// Host returns the server's name.
func (u URL) Host() string { return (&url.URL{Host: u.Authority}).Hostname() }

// Address returns the server's name and port.
func (u URL) Address() string {
	return net.JoinHostPort(u.Host(), cmp.Or((&url.URL{Host: u.Authority}).Port(), "10000"))
}

// String leaves out all that may be secret.
func (u URL) String() string { return scheme + u.Authority + "/" + u.Database }

func (u URL) is(option, value string) bool { return strings.EqualFold(u.Options[option], value) }

// Unsupported names a part of the URL that only Hive's own driver can honour, or returns "".
func (u URL) Unsupported() string {
	known := []string{"user", "password", "principal", "saslQop", "ssl", "sslTrustStore", "trustStorePassword", "transportMode", "httpPath", "fetchSize", "retries", proxyUser}
	for _, name := range slices.Sorted(maps.Keys(u.Options)) {
		switch {
		case slices.Contains(known, name), strings.HasPrefix(name, headerPrefix):
		case name == "auth" && (u.is(name, "noSasl") || u.is(name, "delegationToken") || u.is(name, "none") || u.is(name, "ldap")):
		case name == "serviceDiscoveryMode" && u.is(name, "none"):
		default:
			return "the URL's option " + name
		}
	}
	if u.Authority == "" || strings.Contains(u.Authority, ",") {
		return "a URL that does not name one server"
	}
	return ""
}
