// Package client calls a server's API.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/auth"
	"github.com/howdah-dev/howdah/internal/home"
)

// Options say which server to call, and as whom.
type Options struct {
	// URL and Token may be empty, for the home's own.
	URL, Token string
	Home       home.Home
	DoAs       string
	// AllowCleartext lets a token go beyond this machine without TLS.
	AllowCleartext bool
}

// Client calls one server.
type Client struct {
	base        *url.URL
	token, doAs string
	transport   *http.Transport
}

// New finds the server. The home's token goes to that home's own server and to no other.
func New(options Options) (*Client, error) {
	own, running := options.Home.ServerAddress()
	if options.URL == "" && !running {
		return nil, fmt.Errorf("no server is running on the home %s; start one with `howdah server`, or name one with -oozie or OOZIE_URL", options.Home.Dir)
	}
	base, err := url.Parse(strings.TrimRight(cmp.Or(options.URL, own.URL), "/"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("the server's address is not a URL like http://127.0.0.1:11000/oozie")
	}
	base.Path = cmp.Or(base.Path, "/oozie")
	password, _ := base.User.Password()
	base.User = nil
	c := &Client{base: base, token: cmp.Or(options.Token, password), doAs: options.DoAs, transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16}}
	if ownURL, err := url.Parse(own.URL); err == nil && running && isSameServer(base, ownURL) {
		base.Host = ownURL.Host // localhost may mean another address, where someone else listens
		if c.token == "" {
			c.token, _ = auth.ReadToken(options.Home.Token()) // without it, the server says what is needed
		}
		if own.Certificate != "" {
			c.transport.TLSClientConfig, err = trusting(own.Certificate)
		}
		return c, err
	}
	if c.token != "" && base.Scheme == "http" && !isLoopback(base.Hostname()) && !options.AllowCleartext {
		return nil, fmt.Errorf("refusing to send a token to %s in clear text; use https, or set HOWDAH_ALLOW_CLEARTEXT=1", base.Host)
	}
	return c, nil
}

func isSameServer(asked, own *url.URL) bool {
	sameHost := asked.Hostname() == own.Hostname() || asked.Hostname() == "localhost" && isLoopback(own.Hostname())
	return asked.Scheme == own.Scheme && asked.Port() == own.Port() && sameHost
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// trusting accepts exactly the certificate that the home's server was started with, by whatever name that bears.
func trusting(file string) (*tls.Config, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	block, rest := pem.Decode(content)
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil, fmt.Errorf("%s holds no certificate", file)
	}
	leaf, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !state.PeerCertificates[0].Equal(leaf) {
			return fmt.Errorf("the server's certificate is not the one in %s", file)
		}
		return nil
	}}, nil
}

// Request is one call. Its Path starts at the Oozie URL.
type Request struct {
	Method, Path string
	Query        url.Values
	XML          string
}

// Open makes a call and returns the reply's body. It follows no redirect, which could take the token elsewhere.
func (c *Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	address := c.base.JoinPath(r.Path)
	query := url.Values{}
	for name := range r.Query {
		if value := r.Query.Get(name); value != "" {
			query.Set(name, value)
		}
	}
	if c.doAs != "" {
		query.Set("doAs", c.doAs)
	}
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), address.String(), strings.NewReader(r.XML))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/xml;charset=UTF-8")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	reply, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the server at %s cannot be reached: %w", c.base, err)
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply.Body, nil
	}
	defer func() { _ = reply.Body.Close() }()
	var failure api.Error
	_ = json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&failure) // a proxy's error is not JSON
	if reply.StatusCode == http.StatusUnauthorized {
		failure.Message = "the server wants a valid token; set HOWDAH_TOKEN to the one in its home's admin.token"
	}
	return nil, fmt.Errorf("%s : %s", cmp.Or(reply.Header.Get(api.ErrorCodeHeader), reply.Status), cmp.Or(failure.Message, reply.Header.Get(api.ErrorMessageHeader), "no message"))
}

// Call makes a call and decodes its JSON into reply, unless that is nil.
func (c *Client) Call(ctx context.Context, r Request, reply any) error {
	body, err := c.Open(ctx, r)
	if err != nil {
		return err
	}
	if reply != nil {
		err = json.NewDecoder(body).Decode(reply)
	}
	return errors.Join(err, body.Close())
}
