package fs

import (
	"context"
	"fmt"

	"github.com/howdah-dev/howdah/internal/storage"
)

type remove struct {
	path  storage.Path
	guard storage.Resolver
	code  string
	// trash is true for skip-trash="false", which <prepare> ignores as it does in Oozie.
	trash         bool
	trashInterval string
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
		} else if err == nil {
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
		return fmt.Errorf("delete %s: its file system has no trash; take out skip-trash=\"false\" to delete it for good", item)
	}
	return trash.MoveToTrash(ctx, item.Name, r.trashInterval)
}
