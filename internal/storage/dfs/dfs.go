// Package dfs is what HDFS means, whichever protocol reaches it.
package dfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// Protocol is a NameNode's operations, as one user. Its errors say the cause but not the path.
type Protocol interface {
	tree.Source
	// Mkdirs makes the folders above too. The umask is applied unless a default ACL takes its place.
	Mkdirs(ctx context.Context, name string, mode, umask fs.FileMode) error
	// Create makes the folders above too, and replaces nothing.
	Create(ctx context.Context, name string, mode, umask fs.FileMode) (storage.Writer, error)
	// Delete returns false if nothing was deleted.
	Delete(ctx context.Context, name string, recursive bool) (bool, error)
	// Rename replaces nothing. With toTrash it needs the permissions that deleting would.
	Rename(ctx context.Context, from, to string, toTrash bool) error
	SetTime(ctx context.Context, name string, modified time.Time) error
	SetPermission(ctx context.Context, name string, mode fs.FileMode) error
	SetGroup(ctx context.Context, name, group string) error
	// SetReplication does nothing to a folder or an erasure-coded file.
	SetReplication(ctx context.Context, name string, copies int) error
	// TrashRoot returns the user's trash for a name: in their home, or in the name's encryption zone.
	TrashRoot(ctx context.Context, name string) (string, error)
}

// FileSystem is HDFS as one user sees it.
type FileSystem struct {
	root, homes, trashInterval string
	protocol                   Protocol
	umask                      fs.FileMode
}

// New returns the file system whose URI is root. setting looks a name up in Hadoop's configuration.
func New(root string, protocol Protocol, setting func(string) string) (*FileSystem, error) {
	umask, err := parseUmask(setting("fs.permissions.umask-mode"))
	if err != nil {
		return nil, err
	}
	return &FileSystem{root: root, homes: Homes(setting), protocol: protocol, umask: umask, trashInterval: setting(storage.TrashInterval)}, nil
}

// Root implements storage.Cluster.
func (f *FileSystem) Root() string { return f.root }

// Homes implements storage.Cluster.
func (f *FileSystem) Homes() string { return f.homes }

func (f *FileSystem) failed(operation, name string, err error) error {
	return tree.Failed(operation, f.root+name, err)
}

// Reader implements storage.FileSystem.
func (f *FileSystem) Reader(ctx context.Context) fs.FS { return f.view(ctx) }

func (f *FileSystem) view(ctx context.Context) tree.View {
	return tree.View{Context: ctx, Root: f.root, Source: source{f.protocol}}
}

// source has the protocol's reads take a/b, where a is a file, as simply not there.
type source struct{ Protocol }

func (s source) Stat(ctx context.Context, name string) (*tree.Info, error) {
	info, err := s.Protocol.Stat(ctx, name)
	return info, missingIfBelowFile(err)
}

func (s source) List(ctx context.Context, name string) ([]*tree.Info, error) {
	infos, err := s.Protocol.List(ctx, name)
	if len(infos) == 1 && infos[0].Base == "" { // a file lists as itself, with no name
		return nil, tree.ErrNotFolder
	}
	return infos, missingIfBelowFile(err)
}

func missingIfBelowFile(err error) error {
	if errors.Is(err, tree.ErrBelowFile) {
		return tree.ErrMissing
	}
	return err
}

// Lstat implements storage.FileSystem. HDFS has its links turned off.
func (f *FileSystem) Lstat(ctx context.Context, name string) (fs.FileInfo, error) {
	return f.view(ctx).Stat(name)
}

// MkdirAll implements storage.FileSystem.
func (f *FileSystem) MkdirAll(ctx context.Context, name string) error {
	return f.failed("mkdir", name, f.protocol.Mkdirs(ctx, name, fs.ModePerm, f.umask))
}

// MkdirNew implements storage.FileSystem. Making a folder that is there succeeds in HDFS, so it is made beside its place and moved in.
func (f *FileSystem) MkdirNew(ctx context.Context, name string) error {
	if _, err := f.protocol.Stat(ctx, name); err == nil {
		return f.failed("mkdir", name, tree.ErrThere)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return f.failed("mkdir", name, err)
	}
	beside := path.Join(path.Dir(name), ".howdah-"+rand.Text())
	if err := f.protocol.Mkdirs(ctx, beside, fs.ModePerm, f.umask); err != nil {
		return f.failed("mkdir", name, err)
	}
	err := f.protocol.Rename(ctx, beside, name, false)
	if err != nil {
		_, _ = f.protocol.Delete(ctx, beside, false) // at worst an empty, hidden folder stays
	}
	return f.failed("mkdir", name, err)
}

// Remove implements storage.FileSystem.
func (f *FileSystem) Remove(ctx context.Context, name string) error {
	return f.failed("delete", name, f.remove(ctx, name, false))
}

// RemoveAll implements storage.FileSystem.
func (f *FileSystem) RemoveAll(ctx context.Context, name string) error {
	return f.failed("delete", name, storage.IgnoreMissing(f.remove(ctx, name, true)))
}

func (f *FileSystem) remove(ctx context.Context, name string, recursive bool) error {
	deleted, err := f.protocol.Delete(ctx, name, recursive)
	if err == nil && !deleted {
		if _, err = f.protocol.Stat(ctx, name); err == nil {
			return errors.New("the NameNode declined to delete it")
		}
	}
	return missingIfBelowFile(err)
}

// Rename implements storage.FileSystem.
func (f *FileSystem) Rename(ctx context.Context, from, to string) error {
	return f.failed("move", from+" to "+to, f.protocol.Rename(ctx, from, to, false))
}

// Create implements storage.FileSystem. The writer stops working when ctx ends.
func (f *FileSystem) Create(ctx context.Context, name string) (storage.Writer, error) {
	file, err := f.protocol.Create(ctx, name, 0o666, f.umask)
	if err != nil {
		return nil, f.failed("create", name, err)
	}
	return tree.Writer{URI: f.root + name, To: file}, nil
}

// Touch implements storage.FileSystem.
func (f *FileSystem) Touch(ctx context.Context, name string) error {
	file, err := f.Create(ctx, name)
	if errors.Is(err, fs.ErrExist) {
		return f.SetTime(ctx, name, time.Now())
	} else if err != nil {
		return err
	}
	return file.Close()
}

// SetTime implements storage.FileSystem.
func (f *FileSystem) SetTime(ctx context.Context, name string, modified time.Time) error {
	return f.failed("set the time of", name, f.protocol.SetTime(ctx, name, modified))
}

// Chmod implements storage.FileSystem.
func (f *FileSystem) Chmod(ctx context.Context, name string, mode fs.FileMode) error {
	return f.failed("chmod", name, f.protocol.SetPermission(ctx, name, mode))
}

// Chgrp implements storage.FileSystem.
func (f *FileSystem) Chgrp(ctx context.Context, name, group string) error {
	return f.failed("chgrp", name, f.protocol.SetGroup(ctx, name, group))
}

// SetReplication implements storage.FileSystem.
func (f *FileSystem) SetReplication(ctx context.Context, name string, copies int) error {
	if copies > math.MaxInt16 { // the NameNode would drop the high bits
		return f.failed("setrep", name, fmt.Errorf("%d is more copies than HDFS can keep", copies))
	}
	return f.failed("setrep", name, f.protocol.SetReplication(ctx, name, copies))
}

// BlockSize implements storage.FileSystem.
func (f *FileSystem) BlockSize(ctx context.Context, name string) (int64, error) {
	info, err := source{f.protocol}.Stat(ctx, name)
	if err != nil {
		return 0, f.failed("stat", name, err)
	}
	return info.BlockSize, nil
}

// Version implements storage.FileSystem. Replacing a file gives it a new inode, and appending or truncating a new time.
func (f *FileSystem) Version(info fs.FileInfo) string {
	known, ok := info.(*tree.Info)
	if !ok || !info.Mode().IsRegular() {
		return ""
	}
	return fmt.Sprint(known.ID, " ", known.Length, known.Modified.UnixMilli())
}
