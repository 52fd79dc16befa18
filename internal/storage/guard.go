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
	if reason := r.protection(p, p.onDiskWithoutLinks()); reason != "" {
		return errors.New("it " + reason)
	}
	emptied := p
	for strings.Trim(emptied.Base(), "*?") == "" && strings.Contains(emptied.Base(), "*") {
		emptied = emptied.Dir()
	}
	if reason := r.protection(emptied, withoutLinks(emptied.OnDisk())); emptied != p && reason != "" {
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

func (r Resolver) protection(p Path, onDisk string) string {
	_, name, _ := splitURI(p.String())
	switch {
	case p.Name == "/" || isMountPoint(onDisk):
		return "is the root of a file system"
	case isHome(name) || isHome(onDisk):
		return "is a user's home, or holds one"
	case r.Home != "" && within(onDisk, withoutLinks(r.Home)):
		return "is Howdah's home, or lies in it"
	}
	if home, err := os.UserHomeDir(); err == nil && (within(withoutLinks(home), onDisk) || within(home, p.OnDisk())) {
		return "is a user's home, or holds one"
	}
	if r.Home != "" && (within(withoutLinks(r.Home), onDisk) || within(r.Home, p.OnDisk())) {
		return "holds Howdah's home"
	}
	for uri, dir := range r.Mounts {
		if within(withoutLinks(dir), onDisk) || within(uri, p.String()) {
			return "is what is mounted as " + uri + ", or holds it"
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
