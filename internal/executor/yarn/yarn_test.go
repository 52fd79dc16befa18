package yarn

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestABatonsNameOutlivesUpgrades(t *testing.T) {
	const name = "state,ended,application_17_0042,1700,0,-1,9,true,false"
	want := baton{phase: ended, application: "application_17_0042", began: 1700, result: result{code: -1, signal: 9, overflowed: true}}
	if got, ok := parseBaton(name); !ok || got != want || want.name() != name {
		t.Errorf("read %+v, wrote %s", got, want.name())
	}
}

func TestAttemptsShareOneUpload(t *testing.T) {
	u, owner := newUploads(t.Context(), "", hadoop.NewConf(nil)), account{home: storage.LocalPath(t.TempDir())}
	var writes atomic.Int32
	var attempts sync.WaitGroup
	for range 200 {
		attempts.Go(func() {
			var r resource
			err := u.ensure(t.Context(), owner, &r, "version", "big.zip", func(w io.Writer) error {
				writes.Add(1)
				return writing([]byte("content"))(w)
			})
			if err != nil || r.info.Size() != 7 {
				t.Errorf("got %+v, %v", r, err)
			}
		})
	}
	if attempts.Wait(); writes.Load() != 1 {
		t.Errorf("it was uploaded %d times", writes.Load())
	}
}

func TestALogGoesOnFromTheMiddleOfAPiece(t *testing.T) {
	folder, log := staging{storage.LocalPath(t.TempDir())}, filepath.Join(t.TempDir(), "log")
	pieces := []piece{{0, 3}, {3, 6}, {6, 8}}
	for _, p := range pieces {
		must(t, put(t.Context(), folder.Join(p.name()), writing([]byte("abcdefgh"[p.start:p.end]))))
	}
	must(t, os.WriteFile(log, []byte("abcd"), 0o600))
	must(t, new(logCopy).fetch(t.Context(), folder, pieces, log))
	if got, _ := os.ReadFile(log); string(got) != "abcdefgh" {
		t.Errorf("the log is %q", got)
	}
}

func TestMendingLeavesTheNodesCopyAlone(t *testing.T) {
	container, work := t.TempDir(), t.TempDir()
	const saved = "#!/bin/sh\r\ntrue\r\n"
	shared := filepath.Join(container, "file-0", "bin", "run")
	must(t, os.MkdirAll(filepath.Dir(shared), 0o700))
	must(t, os.WriteFile(shared, []byte(saved), 0o700))
	must(t, furnish(work, container, &request{Links: map[string]string{"tools": "file-0"}}, nil))
	program, err := locate(work, "tools/bin/run", "")
	must(t, err)
	ours, _ := os.ReadFile(program)
	if theirs, _ := os.ReadFile(shared); string(ours) != "#!/bin/sh\ntrue\n" || string(theirs) != saved {
		t.Errorf("ours is %q, and the node's %q", ours, theirs)
	}
}

func TestSecretsStayOnTheServer(t *testing.T) {
	shipped := string(clientConf(hadoop.NewConf(map[string]string{
		"fs.s3a.secret.key": "hidden", "fs.s3a.access.key": "hidden", "ssl.client.keystore.password": "hidden", "fs.defaultFS": "hdfs://shown",
	})))
	if strings.Contains(shipped, "hidden") || !strings.Contains(shipped, "hdfs://shown") {
		t.Error(shipped)
	}
}
