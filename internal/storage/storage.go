// Package storage turns the paths and URIs in a job into files: one interface for every file
// system, mounts that stand a folder in for one, globs, and the guard on deleting.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"
)

// ErrUnavailable is wrapped by an error that may pass by itself, such as that of a server that is restarting.
var ErrUnavailable = errors.New("it is not available")

// Remotes is the file systems that are reached over the network.
type Remotes interface {
	// Open returns the file system at a scheme and authority as a user sees it, or nil if none is set up there.
	// It does no I/O, and returns equal values for equal arguments.
	Open(root, user string) (FileSystem, error)
	// Default returns the URI of the cluster's own file system, or "".
	Default() string
}

// Writer is a file that is being written. It is durable once it is closed.
type Writer interface {
	io.WriteCloser
	// Flush lets readers see what has been written, if the file system can.
	Flush() error
}

// FileSystem is a tree of files. Names are clean and begin with "/".
// An error wraps fs.ErrNotExist, fs.ErrExist or fs.ErrPermission when one of them is the cause.
type FileSystem interface {
	// Reader returns the tree for reading, where names have no leading "/".
	Reader(ctx context.Context) fs.FS
	// Lstat does not follow a link in the last part of the name.
	Lstat(ctx context.Context, name string) (fs.FileInfo, error)
	MkdirAll(ctx context.Context, name string) error
	// MkdirNew makes a folder and those above it, and fails if it is there. Of two who call it at once, only one succeeds.
	MkdirNew(ctx context.Context, name string) error
	// Remove removes a file, or a folder that is empty.
	Remove(ctx context.Context, name string) error
	// RemoveAll succeeds if nothing is there.
	RemoveAll(ctx context.Context, name string) error
	// Rename never replaces what is there.
	Rename(ctx context.Context, from, to string) error
	// Create makes a file and the folders above it, and fails if it is there.
	Create(ctx context.Context, name string) (Writer, error)
	// Touch creates an empty file and its folders, or updates the time of one.
	Touch(ctx context.Context, name string) error
	SetTime(ctx context.Context, name string, modified time.Time) error
	Chmod(ctx context.Context, name string, mode fs.FileMode) error
	Chgrp(ctx context.Context, name, group string) error
	SetReplication(ctx context.Context, name string, copies int) error
	BlockSize(ctx context.Context, name string) (int64, error)
	// Version returns text that changes whenever a file does, or "" if that cannot be promised.
	Version(info fs.FileInfo) string
}

// Cluster is a file system that is HDFS.
type Cluster interface {
	// Root returns its scheme and authority as Hadoop's programs take them.
	Root() string
	// Homes returns the folder that holds the users' homes.
	Homes() string
}

// SlowMover is a file system that moves a folder piece by piece.
type SlowMover interface {
	// HalfMoved reports whether to is only there because a Rename of from was cut short. The same Rename finishes it.
	HalfMoved(ctx context.Context, from, to string) (bool, error)
}

// Path is a name in a file system.
type Path struct {
	FS   FileSystem
	Name string
	// root is the URI of FS, which is empty for this machine's own files.
	root string
}

// LocalPath returns the Path of an absolute name on this machine.
func LocalPath(name string) Path { return Path{FS: Local{}, Name: path.Clean(name)} }

// String returns the path as a job would write it.
func (p Path) String() string {
	if p.root != "" && p.Name == "/" {
		return p.root
	}
	return p.root + p.Name
}

// Root returns the scheme and authority of the path, or "" if it is a plain local one.
func (p Path) Root() string {
	if _, ok := p.FS.(Cluster); ok {
		return p.root
	}
	return CanonicalRoot(p.root)
}

// OnDisk returns the name that this machine's programs can open the path by, or else its URI.
func (p Path) OnDisk() string {
	if local, ok := p.FS.(Local); ok {
		return local.locate(p.Name)
	}
	return p.String()
}

// Join returns a path below p.
func (p Path) Join(name string) Path {
	p.Name = path.Join(p.Name, name)
	return p
}

// Dir returns the folder that holds p.
func (p Path) Dir() Path { return p.Join("..") }

// Base returns the last part of p.
func (p Path) Base() string { return path.Base(p.String()) }

// Contains reports whether other is p or lies below it.
func (p Path) Contains(other Path) bool { return p.FS == other.FS && within(other.Name, p.Name) }

// Stat describes the file, following links.
func (p Path) Stat(ctx context.Context) (fs.FileInfo, error) {
	return fs.Stat(p.FS.Reader(ctx), p.relative())
}

// List returns a folder's entries by name.
func (p Path) List(ctx context.Context) ([]fs.DirEntry, error) {
	return fs.ReadDir(p.FS.Reader(ctx), p.relative())
}

// Open opens the file for reading.
func (p Path) Open(ctx context.Context) (fs.File, error) { return p.FS.Reader(ctx).Open(p.relative()) }

func (p Path) relative() string {
	if p.Name == "/" {
		return "."
	}
	return p.Name[1:]
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
