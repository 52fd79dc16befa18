package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"strconv"
	"strings"
)

// The ways to secure a connection.
const (
	MailStartTLS    = "starttls"
	MailImplicitTLS = "implicit"
	MailNoTLS       = "none"
)

// Mail is the mail section of howdah.yaml.
type Mail struct {
	Host string `yaml:"host"`
	Port int    `yaml:"port"`
	From string `yaml:"from"`
	User string `yaml:"user"`
	// The password is read for each message, so it can change while a server runs.
	PasswordEnv  string `yaml:"password_env"`
	PasswordFile string `yaml:"password_file"`
	TLS          string `yaml:"tls"`
	CAFile       string `yaml:"ca_file"`
	// AttachFrom lists the folders of this machine whose files may be attached.
	AttachFrom []string `yaml:"attach_from"`
}

func (s *Mail) settle(home string) error {
	s.PasswordFile, s.CAFile = fromHome(home, s.PasswordFile), fromHome(home, s.CAFile)
	for i, dir := range s.AttachFrom {
		s.AttachFrom[i] = fromHome(home, dir)
	}
	full := s.WithDefaults()
	_, badSender := mail.ParseAddress(full.From)
	switch {
	case strings.Count(s.Host, ":") == 1 || strings.ContainsAny(s.Host, "/ "):
		return fmt.Errorf("mail.host is %q; give the name alone, and the port as mail.port", s.Host)
	case s.Port < 0 || s.Port > 65535:
		return fmt.Errorf("mail.port is %d, which is no port", s.Port)
	case badSender != nil:
		return fmt.Errorf("mail.from is %q, which is no address", s.From)
	case full.TLS != MailStartTLS && full.TLS != MailImplicitTLS && full.TLS != MailNoTLS:
		return fmt.Errorf("mail.tls is %q; write starttls, implicit or none", s.TLS)
	case s.PasswordEnv != "" && s.PasswordFile != "" || (s.User == "") != (s.PasswordEnv+s.PasswordFile == ""):
		return errors.New("mail.user goes with one of mail.password_env and mail.password_file")
	case s.User != "" && full.TLS == MailNoTLS && !full.IsLoopback():
		return errors.New("with mail.tls: none, the password would cross the network in clear; use starttls or implicit")
	}
	return nil
}

// WithDefaults fills in what is not set.
func (s Mail) WithDefaults() Mail {
	s.Host, s.From = cmp.Or(s.Host, "localhost"), cmp.Or(s.From, "howdah@localhost")
	switch {
	case s.TLS != "":
	case s.Port == 465:
		s.TLS = MailImplicitTLS
	case s.IsLoopback():
		s.TLS = MailNoTLS // a machine's own relay seldom has a certificate for "localhost"
	default:
		s.TLS = MailStartTLS
	}
	if s.TLS == MailImplicitTLS {
		s.Port = cmp.Or(s.Port, 465)
	}
	s.Port = cmp.Or(s.Port, 25)
	return s
}

// IsLoopback reports whether the mail server is on this machine.
func (s Mail) IsLoopback() bool { return s.Host == "localhost" || net.ParseIP(s.Host).IsLoopback() }

// Address returns the host and port.
func (s Mail) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }
