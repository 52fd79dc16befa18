package email

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	replyTimeout = time.Minute
	// dataTimeout is what RFC 5321 gives a server to accept a message.
	dataTimeout = 10 * time.Minute
	// lastReplyGrace lets a server that is being stopped still learn whether a message was accepted.
	lastReplyGrace = 2 * time.Second
)

// delivery is one message on its way. A mail server takes a message only when it gets the dot that ends it,
// so sending is two operations, and only the second and far shorter one cannot be repeated after a crash.
type delivery struct {
	relay       relay
	body        *model.Field
	home        string
	message     *gomail.Msg
	attachments []storage.Path

	conn   net.Conn
	client *smtp.Client
	data   io.WriteCloser
}

// transmit sends all but the last dot.
type transmit struct{ *delivery }

func (transmit) Repeatable() bool { return true }

func (t transmit) String() string {
	lines := []string{"write a message from " + t.relay.From}
	for _, field := range t.body.Children {
		if text := field.Text(); text != "" {
			lines = append(lines, field.Name+": "+strings.ReplaceAll(text, "\n", "\n      "))
		}
	}
	return strings.Join(lines, "\n    ")
}

func (t transmit) Do(ctx context.Context, _ bool) error {
	if err := t.attach(ctx); err != nil {
		return err
	}
	keep := func() bool { return true }
	err := t.connect(ctx, func(conn net.Conn) {
		t.conn, keep = conn, context.AfterFunc(ctx, func() { _ = conn.Close() })
	})
	if err == nil {
		err = t.write()
	}
	if keep(); err == nil {
		err = ctx.Err()
	}
	if err == nil {
		return nil
	}
	if t.conn != nil {
		_ = t.conn.Close() // without the dot, the server drops what it has
	}
	return t.fault(err)
}

func (d *delivery) connect(ctx context.Context, opened func(net.Conn)) error {
	s := d.relay
	config, err := s.tlsConfig()
	if err != nil {
		return faultf(codeSend, "%v", err)
	}
	options := []gomail.Option{
		gomail.WithTimeout(replyTimeout), gomail.WithTLSConfig(config), gomail.WithTLSPolicy(gomail.NoTLS),
		// The library neither closes a connection whose greeting fails, nor heeds a context once it has one.
		gomail.WithDialContextFunc(func(ctx context.Context, network, _ string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, s.Address())
			if err != nil {
				return nil, err
			}
			if opened(conn); s.TLS == settings.MailImplicitTLS {
				return tls.Client(conn, config), nil
			}
			return conn, nil
		}),
	}
	if s.TLS == settings.MailStartTLS {
		options = append(options, gomail.WithTLSPolicy(gomail.TLSMandatory))
	}
	if s.User != "" {
		password, err := s.password()
		if err != nil {
			return faultf(codeSend, "%v", err)
		}
		ways := []gomail.SMTPAuthType{gomail.SMTPAuthPlain, gomail.SMTPAuthLogin} // these refuse a connection without TLS
		if s.IsLoopback() {
			ways = []gomail.SMTPAuthType{gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc}
		}
		options = append(options, gomail.WithUsername(s.User), gomail.WithPassword(password), gomail.WithOpportunisticSMTPAuth(ways...))
	}
	client, err := gomail.NewClient(s.Host, options...)
	if err == nil {
		d.client, err = client.DialToSMTPClientWithContext(ctx)
	}
	return err
}

func (d *delivery) write() error {
	from, senderErr := d.message.GetSender(false)
	recipients, err := d.message.GetRecipients()
	if err = errors.Join(senderErr, err, d.client.UpdateDeadline(dataTimeout)); err != nil {
		return err
	}
	if err := d.client.Mail(from); err != nil {
		return fmt.Errorf("the sender %s: %w", from, err)
	}
	for _, recipient := range recipients {
		if err := d.client.Rcpt(recipient); err != nil {
			return fmt.Errorf("the recipient %s: %w", recipient, err)
		}
	}
	if d.data, err = d.client.Data(); err != nil {
		return err
	}
	_, err = d.message.WriteTo(d.data)
	return err
}

// fault describes a failure that left the message unsent.
func (d *delivery) fault(err error) error {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	reply, answered := errors.AsType[*textproto.Error](err)
	_, network := errors.AsType[net.Error](err)
	severity, mend := model.SeverityError, "; see mail in howdah.yaml"
	if answered {
		mend = ""
	}
	if answered && reply.Code < 500 || network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		severity = model.SeverityTransient
	}
	return model.Faultf(severity, codeSend, "nothing was sent through %s: %v%s", d.relay.Address(), err, mend)
}

// commit sends the last dot.
type commit struct{ *delivery }

func (commit) Repeatable() bool { return false }

func (c commit) String() string { return "send it through " + c.relay.Address() }

func (c commit) Do(ctx context.Context, again bool) error {
	if again || c.data == nil {
		return c.inDoubt("Howdah was stopped")
	}
	defer func() { _ = c.conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = c.conn.SetDeadline(time.Now().Add(lastReplyGrace)) })()
	err := c.client.UpdateDeadline(dataTimeout)
	if err == nil {
		err = c.data.Close()
	}
	if _, answered := errors.AsType[*textproto.Error](err); answered {
		return c.fault(err)
	}
	if err != nil {
		return c.inDoubt(fmt.Sprintf("the connection failed (%v)", err))
	}
	// The message is accepted, whatever becomes of the goodbye.
	_, _ = c.client.UpdateDeadline(lastReplyGrace), c.client.Quit()
	return nil
}

func (c commit) inDoubt(cause string) error {
	return model.Faultf(model.SeveritySuspend, codeSend,
		"the message may have been sent: %s before %s said whether it took it; resuming the job sends it again", cause, c.relay.Address())
}
