package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/storage"
)

// filesAtOnce hides the round trips that each small file costs.
const filesAtOnce = 16

// upload copies a folder's content. As in Oozie, it replaces files of the same name and leaves others.
func upload(ctx context.Context, dir string, destination storage.Path) error {
	_, err := destination.Stat(ctx)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	clone := os.DirFS(dir)
	walkErr := fs.WalkDir(clone, ".", func(name string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		target := destination.Join(name)
		if !isNew && name != "." {
			if err := makeWay(ctx, target, entry.IsDir()); err != nil {
				return err
			}
		}
		if entry.IsDir() {
			return target.FS.MkdirAll(ctx, target.Name)
		}
		group.Go(func() error { return copyFile(ctx, clone, name, target) })
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return walkErr
}

// makeWay removes a file or link where something is to go, so that nothing is written through a link.
func makeWay(ctx context.Context, target storage.Path, forFolder bool) error {
	info, err := target.FS.Lstat(ctx, target.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return target.FS.Remove(ctx, target.Name)
	case !forFolder:
		return fmt.Errorf("%s is a folder, and a file in the repository; delete the destination in <prepare>", target)
	}
	return nil
}

func copyFile(ctx context.Context, clone fs.FS, name string, target storage.Path) error {
	from, err := clone.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := target.FS.Create(ctx, target.Name)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err != nil || info.Mode()&0o100 == 0 {
		return err
	}
	return makeExecutable(ctx, target)
}

// makeExecutable lets whoever can read a file run it, so the file system's umask holds.
func makeExecutable(ctx context.Context, file storage.Path) error {
	info, err := file.Stat(ctx)
	if err == nil {
		err = file.FS.Chmod(ctx, file.Name, info.Mode().Perm()|info.Mode()&0o444>>2)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
