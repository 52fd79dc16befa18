package settings

import (
	"strings"
	"testing"
)

func TestMailIsSecuredBeyondLoopback(t *testing.T) {
	for _, c := range []struct {
		mail         Mail
		tls, address string
	}{
		{Mail{}, MailNoTLS, "localhost:25"},
		{Mail{Host: "::1"}, MailNoTLS, "[::1]:25"},
		{Mail{Host: "localhost.example.org"}, MailStartTLS, "localhost.example.org:25"},
		{Mail{Host: "mail.example.org", Port: 465}, MailImplicitTLS, "mail.example.org:465"},
		{Mail{Host: "mail.example.org", TLS: MailImplicitTLS}, MailImplicitTLS, "mail.example.org:465"},
	} {
		if got := c.mail.WithDefaults(); got.TLS != c.tls || got.Address() != c.address {
			t.Errorf("%+v gives %s at %s", c.mail, got.TLS, got.Address())
		}
	}
}

func TestBadMailSettingsAreRefused(t *testing.T) {
	for says, mail := range map[string]Mail{
		"in clear":     {Host: "mail.example.org", TLS: MailNoTLS, User: "u", PasswordEnv: "P"},
		"password_env": {User: "u"},
		"mail.port":    {Host: "mail.example.org:25"},
		"mail.tls":     {TLS: "true"},
		"mail.from":    {From: "nobody"},
	} {
		if err := mail.settle("/"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v gives %v, want %q", mail, err, says)
		}
	}
}
