package fs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
)

type remove struct {
	path  storage.Path
	guard storage.Resolver
	code  string
	// trash is true for skip-trash="false".
	trash bool
}

func (r remove) String() string {
	if r.trash {
		return "trash " + r.path.OnDisk()
	}
	return "delete " + r.path.OnDisk()
}

func (remove) Repeatable() bool { return true }

func (r remove) Do(ctx context.Context, _ bool) error {
	matches, err := glob(ctx, r.path, r.code)
	if err != nil {
		return err
	}
	for _, match := range matches {
		if err := guard(r.guard, match, "delete", r.code); err != nil {
			return err
		}
	}
	for _, match := range matches {
		if err = ctx.Err(); err == nil && r.trash {
			err = moveToTrash(ctx, match)
		} else if err == nil {
			err = match.FS.RemoveAll(ctx, match.Name)
		}
		if err != nil {
			return failed(r.code, err)
		}
	}
	return nil
}

// moveToTrash keeps the path under .Trash/Current, as Hadoop does: in the mount, or in the user's home.
func moveToTrash(ctx context.Context, item storage.Path) error {
	top := "/"
	if item.Root() == "" {
		var err error
		if top, err = os.UserHomeDir(); err != nil {
			return err
		}
	}
	kept := path.Join(top, ".Trash/Current", item.Name)
	if err := item.FS.MkdirAll(ctx, path.Dir(kept)); err != nil {
		return err
	}
	err := item.FS.Rename(ctx, item.Name, kept)
	if errors.Is(err, fs.ErrExist) {
		err = item.FS.Rename(ctx, item.Name, kept+strconv.FormatInt(time.Now().UnixMilli(), 10))
	}
	return err
}
