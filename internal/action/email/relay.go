package email

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"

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
