// Package tree holds what the remote file systems share: their view as an fs.FS, and the shape of their errors.
package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Source is the reading side of a remote file system. Names begin with "/".
type Source interface {
	Stat(ctx context.Context, name string) (*Info, error)
	// List returns a folder's entries in any order.
	List(ctx context.Context, name string) ([]*Info, error)
	// Read checks the caller's permission, and returns a file's content from an offset. It gives up when ctx ends.
	Read(ctx context.Context, name string, info *Info, offset int64) (io.ReadCloser, error)
}

// Info describes a remote file or folder.
type Info struct {
	Base      string
	Length    int64
	Bits      fs.FileMode
	Modified  time.Time
	BlockSize int64
	Owner     string
	Group     string
	Copies    int
	// ID is the number of an HDFS inode, or the entity tag of an S3 object.
	ID string
	// Striped is true for an erasure-coded file, and Encrypted for one in an encryption zone.
	Striped, Encrypted bool
}

// Name implements fs.FileInfo.
func (i *Info) Name() string { return i.Base }

// Size implements fs.FileInfo.
func (i *Info) Size() int64 { return i.Length }

// Mode implements fs.FileInfo.
func (i *Info) Mode() fs.FileMode { return i.Bits }

// ModTime implements fs.FileInfo.
func (i *Info) ModTime() time.Time { return i.Modified }

// IsDir implements fs.FileInfo.
func (i *Info) IsDir() bool { return i.Bits.IsDir() }

// Sys implements fs.FileInfo.
func (i *Info) Sys() any { return nil }

// View is a Source as an fs.FS. Root is its URI, for errors.
type View struct {
	Context context.Context
	Root    string
	Source  Source
}

// Stat implements fs.StatFS.
func (v View) Stat(name string) (fs.FileInfo, error) {
	name = path.Join("/", name)
	info, err := v.Source.Stat(v.Context, name)
	if err != nil {
		return nil, Failed("stat", v.Root+name, err)
	}
	return info, nil
}

// ReadDir implements fs.ReadDirFS.
func (v View) ReadDir(name string) ([]fs.DirEntry, error) {
	name = path.Join("/", name)
	infos, err := v.Source.List(v.Context, name)
	if err != nil {
		return nil, Failed("list", v.Root+name, err)
	}
	slices.SortFunc(infos, func(a, b *Info) int { return strings.Compare(a.Base, b.Base) })
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, nil
}

// Open implements fs.FS. The file is an io.Seeker, and may be closed while it is being read.
func (v View) Open(name string) (fs.File, error) {
	f := &file{View: v, name: path.Join("/", name)}
	f.Context, f.cancel = context.WithCancel(v.Context)
	var err error
	if f.info, err = v.Source.Stat(f.Context, f.name); err == nil && !f.info.IsDir() {
		f.stream, err = v.Source.Read(f.Context, f.name, f.info, 0)
	}
	if err != nil {
		f.cancel()
		return nil, Failed("open", v.Root+f.name, err)
	}
	return f, nil
}

type file struct {
	View
	cancel context.CancelFunc
	name   string
	info   *Info

	mu     sync.Mutex
	stream io.ReadCloser // nil after a seek or an error
	offset int64
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *file) Read(buffer []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	count, err := f.read(buffer)
	f.offset += int64(count)
	if err == nil || err == io.EOF { //nolint:errorlint // a wrapped one is a connection that broke
		return count, err
	}
	f.dropStream()
	return count, Failed("read", f.Root+f.name, err)
}

func (f *file) read(buffer []byte) (int, error) {
	switch {
	case f.Context.Err() != nil:
		return 0, f.Context.Err()
	case f.info.IsDir():
		return 0, ErrFolder
	case f.stream == nil && f.offset >= f.info.Length:
		return 0, io.EOF
	case f.stream == nil:
		stream, err := f.Source.Read(f.Context, f.name, f.info, f.offset)
		if err != nil {
			return 0, err
		}
		f.stream = stream
	}
	return f.stream.Read(buffer)
}

func (f *file) Seek(offset int64, whence int) (int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch whence {
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += f.info.Length
	}
	if offset < 0 {
		return f.offset, Failed("seek", f.Root+f.name, errors.New("the offset is before the start"))
	}
	if offset != f.offset {
		f.dropStream()
	}
	f.offset = offset
	return offset, nil
}

func (f *file) Close() error {
	f.cancel() // so that a read in hand lets go of the lock
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dropStream()
	return nil
}

func (f *file) dropStream() {
	if f.stream != nil {
		_ = f.stream.Close() // it was only read
		f.stream = nil
	}
}
