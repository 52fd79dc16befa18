package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"
)

// TrashInterval is Hadoop's setting for the minutes that the trash keeps a file. At 0 there is no trash.
const TrashInterval = "fs.trash.interval"

// ErrNoTrash is wrapped by the error of a file system whose trash is turned off, or which has none.
var ErrNoTrash = errors.New("there is no trash")

// Trash is a file system that can put a file aside in place of deleting it.
type Trash interface {
	// MoveToTrash leaves the file where it is if it fails. interval is the job's own TrashInterval, or "".
	MoveToTrash(ctx context.Context, name, interval string) error
}

// MoveToTrash implements Trash. It keeps the file under .Trash/Current: in the mount, or in the user's home.
func (l Local) MoveToTrash(ctx context.Context, name, _ string) error {
	top := "/"
	if l.Root == "" {
		var err error
		if top, err = os.UserHomeDir(); err != nil {
			return err
		}
	}
	kept := path.Join(top, ".Trash/Current", name)
	if err := l.MkdirAll(ctx, path.Dir(kept)); err != nil {
		return err
	}
	err := l.Rename(ctx, name, kept)
	if errors.Is(err, fs.ErrExist) {
		err = l.Rename(ctx, name, kept+strconv.FormatInt(time.Now().UnixMilli(), 10))
	}
	return err
}
