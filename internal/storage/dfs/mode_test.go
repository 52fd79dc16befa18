package dfs

import (
	"io/fs"
	"testing"
)

func TestParseUmask(t *testing.T) {
	for text, want := range map[string]fs.FileMode{"": 0o022, "027": 0o027, "0077": 0o077, "u=rwx,g=rx,o=": 0o027, "a=rx,u=rwx": 0o022, "ug=rwx": 0o007} {
		if got, err := parseUmask(text); got != want || err != nil {
			t.Errorf("%q: got %o, %v", text, got, err)
		}
	}
	for _, text := range []string{"088", "rwx", "u=q", "-1"} {
		if got, err := parseUmask(text); err == nil {
			t.Errorf("%q was taken for %o", text, got)
		}
	}
}
