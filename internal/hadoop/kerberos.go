package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"golang.org/x/sync/singleflight"

	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
)

// login is our Kerberos session. The library renews its ticket. It is made anew when its
// keytab or cache changes, or when it fails, which covers a ticket that is past renewal.
type login struct {
	keytab, principal string
	asking            singleflight.Group

	mu      sync.Mutex
	client  *krb.Client
	changed time.Time // of the file that client came from
}

func newLogin(keytab, principal string) (*login, error) {
	l := &login{keytab: keytab, principal: principal}
	if keytab == "" { // there may be tokens instead, or a kinit to come
		return l, nil
	}
	_, err := l.current()
	return l, err
}

// Kerberos returns a client that is logged in, for a library that needs one. Ask again for each connection.
func (s *Site) Kerberos(ctx context.Context) (*krb.Client, error) {
	if s.login == nil {
		return nil, errors.New("the cluster does not use Kerberos")
	}
	return ask(ctx, s.login, "", func(client *krb.Client) (*krb.Client, error) { return client, nil })
}

// ServiceTicket returns a ticket for a principal such as HTTP/host.
func (s *Site) ServiceTicket(ctx context.Context, principal string) (sasl.Ticket, error) {
	if s.login == nil {
		return sasl.Ticket{}, errors.New("the cluster does not use Kerberos")
	}
	return ask(ctx, s.login, principal, func(client *krb.Client) (ticket sasl.Ticket, err error) {
		// The library wipes a client's credentials when it is destroyed, so the ticket has its own.
		ticket.Client = &krb.Client{Credentials: client.Credentials}
		ticket.Ticket, ticket.Key, err = client.GetServiceTicket(principal)
		return ticket, err
	})
}

// ask does something with a client that is logged in. The library takes no context, so it is left to finish alone.
func ask[T any](ctx context.Context, l *login, key string, do func(*krb.Client) (T, error)) (result T, err error) {
	try := func() (result T, err error) {
		client, err := l.current()
		if err != nil {
			return result, err
		}
		if err = client.AffirmLogin(); err == nil {
			result, err = do(client)
		}
		if err != nil {
			err = l.explain(client.Credentials, err)
			l.forget(client)
		}
		return result, err
	}
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case answer := <-l.asking.DoChan(key, func() (any, error) {
		if result, err := try(); err == nil {
			return result, nil
		}
		return try()
	}):
		result, _ = answer.Val.(T)
		return result, answer.Err
	}
}

func (l *login) explain(who *credentials.Credentials, err error) error {
	// The library flattens its errors to text as it passes them up.
	unreachable := strings.Contains(err.Error(), krberror.NetworkingError)
	err = fmt.Errorf("use Kerberos as %s@%s: %w", who.CName().PrincipalNameString(), who.Domain(), err)
	switch {
	case unreachable:
		return passing{err}
	case l.keytab == "":
		return fmt.Errorf("%w; run kinit, or configure a keytab", err)
	}
	return err
}

// forget drops the session if it is the given one, or any if that is nil.
func (l *login) forget(client *krb.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if client == nil || client == l.client {
		l.replace(nil)
	}
}

func (l *login) replace(client *krb.Client) {
	if old := l.client; old != nil {
		time.AfterFunc(time.Minute, old.Destroy) // which stops its renewal, once nobody is using it
	}
	l.client = client
}

// current reads files, and asks nothing of the KDC.
func (l *login) current() (*krb.Client, error) {
	file, load := l.keytab, l.fromKeytab
	if file == "" {
		file, load = strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())), "FILE:"), fromCache
	}
	info, err := os.Stat(file)
	if err != nil && l.keytab == "" {
		return nil, fmt.Errorf("the cluster uses Kerberos, but there is no keytab and no ticket cache in the file %s; configure a keytab, or run kinit with KRB5CCNAME naming a file", file)
	} else if err != nil {
		return nil, fmt.Errorf("read the keytab: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil && l.changed.Equal(info.ModTime()) {
		return l.client, nil
	}
	settings, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("read the Kerberos configuration (KRB5_CONFIG): %w", err)
	}
	client, err := load(file, settings)
	if err != nil {
		return nil, err
	}
	l.replace(client)
	l.changed = info.ModTime()
	return client, nil
}

func (l *login) fromKeytab(file string, settings *config.Config) (*krb.Client, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the keytab: %w", err)
	}
	keys := keytab.New()
	if keys.Unmarshal(data) != nil { // its error would quote the keys
		return nil, fmt.Errorf("%s is not a keytab", file)
	}
	var held []string
	for _, entry := range keys.Entries {
		held = append(held, entry.Principal.String())
	}
	slices.Sort(held)
	held = slices.Compact(held)
	principal := l.principal
	if strings.Contains(principal, "/_HOST") {
		principal = ownPrincipal(principal, held)
	}
	if principal == "" && len(held) == 1 {
		principal = held[0]
	}
	name, realm, _ := strings.Cut(principal, "@")
	if realm = cmp.Or(realm, settings.LibDefaults.DefaultRealm); !slices.Contains(held, name+"@"+realm) {
		return nil, fmt.Errorf("the principal %q is not one of those in the keytab %s: %s", principal, file, strings.Join(held, ", "))
	}
	return krb.NewWithKeytab(name, realm, keys, settings, krb.DisablePAFXFAST(true)), nil
}

// ownPrincipal replaces _HOST. The keytab supplies the domain, if this machine's name has none.
func ownPrincipal(pattern string, held []string) string {
	host, _ := os.Hostname() // with none, the caller says that the principal is not in the keytab
	service, realm, _ := strings.Cut(pattern, "/_HOST")
	name := service + "/" + strings.ToLower(host)
	for _, principal := range held {
		if strings.HasPrefix(principal, name+".") && strings.HasSuffix(principal, realm) {
			return principal
		}
	}
	return name + realm
}

func fromCache(file string, settings *config.Config) (client *krb.Client, err error) {
	defer func() {
		if recover() != nil { // the library reads past the end of a file that kinit is still writing
			err = passing{fmt.Errorf("the ticket cache %s is incomplete", file)}
		}
	}()
	cache, err := credentials.LoadCCache(file)
	if err == nil {
		client, err = krb.NewFromCCache(cache, settings, krb.DisablePAFXFAST(true))
	}
	if err != nil {
		return nil, fmt.Errorf("read the ticket cache %s: %w", file, err)
	}
	return client, nil
}

func (l *login) shortName() (string, error) {
	client, err := l.current()
	if err != nil {
		return "", err
	}
	return firstComponent(client.Credentials.UserName()), nil
}

func firstComponent(principal string) string {
	if end := strings.IndexAny(principal, "/@"); end >= 0 {
		return principal[:end]
	}
	return principal
}
