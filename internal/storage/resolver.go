package storage

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// Resolver finds the files that a job's paths name.
type Resolver struct {
	Mounts Mounts
	// Remotes, which may be nil, are used as User, and only with no Mounts: a rehearsal must not reach what is real.
	Remotes Remotes
	User    string
	// Default is the URI of the file system that a path with no scheme is in.
	// If it is empty, that is the only mounted one, else this machine's.
	Default string
	// Home is Howdah's own folder, which no job may delete from.
	Home string
}

// UnmountedError reports a URI whose file system is not set up. It is never taken for a local path.
type UnmountedError struct{ URI, Root string }

func (e *UnmountedError) Error() string {
	return fmt.Sprintf("no file system is set up for %s; stand a folder in for it with --mount %s=FOLDER", e.URI, e.Root)
}

// IsRelative reports whether text has neither a scheme nor a leading slash.
func IsRelative(text string) bool {
	_, name, _ := splitURI(text)
	return !strings.HasPrefix(name, "/")
}

// HasScheme reports whether text is a URI.
func HasScheme(text string) bool {
	_, _, isURI := splitURI(text)
	return isURI
}

func (r Resolver) defaultRoot() string {
	if r.Default == "" {
		return cmp.Or(r.Mounts.soleRoot(), "file://")
	}
	if root, _, isURI := splitURI(r.Default); isURI {
		return root
	}
	if strings.HasPrefix(r.Default, "/") || r.Default == "local" {
		return "file://"
	}
	return canonicalRoot("hdfs", r.Default) // Hadoop's old spelling, host:port
}

func (r Resolver) clusterRoot() (root string) {
	if r.Remotes != nil {
		root, _, _ = splitURI(r.Remotes.Default())
	}
	return root
}

// complete gives a root such as hdfs:// the authority of the default file system.
func (r Resolver) complete(root string) string {
	if _, mounted := r.Mounts[root]; mounted || !strings.HasSuffix(root, "://") {
		return root
	}
	for _, known := range []string{r.defaultRoot(), r.Mounts.soleRoot(), r.clusterRoot()} {
		if strings.HasPrefix(known, root) && known != root {
			return known
		}
	}
	return root
}

// Resolve finds a URI, or an absolute path in the default file system.
func (r Resolver) Resolve(text string) (Path, error) {
	root, name, isURI := splitURI(text)
	switch {
	case !strings.HasPrefix(name, "/"):
		return Path{}, fmt.Errorf("the path %q is not absolute", text)
	case climbsOut(name):
		return Path{}, fmt.Errorf("the path %s leaves its file system", text)
	case !isURI && r.Default != "file:///" && r.unmount(name) != "":
		root, name, _ = splitURI(r.unmount(name))
	case !isURI && r.Default == "" && len(r.Mounts) > 0 && r.Mounts.soleRoot() == "":
		return Path{}, fmt.Errorf("the path %s has no scheme, and several file systems are mounted; write it in full, or give a <name-node>", text)
	case !isURI:
		root = r.defaultRoot()
	}
	name = path.Clean(name)
	if root == "file://" || root == "file://localhost" {
		return LocalPath(name), nil
	}
	if strings.HasPrefix(root, "file:") {
		return Path{}, fmt.Errorf("%s names a host; a local path has three slashes, as in file:///tmp", text)
	}
	root = r.complete(root)
	uri, ok := r.Mounts.find(root+name, func(rest string) bool { return rest == "" || rest[0] == '/' })
	if !ok || len(uri) < len(root) {
		return r.remote(root, name)
	}
	return Path{FS: Local{Root: r.Mounts[uri]}, Name: path.Clean("/" + (root + name)[len(uri):]), root: uri}, nil
}

func (r Resolver) remote(root, name string) (Path, error) {
	if r.Remotes != nil && len(r.Mounts) == 0 {
		system, err := r.Remotes.Open(root, r.User)
		if cluster, ok := system.(Cluster); ok && err == nil {
			root = cluster.Root()
		}
		if system != nil || err != nil {
			return Path{FS: system, Name: name, root: root}, err
		}
	}
	return Path{}, &UnmountedError{URI: root + name, Root: root}
}

// unmount returns the URI that Rewrite turned into a local name, which a step may hand back in its output.
// It returns "" for a name that could as well be a path inside the mount.
func (r Resolver) unmount(name string) (uri string) {
	longest := ""
	for candidate, dir := range r.Mounts {
		if within(name, dir) && len(dir) > len(longest) && strings.Count(dir, "/") > 1 && !isDir(dir+dir) {
			uri, longest = candidate+name[len(dir):], dir
		}
	}
	return uri
}

// ResolveFrom is Resolve, and also finds a relative path from a folder.
func (r Resolver) ResolveFrom(dir Path, text string) (Path, error) {
	switch {
	case !IsRelative(text):
		return r.Resolve(text)
	case dir.root == "":
		return dir.Join(text), nil
	}
	return r.Resolve(dir.String() + "/" + text)
}

func climbsOut(name string) bool {
	return within(path.Clean("./"+name), "..")
}

// Restore returns the Path whose String is text.
func (r Resolver) Restore(text string) (Path, error) {
	r.Default = "file:///"
	return r.Resolve(text)
}
