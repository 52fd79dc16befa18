package link

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
)

// Login begins the SASL exchange of one connection. It returns the mechanism, its name and its first message.
type Login func(ctx context.Context) (mechanism sasl.Mechanism, name string, first []byte, err error)

// AnyProtection accepts what the server asks for, the strongest first.
var AnyProtection = []sasl.Protection{sasl.Privacy, sasl.Integrity, sasl.Authentication}

// Password signs in with the PLAIN mechanism, which Hive uses for NONE, LDAP, PAM and CUSTOM.
func Password(user, password string) Login {
	return func(context.Context) (sasl.Mechanism, string, []byte, error) {
		return plain{}, "PLAIN", []byte("\x00" + user + "\x00" + password), nil
	}
}

// plain is complete from the start, and protects nothing.
type plain struct{ sasl.Mechanism }

func (plain) Protection() sasl.Protection { return sasl.Authentication }

// Token signs in as the owner of a delegation token.
func Token(token hadoop.Token, acceptable []sasl.Protection) Login {
	encode := base64.StdEncoding.EncodeToString
	return func(context.Context) (sasl.Mechanism, string, []byte, error) {
		// Hive's servers name no protocol, which Java writes as "null".
		return &sasl.Digest{User: encode(token.Identifier), Password: encode(token.Password), URI: "null/default", Acceptable: acceptable}, "DIGEST-MD5", nil, nil
	}
}

// Kerberos signs in as the site's own principal. _HOST in the server's principal stands for host.
func Kerberos(site *hadoop.Site, principal, host string, acceptable []sasl.Protection) Login {
	return func(ctx context.Context) (sasl.Mechanism, string, []byte, error) {
		ticket, err := site.ServiceTicket(ctx, ServiceName(principal, host))
		if err != nil {
			return nil, "", nil, err
		}
		mechanism := &sasl.GSSAPI{Ticket: ticket, Acceptable: acceptable}
		first, err := mechanism.Step(nil)
		return mechanism, "GSSAPI", first, err
	}
}

// ServiceName returns a server's principal as service/host.
func ServiceName(principal, host string) string {
	name, _, _ := strings.Cut(principal, "@")
	return strings.Replace(name, "_HOST", strings.ToLower(host), 1)
}
