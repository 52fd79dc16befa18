package remotehost

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTargetsResolve(t *testing.T) {
	account := Account{Home: "/home/me", Config: filepath.Join(t.TempDir(), "config")}
	config := "\ufeffHost etl\r\n  HostName %h.example.org\r\n  Port=2200\r\n  User batch\r\n  IdentityFile \"~/.ssh/%r key\"\r\nHost far\n  ProxyJump gate\n"
	if err := os.WriteFile(account.Config, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"box": "job@box:22", "u@Box:2022": "u@box:2022", "u@corp@box": "u@corp@box:22", "::1": "job@[::1]:22", "u@[::1]:2022": "u@[::1]:2022",
		"etl": "batch@etl.example.org:2200", "u@etl:22": "u@etl.example.org:22",
		"far": "ProxyJump", "": "not of the form", "@box": "not of the form", "box -p 22": "not of the form", "box:x": "not of the form", "u:secret@box": "with a key",
	} {
		var host *Host
		target, err := ParseTarget(text)
		if err == nil {
			host, err = account.Resolve(target, "job")
		}
		if err == nil && host.String() != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%q gives %v, %v; want %s", text, host, err, want)
		}
		if text == "etl" && !slices.Equal(host.keys, []string{"/home/me/.ssh/batch key"}) {
			t.Errorf("the keys are %q", host.keys)
		}
	}
}
