package remote_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
)

// Nothing here makes a connection: paths are only resolved.
func resolver(t *testing.T, values map[string]string, allowed ...string) storage.Resolver {
	t.Helper()
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	site, err := hadoop.Open(hadoop.Options{Conf: hadoop.NewConf(values)})
	if err != nil {
		t.Fatal(err)
	}
	registry := remote.New(site, allowed...)
	return storage.Resolver{Remotes: registry, User: "alice", Default: registry.Default()}
}

var prod = map[string]string{
	"fs.defaultFS": "hdfs://Prod", "dfs.ha.namenodes.Prod": "a, b", "dfs.user.home.dir.prefix": "/people/all",
	"dfs.namenode.rpc-address.Prod.a": "a.invalid:8020", "dfs.namenode.http-address.Prod.a": "0.0.0.0:50070",
	"dfs.namenode.rpc-address.Prod.b": "b.invalid:9000",
	"dfs.nameservices":                "Prod,solo", "dfs.namenode.rpc-address.solo": "solo.invalid:9000",
	"mapreduce.job.hdfs-servers":    "hdfs://listed.invalid",
	"fs.s3a.bucket.ours.access.key": "key", "fs.s3a.bucket.ours.secret.key": "secret",
}

func expect(t *testing.T, r storage.Resolver, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		path, err := r.Resolve(text)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && path.String() != want {
			t.Errorf("%s: got %v, %v; want %s", text, path, err, want)
		}
		if again, _ := r.Restore(path.String()); err == nil && again != path {
			t.Errorf("%s is restored as %v", path, again)
		}
	}
}

const unknown = "no file system is set up"

func TestOnlyWhatIsNamedIsReached(t *testing.T) {
	expect(t, resolver(t, prod, "hdfs://Other.invalid/", "swebhdfs://gate.invalid:8443"), map[string]string{
		"/x": "hdfs://Prod/x", "hdfs:///x": "hdfs://Prod/x", "hdfs://prod:8020/x": "hdfs://Prod/x", "hdfs://Prod": "hdfs://Prod",
		"hdfs://a.invalid/x": "hdfs://a.invalid:8020/x", "hdfs://b.invalid:9000/x": "hdfs://b.invalid:9000/x",
		"hdfs://solo.invalid:9000/x": "hdfs://solo.invalid:9000/x", "hdfs://listed.invalid/x": "hdfs://listed.invalid:8020/x",
		"webhdfs://prod/x": "webhdfs://Prod/x", "swebhdfs://Prod/x": "swebhdfs://Prod/x",
		"webhdfs://a.invalid:50070/x": "webhdfs://a.invalid:50070/x", "webhdfs://b.invalid/x": "webhdfs://b.invalid/x",
		"hdfs://other.invalid/x": "hdfs://other.invalid:8020/x", "swebhdfs://gate.invalid:8443/x": "swebhdfs://gate.invalid:8443/x",
		"s3a://ours/x": "s3a://ours/x", "s3://ours/x": "s3://ours/x",

		"hdfs://stranger.invalid/x": unknown, "hdfs://b.invalid/x": unknown, "hdfs://prod:9000/x": unknown, "hdfs://u@prod/x": unknown,
		"webhdfs://a.invalid:22/x": unknown, "webhdfs://gate.invalid:8443/x": unknown, "s3a://theirs/x": unknown, "viewfs://prod/x": unknown,
	})
}

func TestASingleNameNode(t *testing.T) {
	for _, values := range []map[string]string{{"fs.defaultFS": "hdfs://nn.invalid:9000/"}, {"fs.default.name": "nn.invalid:9000"}} {
		expect(t, resolver(t, values), map[string]string{
			"/x": "hdfs://nn.invalid:9000/x", "webhdfs://nn.invalid:9870/x": "webhdfs://nn.invalid:9870/x", "hdfs://nn.invalid/x": unknown,
		})
	}
}

func TestAJobWithMountsNeverReachesTheCluster(t *testing.T) {
	r := resolver(t, prod)
	r.Mounts = storage.Mounts{"hdfs://prod:8020/apps/etl": "/m"}
	if path, err := r.Resolve("hdfs://Prod/apps/etl/x"); path.OnDisk() != "/m/x" || err != nil {
		t.Errorf("got %s, %v", path.OnDisk(), err)
	}
	expect(t, r, map[string]string{"/data": unknown, "s3a://ours/x": unknown})
}

func TestWithNoSiteOnlyTheEnvironmentSetsUpS3(t *testing.T) {
	r := resolver(t, nil)
	r.Remotes = remote.New(nil)
	expect(t, r, map[string]string{"s3a://any/x": unknown, "hdfs://nn.invalid/x": unknown, "/x": "/x"})
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	expect(t, r, map[string]string{"s3n://any/x": "s3n://any/x", "s3a://key:secret@any/x": "a bucket's name alone"})
}

func TestAFileSystemIsOneForEachUser(t *testing.T) {
	remotes := resolver(t, prod).Remotes
	open := func(root, user string) storage.FileSystem {
		system, err := remotes.Open(root, user)
		if system == nil {
			t.Fatal(root, err)
		}
		return system
	}
	if alice := open("hdfs://Prod", "alice"); alice != open("hdfs://prod:8020", "alice") || alice == open("hdfs://Prod", "bob") {
		t.Error("HDFS is not the same for one user, or is for two")
	}
	if open("s3a://ours", "alice") != open("s3n://ours", "alice") {
		t.Error("S3's schemes are not synonyms")
	}
}

func TestTheGuardsOfDeleteHoldOnRemotePaths(t *testing.T) {
	r := resolver(t, prod)
	r.Home = "/var/lib/howdah"
	for text, want := range map[string]string{
		"hdfs://Prod": "root", "hdfs://Prod/*": "root", "webhdfs://Prod/": "root", "s3a://ours": "root", "s3://ours/*/*": "root",
		"/user": "home", "/user/bob": "home", "/user/bob/*": "home", "webhdfs://Prod/user/bob/": "home",
		"/people": "home", "/people/all/bob": "home", "/.reserved/raw/user/bob": "other names",
		"/user/bob/out": "<nil>", "/people/all/bob/out": "<nil>", "/var/lib/howdah": "<nil>", "/apps/other": "<nil>", "s3a://ours/out/*": "<nil>",
	} {
		path, err := r.Resolve(text)
		if err != nil {
			t.Fatal(err)
		}
		if err := r.CheckRemovable(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
