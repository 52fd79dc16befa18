// Package hadoop is a client of a Hadoop cluster: its configuration, Kerberos, RPC and tokens.
package hadoop

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"sync"
	"sync/atomic"
)

// Options say where a cluster is described, and who we are to it.
type Options struct {
	// ConfDir holds the *-site.xml files. If it is empty, nothing is configured.
	ConfDir string
	// Conf, if not nil, is used in place of the files in ConfDir.
	Conf *Conf
	// Keytab and Principal are for a cluster with Kerberos. With no keytab, the ticket cache is used.
	// Principal may hold _HOST, and may be left out if the keytab has only one.
	Keytab, Principal string
	// TokenFile holds tokens. A service that has one there is called as the token's owner.
	TokenFile string
}

// OptionsFromEnvironment returns the options that Hadoop's own variables give, as inside an attempt.
func OptionsFromEnvironment() Options {
	return Options{ConfDir: os.Getenv("HADOOP_CONF_DIR"), TokenFile: os.Getenv("HADOOP_TOKEN_FILE_LOCATION")}
}

// Site is one cluster. It is safe for concurrent use.
type Site struct {
	Conf    *Conf
	ConfDir string

	login *login // nil without Kerberos
	held  []Token
	// A NameNode knows a call that is sent again by these two, and does not carry it out twice.
	clientID [16]byte
	calls    atomic.Uint32

	mu      sync.Mutex
	clients map[clientKey]*Client
}

// Open reads a cluster's configuration and our credentials. It makes no connection.
func Open(options Options) (site *Site, err error) {
	s := &Site{Conf: cmp.Or(options.Conf, NewConf(nil)), ConfDir: options.ConfDir, clients: map[clientKey]*Client{}}
	_, _ = rand.Read(s.clientID[:]) // it never fails
	if options.Conf == nil && options.ConfDir != "" {
		if s.Conf, err = ReadConf(options.ConfDir); err != nil {
			return nil, err
		}
	}
	if options.TokenFile != "" {
		if s.held, err = ReadTokenFile(options.TokenFile); err != nil {
			return nil, err
		}
	}
	switch method := s.Conf.Get("hadoop.security.authentication"); strings.ToLower(method) {
	case "", "simple":
		if options.Keytab != "" {
			return nil, errors.New("a keytab is given, but hadoop.security.authentication in core-site.xml is not kerberos")
		}
	case "kerberos":
		if s.login, err = newLogin(options.Keytab, options.Principal); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("hadoop.security.authentication is %q, but must be simple or kerberos", method)
	}
	return s, nil
}

// Secure reports whether the cluster uses Kerberos.
func (s *Site) Secure() bool { return s.login != nil }

// HeldTokens returns the tokens of Options.TokenFile.
func (s *Site) HeldTokens() []Token { return s.held }

// User returns our own short name, which is who a call for the user "" acts as.
func (s *Site) User() (string, error) {
	for _, token := range s.held {
		if token.Kind == KindHDFS {
			return token.Owner(), nil
		}
	}
	if s.login == nil {
		return cmp.Or(os.Getenv("HADOOP_USER_NAME"), accountName()), nil
	}
	return s.login.shortName()
}

// Close ends the site's connections and its Kerberos session. A later call makes them anew.
func (s *Site) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, client := range s.clients {
		client.disconnect()
	}
	if s.login != nil {
		s.login.forget(nil)
	}
}

func accountName() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return os.Getenv("USER")
}
