package dfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// trashTries bounds the tries at one name. Each one that fails has met a checkpoint of the trash, or a name that is taken.
const trashTries = 10

// MoveToTrash implements storage.Trash.
func (f *FileSystem) MoveToTrash(ctx context.Context, name, interval string) error {
	return f.failed("move to the trash", name, f.moveToTrash(ctx, name, interval))
}

func (f *FileSystem) moveToTrash(ctx context.Context, name, interval string) error {
	interval = cmp.Or(strings.TrimSpace(interval), strings.TrimSpace(f.trashInterval), "0")
	if minutes, err := strconv.ParseFloat(interval, 64); err != nil || minutes <= 0 {
		return fmt.Errorf("%w, since %s is %s", storage.ErrNoTrash, storage.TrashInterval, interval)
	}
	trash, err := f.protocol.TrashRoot(ctx, name)
	switch {
	case err != nil:
		return err
	case strings.HasPrefix(name+"/", trash+"/"):
		return errors.New("it is in the trash already")
	case strings.HasPrefix(trash, name+"/"):
		return errors.New("it holds the trash")
	}
	folder, base := path.Join(trash, "Current", path.Dir(name)), path.Base(name)
	for try := range int64(trashTries) {
		suffix := strconv.FormatInt(time.Now().UnixMilli()+try, 10)
		err = f.protocol.Mkdirs(ctx, folder, 0o700, f.umask)
		if errors.Is(err, fs.ErrExist) || errors.Is(err, tree.ErrBelowFile) {
			if folder, err = f.aroundFile(ctx, folder, suffix); err != nil {
				return err
			}
			continue
		} else if err != nil {
			return err
		}
		if err = f.protocol.Rename(ctx, name, path.Join(folder, base), true); errors.Is(err, fs.ErrExist) {
			base = path.Base(name) + suffix
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return cmp.Or(err, tree.ErrBelowFile)
}

// aroundFile returns folder with a suffix on the part that a file, trashed earlier, has taken.
func (f *FileSystem) aroundFile(ctx context.Context, folder, suffix string) (string, error) {
	for taken := folder; ; taken = path.Dir(taken) {
		info, err := source{f.protocol}.Stat(ctx, taken)
		switch {
		case err == nil && !info.IsDir():
			return taken + suffix + folder[len(taken):], nil
		case taken == "/" || !errors.Is(err, fs.ErrNotExist):
			return folder, err
		}
	}
}
