package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// Local is a folder of this machine, or with no Root the whole of it.
// Each change is synced, so that a step is never stored as done ahead of its work.
type Local struct{ Root string }

func (l Local) locate(name string) string { return filepath.Join("/", l.Root, name) }

// Reader implements FileSystem.
func (l Local) Reader(ctx context.Context) fs.FS { return localReader{ctx, l} }

// Lstat implements FileSystem.
func (l Local) Lstat(_ context.Context, name string) (fs.FileInfo, error) {
	info, err := os.Lstat(l.locate(name))
	return info, missingIfBelowFile(err)
}

// MkdirAll implements FileSystem.
func (l Local) MkdirAll(_ context.Context, name string) error { return mkdirSynced(l.locate(name)) }

func mkdirSynced(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := mkdirSynced(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil { // unlike Mkdir, it bears another step making the same folder
		return err
	}
	return SyncDir(filepath.Dir(dir))
}

// MkdirNew implements FileSystem.
func (l Local) MkdirNew(_ context.Context, name string) error {
	above := filepath.Dir(l.locate(name))
	if err := mkdirSynced(above); err != nil {
		return err
	}
	if err := os.Mkdir(l.locate(name), 0o777); err != nil {
		return err
	}
	return SyncDir(above)
}

// Remove implements FileSystem.
func (l Local) Remove(_ context.Context, name string) error {
	if err := os.Remove(l.locate(name)); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(l.locate(name)))
}

// SetTime implements FileSystem.
func (l Local) SetTime(_ context.Context, name string, modified time.Time) error {
	return os.Chtimes(l.locate(name), modified, modified)
}

// RemoveAll implements FileSystem.
func (l Local) RemoveAll(_ context.Context, name string) error {
	if err := os.RemoveAll(l.locate(name)); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(l.locate(name)))
}

// Rename implements FileSystem.
func (l Local) Rename(_ context.Context, from, to string) error {
	from, to = l.locate(from), l.locate(to)
	err := renameNoReplace(from, to)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// NFS and some FUSE file systems cannot do the check and the rename as one.
		if _, err = os.Lstat(to); err == nil {
			err = syscall.EEXIST
		} else {
			err = syscall.Rename(from, to)
		}
	}
	if err != nil {
		return &os.LinkError{Op: "move", Old: from, New: to, Err: err}
	}
	return errors.Join(SyncDir(filepath.Dir(to)), SyncDir(filepath.Dir(from)))
}

// Create implements FileSystem.
func (l Local) Create(_ context.Context, name string) (Writer, error) {
	name = l.locate(name)
	if err := mkdirSynced(filepath.Dir(name)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return localWriter{file}, nil
}

type localWriter struct{ *os.File }

func (localWriter) Flush() error { return nil }

func (w localWriter) Close() error {
	return errors.Join(w.Sync(), w.File.Close(), SyncDir(filepath.Dir(w.Name())))
}

// Touch implements FileSystem.
func (l Local) Touch(_ context.Context, name string) error {
	name = l.locate(name)
	if err := mkdirSynced(filepath.Dir(name)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Chtimes(name, time.Now(), time.Now()), SyncDir(filepath.Dir(name)))
}

// Chmod implements FileSystem.
func (l Local) Chmod(_ context.Context, name string, mode fs.FileMode) error {
	return os.Chmod(l.locate(name), mode)
}

// Chgrp implements FileSystem.
func (l Local) Chgrp(_ context.Context, name, group string) error {
	if found, err := user.LookupGroup(group); err == nil {
		group = found.Gid
	}
	id, err := strconv.Atoi(group)
	if err != nil {
		return fmt.Errorf("this machine has no group %q", group)
	}
	return os.Lchown(l.locate(name), -1, id)
}

// SetReplication implements FileSystem. A local file has one copy, as in Hadoop's local file system.
func (Local) SetReplication(context.Context, string, int) error { return nil }

// BlockSize implements FileSystem with the figure that Hadoop gives for a local file.
func (Local) BlockSize(context.Context, string) (int64, error) { return 32 << 20, nil }

// Version implements FileSystem. The change time is used because no tool can set it back.
// A file changed a moment ago has no version: it could change again within one tick of the clock.
func (Local) Version(info fs.FileInfo) string {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.Mode().IsRegular() || time.Since(changeTime(stat)) < 2*time.Second {
		return ""
	}
	return fmt.Sprint(stat.Dev, stat.Ino, info.Size(), info.ModTime().UnixNano(), changeTime(stat).UnixNano())
}

// SyncDir makes changes to a folder's entries durable, where its file system can.
func SyncDir(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return nil //nolint:nilerr // a folder that is gone, or may be written but not read, cannot be synced
	}
	if err = dir.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}

// localReader stands in for os.DirFS, which refuses names that are not UTF-8.
type localReader struct {
	ctx context.Context
	Local
}

func (r localReader) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(r.locate(name))
	return info, missingIfBelowFile(err)
}

func (r localReader) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(r.locate(name))
	return entries, missingIfBelowFile(err)
}

// Open gives up when the context ends, since opening a pipe or a hung share can block for ever.
func (r localReader) Open(name string) (fs.File, error) {
	type opened struct {
		file *os.File
		err  error
	}
	done := make(chan opened)
	go func() {
		file, err := os.Open(r.locate(name))
		select {
		case done <- opened{file, err}:
		case <-r.ctx.Done():
			_ = file.Close()
		}
	}()
	select {
	case result := <-done:
		if result.err != nil {
			return nil, missingIfBelowFile(result.err)
		}
		return result.file, nil
	case <-r.ctx.Done():
		return nil, r.ctx.Err()
	}
}

// missingIfBelowFile treats a/b, where a is a file, as simply not there.
func missingIfBelowFile(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, syscall.ENOTDIR) {
		failed.Err = syscall.ENOENT
	}
	return err
}
