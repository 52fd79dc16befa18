//go:build integration

package hadoop

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterTokensActAsTheirOwnerUntilCancelled(t *testing.T) {
	cluster := testcluster.Kerberos(t)
	t.Setenv("KRB5_CONFIG", cluster.Krb5Conf)
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	conf, err := ReadConf(cluster.ConfDir)
	must(t, err)
	for level := range strings.SplitSeq(cmp.Or(conf.Get("hadoop.rpc.protection"), "authentication"), ",") {
		t.Run(level, func(t *testing.T) {
			conf.values["hadoop.rpc.protection"] = level
			site, err := Open(Options{Conf: conf, Keytab: cluster.Keytab("howdah")})
			must(t, err)
			tokens, err := site.Tokens(t.Context(), "alice", "howdah")
			must(t, err)
			file := filepath.Join(t.TempDir(), "tokens")
			must(t, WriteTokenFile(file, tokens))
			for _, token := range tokens {
				if expires, err := site.RenewToken(t.Context(), token); err != nil || expires.Before(time.Now()) || token.Owner() != "alice" {
					t.Errorf("the %v of %s expires at %v: %v", token, token.Owner(), expires, err)
				}
			}
			// The request is longer than one wrapped packet.
			use := func() error {
				holder, err := Open(Options{Conf: conf, TokenFile: file})
				must(t, err)
				defer holder.Close()
				service, err := holder.NameNode("")
				must(t, err)
				const write = 2
				_, err = holder.Client(service, "").Call(t.Context(), "checkAccess", wire.Message{}.Text(1, "/").Int(2, write).Bytes(99, make([]byte, 200_000)))
				return err
			}
			if err := use(); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "user=alice") {
				t.Errorf("with the token: %v", err)
			}
			must(t, site.CancelTokens(t.Context(), "alice", tokens))
			must(t, site.CancelTokens(t.Context(), "alice", tokens))
			if err := use(); !IsException(err, "InvalidToken") {
				t.Errorf("with a cancelled token: %v", err)
			}
		})
	}
}

func TestClusterATicketCacheActsOnlyAsItsOwner(t *testing.T) {
	cluster := testcluster.Kerberos(t)
	t.Setenv("KRB5_CONFIG", cluster.Krb5Conf)
	t.Setenv("KRB5CCNAME", cluster.Ticket(t, "alice"))
	site, err := Open(Options{ConfDir: cluster.ConfDir})
	must(t, err)
	tokens, err := site.Tokens(t.Context(), "alice", "")
	must(t, err)
	must(t, site.CancelTokens(t.Context(), "alice", tokens))
	if _, err := site.Tokens(t.Context(), "bob", ""); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("as bob: %v", err)
	}
}
