//go:build integration

package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

func securedSite(t *testing.T, user string) (testcluster.Secured, *hadoop.Site) {
	t.Helper()
	cluster := testcluster.Kerberos(t)
	t.Setenv("KRB5_CONFIG", cluster.Krb5Conf)
	return cluster, openSite(t, hadoop.Options{ConfDir: cluster.ConfDir, Keytab: cluster.Keytab(user)}, nil)
}

func TestClusterKerberosConforms(t *testing.T) {
	cluster, site := securedSite(t, "howdah")
	eachProtocol(t, cluster.Cluster, func(t *testing.T, root string) {
		conform(t, scratch(t, site, "alice", root+cluster.Scratch("alice")).dir, likeHDFS)
		checkUsers(t, site, root+cluster.Scratch("alice"))
	})
}

func TestClusterKerberosActsOnlyForThoseItMay(t *testing.T) {
	cluster, site := securedSite(t, "bob")
	eachProtocol(t, cluster.Cluster, func(t *testing.T, root string) {
		scratch(t, site, "bob", root+cluster.Scratch("bob")).write("own", "x")
		if _, err := resolve(t, site, "alice", root+"/user/alice").Stat(t.Context()); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "impersonate") {
			t.Errorf("bob as alice: %v", err)
		}
	})
}

func TestClusterKerberosWithOnlyAToken(t *testing.T) {
	cluster, server := securedSite(t, "howdah")
	service, _ := server.NameNode("")
	token, err := server.DelegationToken(t.Context(), service, "alice", "howdah")
	file := t.TempDir() + "/tokens"
	if err = errors.Join(err, hadoop.WriteTokenFile(file, []hadoop.Token{token})); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KRB5CCNAME", t.TempDir()+"/none")
	site := openSite(t, hadoop.Options{ConfDir: cluster.ConfDir, TokenFile: file}, nil)
	eachProtocol(t, cluster.Cluster, func(t *testing.T, root string) {
		p := scratch(t, site, "", root+cluster.Scratch("alice"))
		if flushing(p, true); p.details("log").Owner != "alice" {
			t.Errorf("the file belongs to %s", p.details("log").Owner)
		}
	})
}

func TestClusterKerberosWithNoTicketIsNotMissingData(t *testing.T) {
	cluster, _ := securedSite(t, "howdah")
	t.Setenv("KRB5CCNAME", t.TempDir()+"/none")
	site := openSite(t, hadoop.Options{ConfDir: cluster.ConfDir}, nil)
	eachProtocol(t, cluster.Cluster, func(t *testing.T, root string) {
		if _, err := resolve(t, site, "alice", root+"/user/alice").Stat(t.Context()); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	})
}

func TestClusterKerberosDataNodeThatHangsUpIsAnError(t *testing.T) {
	cluster, site := securedSite(t, "alice")
	p := scratch(t, site, "alice", cluster.Scratch("alice"))
	p.write("file", "content")
	unprotected := openSite(t, hadoop.Options{ConfDir: cluster.ConfDir, Keytab: cluster.Keytab("alice")}, settings{"dfs.data.transfer.protection": ""})
	ctx, cancel := context.WithTimeout(p.ctx, 20*time.Second)
	defer cancel()
	if got, err := resolve(t, unprotected, "alice", p.at("file")).ReadAll(ctx, 100); !strings.Contains(fmt.Sprint(err), "a DataNode") {
		t.Errorf("got %q, %v", got, err)
	}
}
