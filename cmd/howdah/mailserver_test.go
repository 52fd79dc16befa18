package main

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type received struct {
	from, user, text string
	to               []string
	secured          bool
}

// mailServer is an SMTP server on loopback. It answers a recipient such as 550@x with that code.
type mailServer struct {
	port        int
	certificate string
	// taken, if not nil, is called when a message is kept and not yet acknowledged.
	taken func(*smtp.Conn) error

	mu       sync.Mutex
	messages []received
}

// start takes the value of mail.tls that the server is for.
func (m *mailServer) start(t *testing.T, security string) *mailServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &mailSession{server: m, conn: conn}, nil }))
	server.AllowInsecureAuth, server.ErrorLog, m.port = true, log.New(io.Discard, "", 0), listener.Addr().(*net.TCPAddr).Port
	if security != "none" {
		lender := httptest.NewTLSServer(nil) // for its certificate
		lender.Close()
		server.TLSConfig = &tls.Config{Certificates: lender.TLS.Certificates}
		m.certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
	}
	if security == "implicit" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return m
}

func (m *mailServer) settings(more string) string {
	return fmt.Sprintf("mail: {host: 127.0.0.1, port: %d, from: '调度 <howdah@example.org>', %s}\n", m.port, more)
}

func (m *mailServer) all() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.messages
}

type mailSession struct {
	server  *mailServer
	conn    *smtp.Conn
	message received
}

func (*mailSession) Reset()                   {}
func (*mailSession) Logout() error            { return nil }
func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return nil, smtp.ErrAuthUnknownMechanism
	}
	return sasl.NewPlainServer(func(_, user, password string) error {
		if s.message.user = user; password != "open sesame" {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(from string, _ *smtp.MailOptions) error {
	s.message.from = from
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	var code int
	if _, err := fmt.Sscanf(to, "%d@", &code); err == nil {
		return &smtp.SMTPError{Code: code, Message: "not for " + to}
	}
	s.message.to = append(s.message.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	var text strings.Builder
	if _, err := io.Copy(&text, r); err != nil {
		return err
	}
	s.message.text = text.String()
	_, s.message.secured = s.conn.TLSConnectionState()
	s.server.mu.Lock()
	s.server.messages = append(s.server.messages, s.message)
	s.server.mu.Unlock()
	if s.server.taken == nil {
		return nil
	}
	return s.server.taken(s.conn)
}
