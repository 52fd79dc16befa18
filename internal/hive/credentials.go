package hive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive/hbase"
	"github.com/howdah-dev/howdah/internal/hive/hs2"
	"github.com/howdah-dev/howdah/internal/hive/metastore"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Tokens returns user's delegation token for each of an action's credentials, or none if the cluster has no Kerberos.
// An error is a *model.Fault.
func (s *Site) Tokens(ctx context.Context, user string, credentials []model.Credential) (tokens []hadoop.Token, err error) {
	if !s.hadoop.Secure() {
		return nil, nil
	}
	for _, credential := range credentials {
		var token hadoop.Token
		switch credential.Type {
		case "hcat":
			token, err = s.hcatToken(ctx, user, credential)
		case "hive2":
			token, err = s.hive2Token(ctx, user, credential)
		case "hbase":
			token, err = s.hbaseToken(ctx, user, credential)
		default:
			return nil, model.Faultf(model.SeverityError, "JA020", "the credential %q has the type %q, and only hcat, hive2 and hbase are supported", credential.Name, credential.Type)
		}
		if err != nil {
			fault := model.Faultf(model.SeverityError, "E0510", "get a token for the credential %q: %v", credential.Name, err)
			if errors.Is(err, storage.ErrUnavailable) {
				fault.Severity, fault.Code = model.SeverityTransient, "JA009"
			}
			return nil, fault
		}
		// Clients go by kind and service, which stay as the server set them. The metastore sets no service.
		token.Alias = token.Kind + "_" + credential.Name
		tokens = append(tokens, token)
	}
	return tokens, nil
}

func (s *Site) hcatToken(ctx context.Context, user string, credential model.Credential) (hadoop.Token, error) {
	get := credential.Properties.Get
	servers, err := s.endpoints(cmp.Or(get("hcat.metastore.uri"), get("hive.metastore.uris"), s.metastoreURIs()),
		cmp.Or(get("hcat.metastore.principal"), get("hive.metastore.kerberos.principal")))
	if err != nil {
		return hadoop.Token{}, err
	}
	client := metastore.New(servers, "")
	defer client.Close()
	return s.metastoreToken(ctx, client, user)
}

func (s *Site) hive2Token(ctx context.Context, user string, credential model.Credential) (hadoop.Token, error) {
	text, principal := credential.Properties.Get("hive2.jdbc.url"), credential.Properties.Get("hive2.server.principal")
	if text == "" || principal == "" {
		return hadoop.Token{}, errors.New("it needs both hive2.jdbc.url and hive2.server.principal")
	}
	given, err := hs2.ParseURL(text)
	if err != nil {
		return hadoop.Token{}, err
	}
	if part := given.Unsupported(); part != "" {
		return hadoop.Token{}, errors.New(part + " is not supported in a credential; name one HiveServer2")
	}
	if !slices.Contains(s.servers, strings.ToLower(given.Address())) {
		return hadoop.Token{}, fmt.Errorf("the server %s is not set up; add jdbc:hive2://%[1]s to hive.servers in howdah.yaml", given.Address())
	}
	// The session is our own, so a job may say how to reach the server, but not what to set there or whom to act for.
	server := hs2.URL{Authority: given.Authority, Database: "default", Options: map[string]string{"principal": principal}}
	for _, option := range []string{"transportMode", "httpPath", "saslQop", "ssl", "sslTrustStore", "trustStorePassword"} {
		server.Options[option] = given.Options[option]
	}
	session, err := hs2.Open(ctx, hs2.Config{URL: server, Kerberos: s.hadoop})
	if err != nil {
		return hadoop.Token{}, err
	}
	defer func() { _ = session.Close() }() // the token outlives it
	return session.DelegationToken(ctx, user, principal)
}

func (s *Site) hbaseToken(ctx context.Context, user string, credential model.Credential) (hadoop.Token, error) {
	conf, err := hadoop.ReadConfFile(filepath.Join(cmp.Or(os.Getenv("HBASE_CONF_DIR"), s.hadoop.ConfDir), "hbase-site.xml"))
	if err != nil {
		return hadoop.Token{}, fmt.Errorf("%w; set HBASE_CONF_DIR", err)
	}
	hosts := func(quorum string) (names []string) {
		for _, server := range props.List(strings.ToLower(quorum)) {
			name, _, _ := strings.Cut(server, ":")
			names = append(names, name)
		}
		return names
	}
	const quorum = "hbase.zookeeper.quorum"
	for _, host := range hosts(credential.Properties.Get(quorum)) {
		if !slices.Contains(hosts(conf.Get(quorum)), host) {
			return hadoop.Token{}, fmt.Errorf("%s is not in the %s of Howdah's hbase-site.xml", host, quorum)
		}
	}
	return hbase.Token(ctx, s.hadoop, conf, user)
}
