package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/storage"
)

var mounts = storage.Mounts{"hdfs://nn:8020": "/m", "hdfs://nn:8020/apps": "/a", "s3a://bucket/in": "/s"}

func TestResolve(t *testing.T) {
	resolver := storage.Resolver{Mounts: mounts, Default: "hdfs://NN"}
	for text, want := range map[string]string{
		"hdfs://nn:8020/x//y/": "/m/x/y",
		"HDFS://nn/apps/x":     "/a/x",
		"hdfs://nn/apps2":      "/m/apps2",
		"hdfs:///x":            "/m/x",
		"hdfs:/x":              "/m/x",
		"/x/a%20b#c?":          "/m/x/a%20b#c?",
		"file:///x":            "/x",
		"file:/x":              "/x",
		"s3a://bucket/in/x":    "/s/x",
		"s3a://bucket/in/../x": "no file system is set up",
		"hdfs://nn:80201/x":    "no file system is set up",
		"hdfs://nn/a/../../x":  "leaves its file system",
		"file://tmp/x":         "three slashes",
		"x/y":                  "not absolute",
	} {
		path, err := resolver.Resolve(text)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && path.OnDisk() != want {
			t.Errorf("%s: got %v, %v; want %s", text, path, err, want)
		}
	}
}

func TestRewrite(t *testing.T) {
	resolver := storage.Resolver{Mounts: mounts, Default: "hdfs://nn:8020"}
	for text, want := range map[string]string{
		"hdfs://nn:8020": "/m",
		"--in=hdfs://nn/x,hdfs://nn:8020/apps/y 'hdfs:///z'": "--in=/m/x,/a/y '/m/z'",
		"hdfs://nn/apps2 hdfs://nn/apps.old":                 "/m/apps2 /m/apps.old",
		"hdfs://nn:80201/x hdfs://nn2/x webhdfs://nn:8020/x": "hdfs://nn:80201/x hdfs://nn2/x webhdfs://nn:8020/x",
		"s3a://bucket/input s3a://bucket/in/x ://":           "s3a://bucket/input /s/x ://",
	} {
		if got := resolver.Rewrite(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParseMount(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "dt=1")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for uri, want := range map[string]string{"hdfs://NN/": "hdfs://nn:8020", "s3a://b/dt=1/": "s3a://b/dt=1"} {
		if got, gotDir, err := storage.ParseMount(uri + "=" + dir); got != want || gotDir != dir || err != nil {
			t.Errorf("%s: got %s, %s, %v", uri, got, gotDir, err)
		}
	}
	for _, text := range []string{"", "hdfs://nn", "hdfs://nn=", "nn=" + dir, "file:///=" + dir, "hdfs://nn=" + dir + "/none"} {
		if _, _, err := storage.ParseMount(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestGlob(t *testing.T) {
	root := storage.LocalPath(t.TempDir()).Join("reports [old]")
	for _, name := range []string{"a/1.csv", "a/2.txt", "a/.hidden", "b/deep/3.csv", "file"} {
		if err := root.FS.Touch(t.Context(), root.Join(name).Name); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*/*.csv": "a/1.csv", "**/*.csv": "a/1.csv", "a/*": "a/.hidden a/1.csv a/2.txt", "{a,a,b}": "a b",
		"a/[^1].???": "a/2.txt", "file": "file", "file/*": "", "*/deep": "b/deep", "none/*": "", "none": "",
	} {
		matches, err := root.Join(pattern).Glob(t.Context())
		var got []string
		for _, match := range matches {
			got = append(got, strings.TrimPrefix(match.Name, root.Name+"/"))
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

// The guard is only asked; nothing here deletes.
func TestCheckRemovable(t *testing.T) {
	t.Setenv("HOME", "/srv/people/me")
	resolver := storage.Resolver{Home: "/var/lib/howdah"}
	for name, refused := range map[string]bool{
		"/": true, "/*": true, "/*/*": true, "/home": true, "/home/you": true, "/home/you/*": true, "/home/you/?*": true, "/root": true, "/srv": true,
		"/srv/people/me": true, "/var/lib": true, "/var/lib/howdah/attempts": true,
		"/home/you/out": false, "/srv/people/me/out/*": false, "/var/lib/howdah2": false, "/user/hive/warehouse/t": false,
	} {
		if err := resolver.CheckRemovable(storage.LocalPath(name)); refused != (err != nil) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
