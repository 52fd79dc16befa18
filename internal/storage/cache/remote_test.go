package cache_test

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/cache"
)

// restless is a remote file system whose files have a new version at each look.
type restless struct {
	storage.Local
	looks atomic.Int64
}

func (r *restless) Version(fs.FileInfo) string { return strconv.FormatInt(r.looks.Add(1), 10) }

func TestARemoteFileThatChangesIsLeftForAnotherTry(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/a.zip", []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	source := storage.Path{FS: &restless{Local: storage.Local{Root: dir}}, Name: "/a.zip"}
	if got, err := (&cache.Cache{Dir: t.TempDir()}).Fetch(t.Context(), source); !errors.Is(err, storage.ErrUnavailable) {
		t.Errorf("got %s, %v", got, err)
	}
}
