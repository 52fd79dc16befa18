package hadoop

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

// What a connection begins with: the magic, the version, a class of service, and whether SASL follows.
const (
	plainPreamble = "hrpc\x09\x00\x00"
	saslPreamble  = "hrpc\x09\x00\xdf"
)

// The states of an RpcSaslProto.
const (
	saslSuccess   = 0
	saslNegotiate = 1
	saslInitiate  = 2
	saslResponse  = 4
	saslWrap      = 5
)

// The methods of authentication that a server may offer.
const (
	methodSimple   = "SIMPLE"
	methodKerberos = "KERBEROS"
	methodToken    = "TOKEN"
)

func (c *Client) dial(ctx context.Context, address string) (*conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, passing{err}
	}
	deadline, _ := ctx.Deadline()
	_ = socket.SetDeadline(deadline) // it fails only on a closed socket, as will what follows
	made := &conn{socket: socket, in: bufio.NewReader(socket), clientID: c.site.clientID[:], protocol: c.service.Protocol}
	if err := c.introduce(ctx, made); err != nil {
		_ = socket.Close()
		if ctx.Err() != nil {
			err = passing{err}
		}
		return nil, err
	}
	_ = socket.SetDeadline(time.Time{})
	made.start()
	return made, nil
}

// introduce tells the server who we are, and who we act for.
func (c *Client) introduce(ctx context.Context, to *conn) (err error) {
	token := c.token.Load()
	if token == nil {
		if held, ok := c.site.HeldToken(ctx, c.service); ok {
			token = &held
		}
	}
	method := methodSimple
	if token == nil && !c.site.Secure() {
		err = to.send([]byte(plainPreamble))
	} else {
		method, err = c.authenticate(ctx, to, token)
	}
	if err != nil {
		return err
	}
	var greeting wire.Message
	if method != methodToken {
		self, err := c.site.User()
		if err != nil {
			return err
		}
		// With Kerberos, naming any user asks to act for another, which we may not be allowed.
		if user := cmp.Or(c.user, self); method == methodSimple || user != self {
			greeting = greeting.Bytes(2, wire.Message{}.Text(1, user))
		}
	}
	return to.send(to.packet(contextID, -1, greeting.Text(3, c.service.Protocol)))
}

func (c *Client) authenticate(ctx context.Context, to *conn, token *Token) (method string, err error) {
	exchange := func(preamble string, message wire.Message) (wire.Fields, error) {
		if err := to.send(append([]byte(preamble), to.packet(saslID, -1, message)...)); err != nil {
			return nil, err
		}
		got, err := readReply(to.in)
		return got.fields, err
	}
	got, err := exchange(saslPreamble, wire.Message{}.Int(2, saslNegotiate))
	if err != nil {
		return "", err
	}
	if got.Int(2) == saslSuccess {
		return methodSimple, c.allowSimple()
	}
	offer, mechanism, err := c.choose(ctx, to, got.Messages(4), token)
	if err != nil {
		return "", err
	}
	chosen := wire.Message{}.Text(1, offer.Text(1)).Text(2, offer.Text(2)).Text(3, offer.Text(3)).Text(4, offer.Text(4))
	message := wire.Message{}.Int(2, saslInitiate).Bytes(4, chosen)
	if mechanism == nil {
		_, err = exchange("", message)
		return methodSimple, err
	}
	for challenge := offer.Bytes(5); got.Int(2) != saslSuccess; challenge, message = got.Bytes(3), (wire.Message{}).Int(2, saslResponse) {
		response, err := mechanism.Step(challenge)
		if err != nil {
			return "", err
		}
		if got, err = exchange("", message.Bytes(3, response)); err != nil {
			return "", err
		}
	}
	if mechanism.Protection() == "" { // the server's proof comes with its last word
		if _, err := mechanism.Step(got.Bytes(3)); err != nil {
			return "", err
		}
	}
	if mechanism.Protection() != sasl.Authentication {
		to.protector, to.in = mechanism, &unwrapper{in: to.in, protector: mechanism}
	}
	return offer.Text(1), nil
}

func (c *Client) allowSimple() error {
	if c.site.Secure() && !c.site.Conf.Bool("ipc.client.fallback-to-simple-auth-allowed", false) {
		return fmt.Errorf("%s does not use Kerberos, though core-site.xml says so; see ipc.client.fallback-to-simple-auth-allowed", c.service.Name)
	}
	return nil
}

// choose returns the first offer that we can take up, and its mechanism unless it is simple.
func (c *Client) choose(ctx context.Context, to *conn, offers []wire.Fields, token *Token) (wire.Fields, sasl.Mechanism, error) {
	acceptable, err := c.site.Protection("hadoop.rpc.protection")
	if err != nil {
		return nil, nil, err
	}
	for _, offer := range offers {
		switch method, server := offer.Text(1), offer.Text(3)+"/"+offer.Text(4); {
		case method == methodToken && token != nil && offer.Text(2) == "DIGEST-MD5":
			encode := base64.StdEncoding.EncodeToString
			return offer, &sasl.Digest{User: encode(token.Identifier), Password: encode(token.Password), URI: server, Acceptable: acceptable}, nil
		case method == methodKerberos && c.site.Secure():
			if err := c.checkPrincipal(ctx, to, server); err != nil {
				return nil, nil, err
			}
			ticket, err := c.site.ServiceTicket(ctx, server)
			return offer, &sasl.GSSAPI{Ticket: ticket, Acceptable: acceptable}, err
		case method == methodSimple:
			return offer, nil, c.allowSimple()
		}
	}
	return nil, nil, errors.New(c.service.Name + " offers no way of authentication for which we have credentials")
}

// Protection returns the levels that a setting such as hadoop.rpc.protection allows, the preferred one first.
func (s *Site) Protection(setting string) (levels []sasl.Protection, err error) {
	known := map[string]sasl.Protection{"authentication": sasl.Authentication, "integrity": sasl.Integrity, "privacy": sasl.Privacy}
	for _, name := range s.Conf.List(setting) {
		level, ok := known[strings.ToLower(name)]
		if !ok {
			return nil, fmt.Errorf("%s holds %q, but must be authentication, integrity or privacy", setting, name)
		}
		levels = append(levels, level)
	}
	if levels == nil {
		return []sasl.Protection{sasl.Authentication}, nil
	}
	return levels, nil
}

// checkPrincipal refuses a server that names a principal other than the configured one: any account could pose as it.
func (c *Client) checkPrincipal(ctx context.Context, to *conn, claimed string) error {
	setting := c.service.principalSetting
	pattern := c.site.Conf.Get(setting + ".pattern")
	if pattern == "" && c.service.tokenKind == KindHDFS {
		return nil // Hadoop's default pattern allows any, for the sake of other clusters' NameNodes
	}
	expected, _, _ := strings.Cut(cmp.Or(pattern, c.site.Conf.Get(setting)), "@")
	name, host, _ := strings.Cut(claimed, "/")
	switch {
	case pattern != "":
		// No "/" is special to Hadoop's patterns.
		if ok, _ := doublestar.Match(strings.ReplaceAll(expected, "/", " "), name+" "+host); ok {
			return nil
		}
	case expected == claimed:
		return nil
	case expected == name+"/_HOST":
		peer, _, _ := net.SplitHostPort(to.socket.RemoteAddr().String())
		addresses, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			return passing{err}
		}
		if slices.Contains(addresses, peer) {
			return nil
		}
	}
	return fmt.Errorf("%s says that it is %s, but %s is %q", c.service.Name, claimed, setting, expected)
}
