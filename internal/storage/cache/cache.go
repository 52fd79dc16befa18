// Package cache keeps local copies of the files that steps ship, so that each version is fetched once.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Cache is a folder of files named for their source and version. Several processes may share it.
// A file's modification time is its last use.
type Cache struct {
	Dir      string
	fetching singleflight.Group
}

// Copy puts a copy of a file at target. The copy is the caller's own: changing it alters nothing else.
func (c *Cache) Copy(ctx context.Context, source storage.Path, target string, mode fs.FileMode) error {
	from, err := c.Fetch(ctx, source)
	if err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = from.CopyTo(ctx, out, math.MaxInt64)
	return errors.Join(err, out.Close())
}

// Fetch returns the cached copy of a file, which must not be changed, or the file itself if it has no version.
func (c *Cache) Fetch(ctx context.Context, source storage.Path) (storage.Path, error) {
	version, err := versionOf(ctx, source)
	if err != nil || version == "" {
		return source, err
	}
	// Opening the source checks the caller's permission, which a hit must not get round.
	file, err := source.Open(ctx)
	if err != nil {
		return source, err
	}
	_ = file.Close()
	sum := sha256.Sum256([]byte(source.OnDisk() + "\x00" + version))
	entry := filepath.Join(c.Dir, hex.EncodeToString(sum[:]))
	if os.Chtimes(entry, time.Now(), time.Now()) == nil {
		return storage.LocalPath(entry), nil
	}
	// Others may be waiting for this fetch, so it outlives a caller that is killed.
	shared := context.WithoutCancel(ctx)
	select {
	case result := <-c.fetching.DoChan(entry, func() (any, error) { return nil, c.fill(shared, source, version, entry) }):
		// A caller may open what it gets as a local file, so a remote one has to be fetched again.
		if _, local := source.FS.(storage.Local); local && errors.Is(result.Err, errChanged) {
			return source, nil
		}
		return storage.LocalPath(entry), result.Err
	case <-ctx.Done():
		return source, ctx.Err()
	}
}

var errChanged = fmt.Errorf("the file changed while it was fetched, so %w", storage.ErrUnavailable)

func (c *Cache) fill(ctx context.Context, source storage.Path, version, entry string) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(c.Dir, "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }() // gone already, unless the fetch failed
	_, err = source.CopyTo(ctx, partial, math.MaxInt64)
	if err = errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if after, err := versionOf(ctx, source); err != nil || after != version {
		return errChanged
	}
	return os.Rename(partial.Name(), entry)
}

func versionOf(ctx context.Context, source storage.Path) (string, error) {
	info, err := source.Stat(ctx)
	if err != nil {
		return "", err
	}
	return source.FS.Version(info), nil
}
