package sharelib_test

import (
	"context"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/storage"
)

// counted is a remote file system that counts its calls.
type counted struct {
	storage.FileSystem
	files fstest.MapFS
	calls int
}

func (c *counted) Reader(context.Context) fs.FS { c.calls++; return c.files }

func (c *counted) Open(string, string) (storage.FileSystem, error) { return c, nil }

func (*counted) Default() string { return "" }

func TestListingCostsACallForEachFolder(t *testing.T) {
	remote := &counted{files: fstest.MapFS{"share/lib_20200101000000/big/old.jar": {}}}
	for i := range 300 {
		remote.files[fmt.Sprintf("share/lib_20210101000000/big/%03d.jar", i)] = &fstest.MapFile{}
	}
	tree, err := sharelib.Location("hdfs://nn/share").Open(t.Context(), storage.Resolver{Remotes: remote})
	if err != nil {
		t.Fatal(err)
	}
	files, err := tree.Files(t.Context(), "big")
	if err != nil || len(files) != 300 || files[299].Name != "/share/lib_20210101000000/big/299.jar" || remote.calls != 3 {
		t.Errorf("%d files in %d calls: %v", len(files), remote.calls, err)
	}
}
