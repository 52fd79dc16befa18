package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/storage"
)

// operate does a plan's operations. It keeps a checkpoint on each side of one that cannot be repeated,
// so that after a crash "delete the table, move the new one in" does not delete the new one.
func operate(ctx context.Context, plan *action.Plan, checkpoint string) error {
	if len(plan.Operations) == 0 {
		return nil
	}
	next, begun, resumed := readCheckpoint(checkpoint)
	if plan.Check != nil && !resumed {
		if err := plan.Check(ctx); err != nil {
			return err
		}
	}
	for i := next; i < len(plan.Operations); i++ {
		operation := plan.Operations[i]
		err := ctx.Err()
		if err == nil && !operation.Repeatable() {
			err = writeCheckpoint(ctx, checkpoint, i, true)
		}
		if err == nil {
			err = operation.Do(ctx, begun && i == next)
		}
		if err == nil && !operation.Repeatable() {
			err = writeCheckpoint(ctx, checkpoint, i+1, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkpointFormat has a fixed width, so that writing over the last checkpoint is one small write.
const checkpointFormat = "%9d %5t\n"

func readCheckpoint(name string) (next int, begun, found bool) {
	content, _ := os.ReadFile(name)
	_, err := fmt.Sscan(string(content), &next, &begun)
	return next, begun, err == nil
}

func writeCheckpoint(ctx context.Context, name string, next int, begun bool) error {
	if err := (storage.Local{}).MkdirAll(ctx, filepath.Dir(name)); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, checkpointFormat, next, begun)
	return errors.Join(err, file.Sync(), file.Close(), storage.SyncDir(filepath.Dir(name)))
}
