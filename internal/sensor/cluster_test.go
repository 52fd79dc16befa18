//go:build integration

package sensor_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/sensor"
	"github.com/howdah-dev/howdah/internal/storage"
	remotes "github.com/howdah-dev/howdah/internal/storage/remote"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterPathIsSeenByThoseWhoMay(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cluster := testcluster.Hadoop(t)
	site, err := hadoop.Open(hadoop.Options{ConfDir: cluster.ConfDir})
	must(err)
	defer site.Close()
	registry, uri := remotes.New(site), cluster.HDFS+cluster.Scratch("alice")+"/_SUCCESS"
	alices, err := storage.Resolver{Remotes: registry, User: "alice"}.Resolve(uri)
	must(err)
	bobs, err := storage.Resolver{Remotes: registry, User: "bob"}.Resolve(uri)
	must(err)
	system, folder := alices.FS, alices.Dir().Name
	must(errors.Join(system.MkdirAll(t.Context(), folder), system.Chmod(t.Context(), folder, 0o700)))
	defer func() { must(system.RemoveAll(context.Background(), folder)) }()

	s := sensor.New(sensor.Config{Poll: 50 * time.Millisecond, Sweep: time.Hour, CallsPerSecond: 100})
	defer s.Close()
	bob := await(t, s, bobs, false)
	refusal := <-bob
	alice := await(t, s, alices, false)
	expect(t, alice, "missing")
	must(system.Touch(t.Context(), alices.Name))
	expect(t, alice, "there")
	if there, err := s.Exists(bobs, false); there || !errors.Is(err, fs.ErrPermission) || err.Error() != refusal {
		t.Errorf("bob got %q, and then %v, %v", refusal, there, err)
	}
	must(system.Chmod(t.Context(), folder, 0o755))
	expect(t, bob, "there")
}
