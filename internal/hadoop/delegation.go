package hadoop

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

// historyTimeout is short, since most attempts have no use for the job history server.
const historyTimeout = 3 * time.Second

// Tokens returns what an attempt needs to act as user: tokens for the default NameNode, for those whose authorities are
// given or listed in mapreduce.job.hdfs-servers, and for YARN. Without Kerberos there are none.
//
// Only renewer can renew them. If it is "", that is the ResourceManager, which refuses an application
// that carries a token it cannot renew; or we ourselves, if there is no YARN.
func (s *Site) Tokens(ctx context.Context, user, renewer string, nameNodes ...string) (tokens []Token, err error) {
	if !s.Secure() {
		return nil, nil
	}
	if renewer == "" {
		if renewer, err = s.defaultRenewer(); err != nil {
			return nil, err
		}
	}
	services, err := s.tokenServices(nameNodes)
	if err != nil {
		return nil, err
	}
	for _, service := range services {
		token, err := s.DelegationToken(ctx, service, user, renewer)
		if err != nil {
			_ = s.CancelTokens(ctx, user, tokens) // or they expire in a day
			return nil, err
		}
		tokens = append(tokens, token)
	}
	if history, err := s.jobHistory(); err == nil {
		ctx, cancel := context.WithTimeout(ctx, historyTimeout)
		defer cancel()
		if token, err := s.DelegationToken(ctx, history, user, renewer); err == nil {
			tokens = append(tokens, token)
		}
	}
	return tokens, nil
}

func (s *Site) tokenServices(nameNodes []string) (services []Service, err error) {
	authorities := append([]string{s.defaultNameNode()}, nameNodes...)
	for _, server := range s.Conf.List("mapreduce.job.hdfs-servers") {
		if uri, err := url.Parse(server); err == nil && uri.Scheme == "hdfs" {
			authorities = append(authorities, uri.Host)
		}
	}
	for _, authority := range slices.DeleteFunc(authorities, func(authority string) bool { return authority == "" }) {
		service, err := s.NameNode(authority)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(services, func(other Service) bool { return slices.Equal(other.Addresses, service.Addresses) }) {
			services = append(services, service)
		}
	}
	if manager, err := s.ResourceManager(); err == nil {
		services = append(services, manager)
	}
	return services, nil
}

func (s *Site) defaultRenewer() (string, error) {
	manager, err := s.ResourceManager()
	if err != nil {
		return s.User()
	}
	principal := s.Conf.Get(manager.principalSetting)
	if principal == "" {
		return "", errors.New("yarn-site.xml lacks " + manager.principalSetting)
	}
	host, _, _ := net.SplitHostPort(manager.Addresses[0])
	return strings.Replace(principal, "_HOST", strings.ToLower(host), 1), nil
}

// DelegationToken returns a new token by which its holder acts as user at a service. It lasts a day, by default,
// unless renewer renews it. If this site itself works from a token, that one is returned.
func (s *Site) DelegationToken(ctx context.Context, service Service, user, renewer string) (Token, error) {
	if token, ok := s.HeldToken(ctx, service); ok {
		return token, nil
	}
	reply, err := s.Client(service, user).Call(ctx, "getDelegationToken", wire.Message{}.Text(1, renewer))
	if err == nil && !reply.Has(1) {
		err = errors.New("it gives none")
	}
	if err != nil {
		return Token{}, fmt.Errorf("get a token for %s from %s: %w", user, service.Name, err)
	}
	token := TokenFrom(reply.Message(1))
	token.Service = s.tokenService(ctx, service)
	return token, nil
}

// RenewToken extends the life of a token whose renewer we are, and returns when it will now expire.
func (s *Site) RenewToken(ctx context.Context, token Token) (time.Time, error) {
	reply, err := s.callIssuer(ctx, "", "renewDelegationToken", token)
	if err != nil {
		return time.Time{}, fmt.Errorf("renew the %v: %w", token, err)
	}
	return time.UnixMilli(reply.Int(1)), nil
}

// CancelTokens makes user's tokens useless. One that is so already is no error.
func (s *Site) CancelTokens(ctx context.Context, user string, tokens []Token) error {
	var errs []error
	for _, token := range tokens {
		_, err := s.callIssuer(ctx, user, "cancelDelegationToken", token)
		// The ResourceManager wraps the exception in another.
		if remote, ok := errors.AsType[*RemoteError](err); err != nil && (!ok || !strings.Contains(remote.Class+remote.Message, "InvalidToken")) {
			errs = append(errs, fmt.Errorf("cancel the %v: %w", token, err))
		}
	}
	return errors.Join(errs...)
}

func (s *Site) callIssuer(ctx context.Context, user, method string, token Token) (_ wire.Fields, err error) {
	var issuer Service
	switch token.Kind {
	case KindHDFS:
		issuer, err = s.NameNode(strings.TrimPrefix(token.Service, "ha-hdfs:"))
	case KindResourceManager:
		issuer, err = s.ResourceManager()
	case KindJobHistory:
		issuer, err = s.jobHistory()
	default:
		err = errors.New("its issuer is unknown")
	}
	if err != nil {
		return nil, err
	}
	return s.Client(issuer, user).Call(ctx, method, wire.Message{}.Bytes(1, token.Message()))
}
