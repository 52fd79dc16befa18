//go:build integration

package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

func (p place) details(name string) *tree.Info { return p.stat(name).(*tree.Info) }

// administer makes a call as the superuser, which is who the tests run as.
func administer(t *testing.T, site *hadoop.Site, method string, request wire.Message) {
	t.Helper()
	service, err := site.NameNode("")
	if err == nil {
		_, err = site.Client(service, "").Call(t.Context(), method, request)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func checkUsers(t *testing.T, site *hadoop.Site, uri string) {
	alice := scratch(t, site, "alice", uri)
	alice.write("private", "secret")
	alice.write("empty", "")
	alice.must(errors.Join(alice.Chmod(alice.ctx, alice.at("private"), 0o600), alice.Chmod(alice.ctx, alice.at("empty"), 0o600)))
	alice.must(alice.Chgrp(alice.ctx, alice.at("private"), "users"))
	if info := alice.details("private"); info.Owner != "alice" || info.Group != "users" {
		t.Errorf("it belongs to %s:%s", info.Owner, info.Group)
	}
	alice.fails(alice.Chgrp(alice.ctx, alice.at("private"), "hive"), fs.ErrPermission)

	bob := newPlace(t, resolve(t, site, "bob", uri))
	for _, err := range []error{
		errorOf(bob.dir.Join("private").Open(bob.ctx)), errorOf(bob.dir.Join("empty").Open(bob.ctx)), errorOf(bob.Create(bob.ctx, bob.at("new"))),
		bob.MkdirAll(bob.ctx, bob.at("new")), bob.RemoveAll(bob.ctx, bob.at("private")), bob.Rename(bob.ctx, bob.at("private"), bob.at("mine")),
	} {
		if bob.fails(err, fs.ErrPermission); !strings.Contains(fmt.Sprint(err), "user=bob") || strings.Contains(fmt.Sprint(err), "\n") {
			t.Errorf("%q does not say on one line who was refused", err)
		}
	}
	alice.must(alice.Chmod(alice.ctx, alice.at(""), 0o700))
	bob.fails(errorOf(bob.Lstat(bob.ctx, bob.at("none"))), fs.ErrPermission)
	alice.holds("private", "secret")
}

func TestClusterHDFSActsAsTheUser(t *testing.T) {
	cluster, site := plainSite(t, nil)
	eachProtocol(t, cluster, func(t *testing.T, root string) { checkUsers(t, site, root+cluster.Scratch("alice")) })
}

func TestClusterHDFSFollowsTheClientSettings(t *testing.T) {
	cluster, site := plainSite(t, settings{"fs.permissions.umask-mode": "027"})
	eachProtocol(t, cluster, func(t *testing.T, root string) {
		p := scratch(t, site, "alice", root+cluster.Scratch("alice"))
		p.write("file", "x")
		p.must(p.SetReplication(p.ctx, p.at("file"), 2))
		if folder, file := p.details(""), p.details("file"); folder.Bits.Perm() != 0o750 || file.Bits != 0o640 || file.Copies != 2 {
			t.Errorf("got %+v and %+v", folder, file)
		}
		p.fails(p.SetReplication(p.ctx, p.at("file"), 65537), nil)
		p.fails(p.Rename(p.ctx, p.at("file"), p.at("none/file")), fs.ErrNotExist)

		const names, sameSpace = 2, 1<<63 - 1
		administer(t, site, "setQuota", wire.Message{}.Text(1, p.at("")).Int(2, names).Int(3, sameSpace))
		p.fails(p.Touch(p.ctx, p.at("more")), syscall.EDQUOT)
	})
}

func TestClusterHDFSListsPastOnePage(t *testing.T) {
	cluster, site := plainSite(t, nil)
	p := scratch(t, site, "alice", cluster.Scratch("alice"))
	var making errgroup.Group
	making.SetLimit(16)
	var want []string
	for i := range 1005 {
		name := fmt.Sprintf("页 +%04d", i)
		want = append(want, name+"/")
		making.Go(func() error { return p.MkdirAll(p.ctx, p.at(name)) })
	}
	p.must(making.Wait())
	eachProtocol(t, cluster, func(t *testing.T, root string) {
		newPlace(t, resolve(t, site, "alice", root+p.at(""))).lists("", want...)
	})
}

func TestClusterHDFSAgreesWithHadoopsClient(t *testing.T) {
	cluster, site := plainSite(t, nil)
	p := scratch(t, site, "alice", "HDFS://TestCluster:8020"+cluster.Scratch("alice"))
	content := noise(5 << 20)
	p.write("ours", content)
	if got := cluster.Run(t, "alice", "hdfs", "dfs", "-cat", p.dir.Join("ours").String()); got != content {
		t.Errorf("Hadoop read %d bytes of %d", len(got), len(content))
	}
	if p.dir.Root() != cluster.HDFS {
		t.Errorf("the root is spelt %s", p.dir.Root())
	}
}

func TestClusterHDFSWritesInAnErasureCodedFolder(t *testing.T) {
	cluster, site := plainSite(t, nil)
	eachProtocol(t, cluster, func(t *testing.T, root string) {
		p := scratch(t, site, "alice", root+cluster.Scratch("alice"))
		administer(t, site, "setErasureCodingPolicy", wire.Message{}.Text(1, p.at("")).Text(2, "RS-6-3-1024k"))
		p.write("ours", "content")
		if p.holds("ours", "content"); p.details("ours").Striped {
			t.Error("the file is striped")
		}
	})
}

// One DataNode cannot hold stripes, so the file is empty.
func TestClusterHDFSReadsAnErasureCodedFileThroughWebHDFS(t *testing.T) {
	cluster, site := plainSite(t, nil)
	p := scratch(t, site, "alice", cluster.Scratch("alice"))
	administer(t, site, "setErasureCodingPolicy", wire.Message{}.Text(1, p.at("")).Text(2, "RS-6-3-1024k"))
	cluster.Run(t, "alice", "hdfs", "dfs", "-touchz", p.at("striped"))
	p.holds("striped", "")

	_, blind := plainSite(t, settings{"dfs.namenode.http-address.testcluster.nn1": closedPort(t), "dfs.namenode.http-address.testcluster.nn2": closedPort(t)})
	if _, err := resolve(t, blind, "alice", p.at("striped")).Open(p.ctx); !errors.Is(err, storage.ErrUnavailable) || !strings.Contains(err.Error(), "erasure-coded") {
		t.Errorf("with no WebHDFS: %v", err)
	}
}

func TestClusterHDFSTrash(t *testing.T) {
	cluster, site := plainSite(t, nil)
	eachProtocol(t, cluster, func(t *testing.T, root string) {
		p := scratch(t, site, "alice", root+cluster.Scratch("alice"))
		trash := p.FileSystem.(storage.Trash)
		keptDir := "/user/alice/.Trash/Current" + p.at("")
		for _, version := range []string{"first", "second"} {
			p.write("t/x", version)
			p.must(trash.MoveToTrash(p.ctx, p.at("t/x"), ""))
		}
		kept := scratch(t, site, "alice", root+keptDir)
		kept.holds("t/x", "first")
		if mode := kept.stat("t").Mode().Perm(); mode != 0o700 {
			t.Errorf("the trash has the mode %s", mode)
		}
		p.write("t/x/below", "third") // its folder's name is a file's in the trash
		p.must(trash.MoveToTrash(p.ctx, p.at("t/x/below"), ""))
		second, _ := kept.dir.Join("t/x[0-9]*").Glob(p.ctx)
		if len(second) != 2 {
			t.Fatalf("the trash holds %v", second)
		}
		kept.holds("t/"+second[0].Base(), "second")
		kept.holds("t/"+second[1].Base()+"/below", "third")

		p.write("stays", "x")
		for err, want := range map[error]string{
			trash.MoveToTrash(p.ctx, p.at("stays"), "0"):     "no trash",
			trash.MoveToTrash(p.ctx, kept.at("t/x"), ""):     "in the trash already",
			trash.MoveToTrash(p.ctx, p.at("none"), ""):       "does not exist",
			trash.MoveToTrash(p.ctx, path.Dir(p.at("")), ""): "holds the trash",
		} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		p.holds("stays", "x")
		kept.holds("t/x", "first")
	})
}

func TestClusterHDFSFailover(t *testing.T) {
	cluster, site := plainSite(t, nil)
	p := scratch(t, site, "alice", cluster.Scratch("alice"))
	web := newPlace(t, resolve(t, site, "alice", "web"+p.dir.String()))
	open, err := p.Create(p.ctx, p.at("open"))
	p.must(err)
	p.must(errors.Join(errorOf(io.WriteString(open, "before")), open.Flush()))

	cluster.Control(t, "failover", "hdfs")

	rest := noise(5 << 20)
	p.must(errors.Join(errorOf(io.WriteString(open, rest)), open.Close()))
	web.write("after", "x")
	web.holds("open", "before"+rest)
	p.holds("after", "x")
}

// A NameNode that is named by itself has no other to turn to.
func TestClusterHDFSOnStandbyIsUnavailable(t *testing.T) {
	cluster, site := plainSite(t, nil)
	for scheme, hosts := range map[string][]string{"hdfs://": cluster.NameNodes, "webhdfs://": cluster.WebHDFS} {
		missing, unavailable := 0, 0
		for _, host := range hosts {
			_, err := resolve(t, site, "alice", scheme+host+cluster.Scratch("alice")).Stat(t.Context())
			if errors.Is(err, fs.ErrNotExist) {
				missing++
			}
			if errors.Is(err, storage.ErrUnavailable) {
				unavailable++
			}
		}
		if missing != 1 || unavailable != 1 {
			t.Errorf("%s: %d said missing and %d unavailable", scheme, missing, unavailable)
		}
	}
}

func TestClusterHDFSLeavesNothingRunning(t *testing.T) {
	cluster, site := plainSite(t, nil)
	p := scratch(t, site, "alice", cluster.Scratch("alice"))
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	file, err := p.Create(ctx, p.at("given up"))
	p.must(err)
	p.must(errors.Join(errorOf(io.WriteString(file, "flushed")), file.Flush()))
	p.holds("given up", "flushed")
	cancel()
	p.fails(file.Flush(), context.Canceled)
	p.fails(file.Close(), context.Canceled)
	p.holds("given up", "flushed")
	stacks := make([]byte, 1<<20)
	for giveUp := time.Now().Add(10 * time.Second); ; runtime.Gosched() {
		all := string(stacks[:runtime.Stack(stacks, true)])
		if !strings.Contains(all, "colinmarc") {
			return
		} else if time.Now().After(giveUp) {
			t.Fatal(all)
		}
	}
}
