// Package archive unpacks the archives that steps ship.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Limits on what one archive may unpack to.
const (
	MaxEntries = 1_000_000
	MaxSize    = 64 << 30
)

func hasSuffix(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(strings.ToLower(name), suffix) {
			return true
		}
	}
	return false
}

// Known reports whether YARN would unpack a file of this name.
func Known(name string) bool { return hasSuffix(name, ".zip", ".jar", ".tar", ".tar.gz", ".tgz") }

// Unpack makes the folder target from a file that is in the format that name suggests.
// Nothing is written outside the folder, whatever names and links the archive holds.
func Unpack(ctx context.Context, file, name, target string) (err error) {
	if err := os.Mkdir(target, 0o700); err != nil {
		return err
	}
	u := unpacker{ctx: ctx}
	if u.root, err = os.OpenRoot(target); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, u.root.Close()) }()
	if hasSuffix(name, ".zip", ".jar") {
		return u.unzip(file)
	}
	return u.untar(file, !hasSuffix(name, ".tar"))
}

type unpacker struct {
	ctx     context.Context
	root    *os.Root
	entries int
	size    int64
}

func (u *unpacker) unzip(file string) error {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	for _, entry := range archive.File {
		content, err := entry.Open()
		if err != nil {
			return err
		}
		// Some Windows tools write backslashes, though the format forbids them.
		name, mode := strings.ReplaceAll(entry.Name, `\`, "/"), entry.Mode()
		if strings.HasSuffix(name, "/") {
			mode = fs.ModeDir
		}
		var link []byte
		if mode&fs.ModeSymlink != 0 {
			link, err = io.ReadAll(io.LimitReader(content, 4096))
		}
		if err = errors.Join(err, u.add(name, mode, string(link), int64(min(entry.UncompressedSize64, MaxSize+1)), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) untar(file string, compressed bool) error {
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	var stream io.Reader = bufio.NewReader(archive)
	if compressed {
		if stream, err = gzip.NewReader(stream); err != nil {
			return err
		}
	}
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, io.LimitReader(stream, 1<<20)) // gzip's checksum comes last
			return err
		}
		if err == nil && header.Typeflag != tar.TypeXGlobalHeader {
			err = u.add(header.Name, header.FileInfo().Mode(), header.Linkname, header.Size, entries)
		}
		if err != nil {
			return err
		}
	}
}

// add makes one entry. A link whose mode is that of a plain file is a hard link.
func (u *unpacker) add(name string, mode fs.FileMode, link string, size int64, content io.Reader) error {
	u.entries, u.size = u.entries+1, u.size+min(size, MaxSize+1)
	if u.entries > MaxEntries || u.size > MaxSize {
		return fmt.Errorf("the archive unpacks past the limit of %d files or %d GiB", MaxEntries, MaxSize>>30)
	}
	name = path.Clean(strings.TrimLeft(name, "/"))
	if err := errors.Join(u.ctx.Err(), u.root.MkdirAll(path.Dir(name), 0o700)); err != nil {
		return fmt.Errorf("unpack %s: %w", name, err)
	}
	switch {
	case mode.IsDir():
		return u.root.MkdirAll(name, 0o700)
	case mode&fs.ModeSymlink != 0:
		return u.root.Symlink(link, name)
	case link != "":
		return u.root.Link(link, name)
	case !mode.IsRegular():
		return nil
	}
	out, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	defer context.AfterFunc(u.ctx, func() { _ = out.Close() })()
	_, err = io.Copy(out, content) // both readers refuse more than the size that was declared
	return errors.Join(err, out.Close())
}
