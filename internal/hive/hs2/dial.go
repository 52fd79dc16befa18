package hs2

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
	"github.com/howdah-dev/howdah/internal/hive/link"
)

// IsToken reports whether a token is one for HiveServer2.
func IsToken(token hadoop.Token) bool {
	return token.Kind == "HIVE_DELEGATION_TOKEN" && token.Service == "hiveserver2ClientToken"
}

const (
	proxyUser    = "hive.server2.proxy.user"
	headerPrefix = "http.header."
)

// Config says where to open a session, and as whom.
type Config struct {
	URL URL
	// User and Password count unless the URL has its own.
	User, Password string
	// Tokens may hold one for HiveServer2, which is then used.
	Tokens []hadoop.Token
	// Kerberos signs in to a server whose principal the URL names.
	Kerberos *hadoop.Site
}

type connection interface {
	thrift.TClient
	Close()
}

func (c Config) user() string { return cmp.Or(c.URL.Options["user"], c.User, "anonymous") }

func (c Config) password() string { return cmp.Or(c.URL.Options["password"], c.Password, "anonymous") }

func (c Config) token() (hadoop.Token, bool) {
	for _, token := range c.Tokens {
		if IsToken(token) {
			return token, true
		}
	}
	return hadoop.Token{}, false
}

// dialer returns what makes a connection.
func (c Config) dialer() (dial func(context.Context) (connection, error), err error) {
	u := c.URL
	if part := u.Unsupported(); part != "" {
		return nil, errors.New(part + " is not supported")
	}
	var secured *tls.Config
	if u.is("ssl", "true") {
		if secured, err = link.Trusting(u.Host(), u.Options["sslTrustStore"], u.Options["trustStorePassword"]); err != nil {
			return nil, err
		}
	}
	token, hasToken := c.token()
	if !hasToken && c.Kerberos == nil && u.Options["principal"] != "" {
		return nil, errors.New("the server wants Kerberos, and there is no token for it; give the action a credential of type hive2")
	}
	if u.is("transportMode", "http") {
		web := newWeb(c, secured)
		return func(context.Context) (connection, error) { return web, nil }, nil
	}
	acceptable := link.AnyProtection
	if level := u.Options["saslQop"]; level != "" {
		acceptable = []sasl.Protection{sasl.Protection(level)}
	}
	to := link.Endpoint{Address: u.Address(), TLS: secured}
	switch {
	case u.is("auth", "noSasl"):
	case hasToken:
		to.Login = link.Token(token, acceptable)
	case u.Options["principal"] != "":
		to.Login = link.Kerberos(c.Kerberos, u.Options["principal"], u.Host(), acceptable)
	default:
		to.Login = link.Password(c.user(), c.password())
	}
	return func(ctx context.Context) (connection, error) {
		conn, err := link.Dial(ctx, to)
		if err != nil {
			return nil, err
		}
		return conn, nil
	}, nil
}
