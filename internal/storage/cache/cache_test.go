package cache_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/cache"
)

// remote is a file system whose versions the test sets, and which can withdraw permission.
type remote struct {
	storage.Local
	version atomic.Int32
	denied  bool
}

func (r *remote) Version(fs.FileInfo) string { return fmt.Sprint(r.version.Load()) }

func (r *remote) Reader(ctx context.Context) fs.FS {
	if r.denied {
		return unreadable{r.Local.Reader(ctx)}
	}
	return r.Local.Reader(ctx)
}

type unreadable struct{ files fs.FS }

func (unreadable) Open(string) (fs.File, error)            { return nil, fs.ErrPermission }
func (u unreadable) Stat(name string) (fs.FileInfo, error) { return fs.Stat(u.files, name) }

func TestEachVersionIsFetchedOnce(t *testing.T) {
	dir := t.TempDir()
	files, c := &remote{Local: storage.Local{Root: dir}}, &cache.Cache{Dir: filepath.Join(dir, "cache")}
	write := func(name, content string) {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fetch := func() string {
		target := filepath.Join(t.TempDir(), "copy")
		if err := c.Copy(t.Context(), storage.Path{FS: files, Name: "/f"}, target, 0o600); err != nil {
			return err.Error()
		}
		content, _ := os.ReadFile(target)
		write(target, "changed by the step")
		return string(content)
	}
	write(filepath.Join(dir, "f"), "one")
	first := fetch()
	write(filepath.Join(dir, "f"), "two")
	cached := fetch()
	files.version.Add(1)
	newer := fetch()
	files.denied = true
	if got := fmt.Sprint([]string{first, cached, newer, fetch()}); got != "[one one two permission denied]" {
		t.Error(got)
	}
}
