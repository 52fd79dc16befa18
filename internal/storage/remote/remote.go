// Package remote finds the file systems that a Hadoop configuration names.
package remote

import (
	"cmp"
	"net/http"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/hdfs"
	"github.com/howdah-dev/howdah/internal/storage/s3"
	"github.com/howdah-dev/howdah/internal/storage/tree"
	"github.com/howdah-dev/howdah/internal/storage/webhdfs"
)

// Registry is a storage.Remotes. It is safe for concurrent use.
type Registry struct {
	site *hadoop.Site
	// clusters holds each HDFS under all its roots.
	clusters func() map[string]cluster
	// Only S3 is reached through a proxy, as in Hadoop.
	web, cloud *http.Transport

	mu     sync.Mutex
	opened map[identity]storage.FileSystem
}

type identity struct{ root, user string }

// New returns the file systems of a site, which may be nil. allowed lists more roots, such as hdfs://other:8020,
// that may be contacted with the site's credentials although its configuration does not name them.
func New(site *hadoop.Site, allowed ...string) *Registry {
	if site == nil {
		site, _ = hadoop.Open(hadoop.Options{}) // it reads nothing, so cannot fail
	}
	r := &Registry{site: site, web: tree.Transport(), cloud: tree.Transport(), opened: map[identity]storage.FileSystem{}}
	r.cloud.Proxy = http.ProxyFromEnvironment
	r.clusters = sync.OnceValue(func() map[string]cluster { return findClusters(site.Conf, r.Default(), allowed) })
	return r
}

// Default implements storage.Remotes.
func (r *Registry) Default() string {
	uri := cmp.Or(r.site.Conf.Get("fs.defaultFS"), r.site.Conf.Get("fs.default.name"))
	switch {
	case uri == "" || uri == "local" || strings.HasPrefix(uri, "file:"):
		return ""
	case !storage.HasScheme(uri): // Hadoop's old spelling, host:port
		return "hdfs://" + uri
	}
	return uri
}

// Open implements storage.Remotes. The user "" is the site's own.
func (r *Registry) Open(root, user string) (storage.FileSystem, error) {
	root = storage.CanonicalRoot(root)
	scheme, authority, _ := strings.Cut(root, "://")
	isS3 := scheme == "s3a" || scheme == "s3" || scheme == "s3n"
	if isS3 {
		root, user = "s3a://"+authority, ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if system := r.opened[identity{root, user}]; system != nil {
		return system, nil
	}
	var system storage.FileSystem
	if isS3 {
		bucket, err := s3.New(authority, r.site.Conf.Get, r.cloud)
		if bucket == nil {
			return nil, err
		}
		system = bucket
	} else {
		found, ok := r.clusters()[root]
		if !ok {
			return nil, nil
		}
		var err error
		if system, err = r.openCluster(found, user); err != nil {
			return nil, err
		}
	}
	r.opened[identity{root, user}] = system
	return system, nil
}

func (r *Registry) openCluster(c cluster, user string) (storage.FileSystem, error) {
	web := webhdfs.New(r.site, c.web, user, r.web)
	var protocol dfs.Protocol = web
	if authority, native := strings.CutPrefix(c.root, "hdfs://"); native {
		var err error
		if protocol, err = hdfs.New(r.site, authority, user, web); err != nil {
			return nil, err
		}
	}
	return dfs.New(c.root, protocol, r.site.Conf.Get)
}

// Close ends the idle HTTP connections. Those to a NameNode are the site's.
func (r *Registry) Close() {
	r.web.CloseIdleConnections()
	r.cloud.CloseIdleConnections()
}
