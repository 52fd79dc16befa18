package storage_test

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
)

// silentPort takes connections and never answers.
func silentPort(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func closedPort(t *testing.T) string {
	t.Helper()
	listener := silentPort(t)
	_ = listener.Close()
	return listener.Addr().String()
}

// everyRemote returns a path in each kind of file system, all served from one address.
func everyRemote(t *testing.T, address string) (paths []storage.Path) {
	t.Helper()
	site, _ := hadoop.Open(hadoop.Options{Conf: hadoop.NewConf(map[string]string{
		"fs.defaultFS": "hdfs://" + address, "dfs.namenode.http-address": address,
		"fs.s3a.endpoint": "http://" + address, "fs.s3a.access.key": "key", "fs.s3a.secret.key": "secret",
	})})
	t.Cleanup(site.Close)
	registry := remote.New(site)
	t.Cleanup(registry.Close)
	for _, root := range []string{"hdfs://" + address, "webhdfs://" + address, "s3a://bucket"} {
		path, err := storage.Resolver{Remotes: registry, User: "alice"}.Resolve(root + "/data/x")
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return paths
}

func TestAServerThatIsDownIsNeverMissingData(t *testing.T) {
	for _, p := range everyRemote(t, closedPort(t)) {
		for name, call := range map[string]func(ctx context.Context) error{
			"stat":   func(ctx context.Context) error { return errorOf(p.Stat(ctx)) },
			"list":   func(ctx context.Context) error { return errorOf(p.List(ctx)) },
			"glob":   func(ctx context.Context) error { return errorOf(p.Join("*").Glob(ctx)) },
			"create": func(ctx context.Context) error { return errorOf(p.FS.Create(ctx, p.Name)) },
			"mkdir":  func(ctx context.Context) error { return p.FS.MkdirNew(ctx, p.Name) },
			"delete": func(ctx context.Context) error { return p.FS.RemoveAll(ctx, p.Name) },
			"move":   func(ctx context.Context) error { return p.FS.Rename(ctx, p.Name, "/y") },
		} {
			t.Run(strings.Split(p.Root(), ":")[0]+" "+name, func(t *testing.T) {
				t.Parallel()
				err := call(t.Context())
				if !errors.Is(err, storage.ErrUnavailable) || errors.Is(err, fs.ErrNotExist) ||
					!strings.Contains(err.Error(), p.String()) || !strings.Contains(err.Error(), "connection refused") {
					t.Errorf("got %v", err)
				}
			})
		}
	}
}

func TestAServerThatHangsIsLeftWhenTheContextEnds(t *testing.T) {
	for _, p := range everyRemote(t, silentPort(t).Addr().String()) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		began := time.Now()
		if _, err := p.Stat(ctx); !errors.Is(err, storage.ErrUnavailable) || time.Since(began) > 5*time.Second {
			t.Errorf("%s: got %v after %s", p, err, time.Since(began))
		}
		cancel()
	}
}
