package hive_test

import (
	"errors"
	"io/fs"
	"net"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive"
	"github.com/howdah-dev/howdah/internal/hive/hcat"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

// hangingUp returns a resolver for one metastore, which drops every connection, and that one's URI.
func hangingUp(t *testing.T) (storage.Resolver, string) {
	t.Setenv("HIVE_CONF_DIR", "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	cluster, _ := hadoop.Open(hadoop.Options{})
	site, err := hive.Open(settings.Hive{Metastores: []string{"thrift://" + listener.Addr().String()}}, cluster)
	if err != nil {
		t.Fatal(err)
	}
	return storage.Resolver{Remotes: hcat.New(site, nil), User: "alice"}, "hcat://" + listener.Addr().String()
}

func TestAMetastoreThatIsOutIsNeverTakenForAMissingPartition(t *testing.T) {
	resolver, root := hangingUp(t)
	for _, name := range []string{"/db/t", "/db/t/dt=1"} {
		path, err := resolver.Resolve(root + name)
		if err != nil {
			t.Fatal(err)
		}
		_, err = path.Stat(t.Context())
		for _, err := range []error{err, path.FS.RemoveAll(t.Context(), path.Name)} {
			if errors.Is(err, fs.ErrNotExist) || !errors.Is(err, storage.ErrUnavailable) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestOnlyKnownMetastoresAreOpened(t *testing.T) {
	resolver, root := hangingUp(t)
	for _, other := range []string{"hcat://elsewhere.invalid:9083", root + ",elsewhere.invalid:9083"} {
		if _, err := resolver.Resolve(other + "/db/t"); err == nil || !strings.Contains(err.Error(), "hive.metastores") {
			t.Errorf("%s: %v", other, err)
		}
	}
}

func TestAPartitionThatLacksAPartDropsNothing(t *testing.T) {
	resolver, root := hangingUp(t)
	for _, name := range []string{"/db", "/db/t/;", "/db/t/dt=", "/db/t/dt=1;hr=", "/db/t/dt=1;dt=2", "/db/t/dt=1/hr=2", "/db/t/dt"} {
		path, _ := resolver.Resolve(root + name)
		if err := path.FS.RemoveAll(t.Context(), path.Name); err == nil || !strings.Contains(err.Error(), "is not of the form") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
