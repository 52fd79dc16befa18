package hs2

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseURL(t *testing.T) {
	got, err := ParseURL("jdbc:hive2://h;ssl=true;password=a%3Bb=?q=1;hive.server2.transport.mode=http#v=x;w=")
	want := URL{
		Authority: "h", Database: "default", Options: map[string]string{"ssl": "true", "password": "a;b=", "transportMode": "http"},
		Conf: map[string]string{"q": "1"}, Variables: map[string]string{"v": "x", "w": ""},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil || got.Address() != "h:10000" || got.Unsupported() != "" {
		t.Error(diff, err, got.Address(), got.Unsupported())
	}
	for _, bad := range []string{"jdbc:hive://h/;password=sesame", "jdbc:hive2://h/;password=sesame%", "jdbc:hive2://h/;password=sesame;password=sesame"} {
		if _, err := ParseURL(bad); err == nil || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}
