package storage

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// CheckRemovable says why a path, or a pattern as a whole, must not be deleted or moved away.
// Each path that a pattern matches has to be checked as well.
func (r Resolver) CheckRemovable(p Path) error {
	if err := CheckInMount(p.Dir()); err != nil {
		return err
	}
	if reason := r.protection(p, Path.onDiskWithoutLinks); reason != "" {
		return errors.New("it " + reason)
	}
	emptied := p
	for strings.Trim(emptied.Base(), "*?") == "" && strings.Contains(emptied.Base(), "*") {
		emptied = emptied.Dir()
	}
	if reason := r.protection(emptied, func(p Path) string { return withoutLinks(p.OnDisk()) }); emptied != p && reason != "" {
		return errors.New("it would empty " + emptied.String() + ", which " + reason)
	}
	return nil
}

// CheckInMount returns an error if a link takes a mounted path out of its mount.
func CheckInMount(p Path) error {
	if local, ok := p.FS.(Local); ok && local.Root != "" && !within(withoutLinks(p.OnDisk()), withoutLinks(local.Root)) {
		return errors.New("it leaves its mount through a link, to " + withoutLinks(p.OnDisk()))
	}
	return nil
}

const (
	isRoot    = "is the root of a file system"
	holdsHome = "is a user's home, or holds one"
)

func holdsMount(uri string) string { return "is what is mounted as " + uri + ", or holds it" }

// protection says why a path must stay. locate gives the place of a local one on the disk.
func (r Resolver) protection(p Path, locate func(Path) string) string {
	root, name, _ := splitURI(p.String())
	cluster, isCluster := p.FS.(Cluster)
	switch {
	case p.Name == "/":
		return isRoot
	case isHome(name) || isCluster && (within(cluster.Homes(), name) || path.Dir(name) == cluster.Homes()):
		return holdsHome
	case isCluster && within(name, "/.reserved"):
		return "lies in /.reserved, which gives other names to every path"
	}
	if _, local := p.FS.(Local); local {
		if reason := r.protectionOnDisk(p, locate(p)); reason != "" {
			return reason
		}
	}
	for uri := range r.Mounts {
		if within(uri, root+name) {
			return holdsMount(uri)
		}
	}
	return ""
}

func (r Resolver) protectionOnDisk(p Path, onDisk string) string {
	switch {
	case isMountPoint(onDisk):
		return isRoot
	case isHome(onDisk):
		return holdsHome
	case r.Home != "" && within(onDisk, withoutLinks(r.Home)):
		return "is Howdah's home, or lies in it"
	}
	if home, err := os.UserHomeDir(); err == nil && (within(withoutLinks(home), onDisk) || within(home, p.OnDisk())) {
		return holdsHome
	}
	if r.Home != "" && (within(withoutLinks(r.Home), onDisk) || within(r.Home, p.OnDisk())) {
		return "holds Howdah's home"
	}
	for uri, dir := range r.Mounts {
		if within(withoutLinks(dir), onDisk) {
			return holdsMount(uri)
		}
	}
	return ""
}

func isHome(name string) bool {
	for _, homes := range []string{"/user", "/home", "/Users"} {
		// /user/hive is a home like any other; its warehouse, one level down, is not.
		if name == homes || path.Dir(name) == homes {
			return true
		}
	}
	return name == "/root"
}

func isMountPoint(name string) bool {
	var own, parent syscall.Stat_t
	return syscall.Lstat(name, &own) == nil && own.Mode&syscall.S_IFMT == syscall.S_IFDIR &&
		syscall.Stat(filepath.Dir(name), &parent) == nil && own.Dev != parent.Dev
}

// onDiskWithoutLinks leaves the last part alone, since deleting a link does not touch its target.
func (p Path) onDiskWithoutLinks() string {
	return filepath.Join(withoutLinks(filepath.Dir(p.OnDisk())), filepath.Base(p.OnDisk()))
}

// withoutLinks follows the links in as much of a name as exists.
func withoutLinks(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(withoutLinks(parent), filepath.Base(name))
	}
	return name
}
