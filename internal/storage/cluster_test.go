//go:build integration

package storage_test

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

type settings = map[string]string

// openSite reads a cluster's configuration, with some settings changed.
func openSite(t *testing.T, options hadoop.Options, changed settings) *hadoop.Site {
	t.Helper()
	conf, err := hadoop.ReadConf(options.ConfDir)
	if err != nil {
		t.Fatal(err)
	}
	values := settings{"dfs.blocksize": "4m"}
	for _, name := range conf.Names() {
		values[name] = conf.Get(name)
	}
	maps.Copy(values, changed)
	options.Conf = hadoop.NewConf(values)
	site, err := hadoop.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(site.Close)
	return site
}

func resolve(t *testing.T, site *hadoop.Site, user, uri string) storage.Path {
	t.Helper()
	registry := remote.New(site)
	t.Cleanup(registry.Close)
	path, err := storage.Resolver{Remotes: registry, User: user, Default: registry.Default()}.Resolve(uri)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// scratch returns a folder that is removed when the test ends.
func scratch(t *testing.T, site *hadoop.Site, user, uri string) place {
	t.Helper()
	path := resolve(t, site, user, uri)
	t.Cleanup(func() {
		if err := path.FS.RemoveAll(context.WithoutCancel(t.Context()), path.Name); err != nil {
			t.Error(err)
		}
	})
	return newPlace(t, path)
}

// eachProtocol runs a test with the cluster's root as hdfs:// and as webhdfs://.
func eachProtocol(t *testing.T, cluster testcluster.Cluster, test func(t *testing.T, root string)) {
	for _, root := range []string{cluster.HDFS, "web" + cluster.HDFS} {
		scheme, _, _ := strings.Cut(root, ":")
		t.Run(scheme, func(t *testing.T) { test(t, root) })
	}
}

func plainSite(t *testing.T, changed settings) (testcluster.Cluster, *hadoop.Site) {
	t.Helper()
	cluster := testcluster.Hadoop(t)
	return cluster, openSite(t, hadoop.Options{ConfDir: cluster.ConfDir}, changed)
}

var likeHDFS = abilities{flushes: true, modes: true, folderTimes: true, cancels: true}

func TestClusterHDFSConforms(t *testing.T) {
	cluster, site := plainSite(t, nil)
	eachProtocol(t, cluster, func(t *testing.T, root string) {
		conform(t, scratch(t, site, "alice", root+cluster.Scratch("alice")).dir, likeHDFS)
	})
}

// s3Site makes pages and parts as small as they can be, so that the suite needs several of each.
func s3Site(t *testing.T, changed settings) (site *hadoop.Site, folder string) {
	t.Helper()
	server := testcluster.S3(t)
	values := settings{
		"fs.s3a.endpoint": server.Endpoint, "fs.s3a.path.style.access": "true",
		"fs.s3a.bucket." + server.Bucket + ".access.key": server.AccessKey, "fs.s3a.bucket." + server.Bucket + ".secret.key": server.SecretKey,
		"fs.s3a.paging.maximum": "3", "fs.s3a.bulk.delete.page.size": "2", "fs.s3a.multipart.size": "5M", "fs.s3a.multipart.threshold": "5M",
	}
	maps.Copy(values, changed)
	site, err := hadoop.Open(hadoop.Options{Conf: hadoop.NewConf(values)})
	if err != nil {
		t.Fatal(err)
	}
	return site, "s3a://" + server.Bucket + "/test-" + rand.Text()
}

func TestClusterS3Conforms(t *testing.T) {
	site, folder := s3Site(t, nil)
	// SeaweedFS gives out no metadata of a folder's marker, so its time is that of the last SetTime.
	conform(t, scratch(t, site, "alice", folder).dir, abilities{cancels: true})
}
