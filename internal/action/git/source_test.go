package git

import (
	"strings"
	"testing"
)

func TestSourceKeepsCredentialsApart(t *testing.T) {
	for text, want := range map[string]source{
		"https://u:p%2F@ss@example.org:8443/r.git": {URI: "https://example.org:8443/r.git", Origin: "https://example.org:8443", User: "u", Password: "p/@ss"},
		"HTTPS://token@example.org/r":              {URI: "https://example.org/r", Origin: "https://example.org", User: "token"},
		"https://example.org/@team/r":              {URI: "https://example.org/@team/r"},
		"ssh://git:secret@example.org/~/r":         {URI: "ssh://git@example.org/~/r"},
		"ssh://[::1]:2022/r":                       {URI: "ssh://[::1]:2022/r"},
		"git@example.org:team/r.git":               {URI: "git@example.org:team/r.git"},
		"/srv/a::b":                                {URI: "/srv/a::b"},
	} {
		if got, err := parseSource(text); err != nil || got != want {
			t.Errorf("%s gives %+v, %v", text, got, err)
		}
	}
}

func TestBadSourceIsRefusedWithoutItsPassword(t *testing.T) {
	for _, text := range []string{
		"", "relative", "--upload-pack=secret:x", "ext::secret", "ext::https://secret", "ext://secret", "https://u:secret/x@example.org/r",
		"https://u:12/secret@example.org/r", "https://u:a@b/secret@example.org/r", "https://u:12#secret@example.org/r", "https://u:secret%0A@example.org/r",
	} {
		if got, err := parseSource(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %+v, %v", text, got, err)
		}
	}
}
