package fs

import (
	"context"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/storage"
)

type remove struct {
	path  storage.Path
	guard storage.Resolver
	code  string
	// trash is true for skip-trash="false". Oozie's <prepare> ignores that, so there a file system need not have a trash.
	trash, preparing bool
	trashInterval    string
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
			err = r.moveToTrash(ctx, match)
		}
		if err == nil && !r.trash || r.preparing && errors.Is(err, storage.ErrNoTrash) {
			err = match.FS.RemoveAll(ctx, match.Name)
		}
		if err != nil {
			return failed(r.code, err)
		}
	}
	return nil
}

func (r remove) moveToTrash(ctx context.Context, item storage.Path) error {
	trash, ok := item.FS.(storage.Trash)
	if !ok {
		return fmt.Errorf("delete %s: %w in its file system; take out skip-trash=\"false\" to delete it for good", item, storage.ErrNoTrash)
	}
	return trash.MoveToTrash(ctx, item.Name, r.trashInterval)
}
