package archive_test

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah-dev/howdah/internal/storage/archive"
)

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	for name, headers := range map[string][]tar.Header{
		"dots":      {{Name: "../escaped"}},
		"link":      {{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/escaped"}},
		"hard link": {{Name: "same", Typeflag: tar.TypeLink, Linkname: "../a.tar"}},
		"too large": {{Name: "escaped", Size: archive.MaxSize + 1}},
	} {
		var content bytes.Buffer
		writer := tar.NewWriter(&content)
		for _, header := range headers {
			if err := writer.WriteHeader(&header); err != nil {
				t.Fatal(err)
			}
		}
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a.tar"), content.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		err := archive.Unpack(t.Context(), filepath.Join(dir, "a.tar"), "a.tar", filepath.Join(dir, "out"))
		if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 2 {
			t.Errorf("%s: got %v, leaving %v", name, err, entries)
		}
	}
}
