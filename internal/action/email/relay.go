package email

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/settings"
)

// relay is the mail server that takes all messages.
type relay struct{ settings.Mail }

func (s relay) password() (string, error) {
	if s.PasswordFile != "" {
		content, err := os.ReadFile(s.PasswordFile)
		return strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n"), err
	}
	if password := os.Getenv(s.PasswordEnv); password != "" {
		return password, nil
	}
	return "", fmt.Errorf("the variable %s, which mail.password_env names, is not set", s.PasswordEnv)
}

func (s relay) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: s.Host}
	if s.CAFile == "" {
		return config, nil
	}
	content, err := os.ReadFile(s.CAFile)
	if config.RootCAs = x509.NewCertPool(); err == nil && !config.RootCAs.AppendCertsFromPEM(content) {
		err = fmt.Errorf("%s, which mail.ca_file names, holds no PEM certificate", s.CAFile)
	}
	return config, err
}

// check signs in to the mail server, and sends nothing.
func (s relay) check(ctx context.Context, _ *action.Call) (string, error) {
	d := &delivery{relay: s}
	err := d.connect(ctx, func(conn net.Conn) { context.AfterFunc(ctx, func() { _ = conn.Close() }) })
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.Address(), err)
	}
	return s.Address() + " answers", d.client.Quit()
}
