package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/fs"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

var errCrash = errors.New("crash")

// crashing stops the work just before or after an operation.
type crashing struct {
	action.Operation
	after bool
}

func (c crashing) Do(ctx context.Context, again bool) error {
	if c.after {
		return errors.Join(errCrash, c.Operation.Do(ctx, again))
	}
	return errCrash
}

func TestSwappingATableInSurvivesACrashAtAnyPoint(t *testing.T) {
	for point := range 6 {
		dir := t.TempDir()
		at := func(attr, name string) *model.Field {
			return &model.Field{Name: attr, Marked: filepath.Join(dir, name)}
		}
		call := &action.Call{Paths: action.Paths{App: storage.LocalPath("/app")}, Task: &model.Task{Body: &model.Field{Children: []*model.Field{
			{Name: "delete", Attrs: []*model.Field{at("path", "table")}},
			{Name: "move", Attrs: []*model.Field{at("source", "new"), at("target", "table")}},
			{Name: "touchz", Attrs: []*model.Field{at("path", "table/_SUCCESS")}},
		}}}}
		plan, err := fs.Type().Plan(t.Context(), call)
		if err = errors.Join(err, os.MkdirAll(dir+"/table/old", 0o700), os.MkdirAll(dir+"/new/data", 0o700)); err != nil {
			t.Fatal(err)
		}
		sound := plan.Operations[point/2]
		plan.Operations[point/2] = crashing{sound, point%2 == 1}
		if err := operate(t.Context(), plan, dir+"/checkpoint"); !errors.Is(err, errCrash) {
			t.Fatal(err)
		}
		plan.Operations[point/2] = sound
		err = operate(t.Context(), plan, dir+"/checkpoint")
		if entries, _ := os.ReadDir(dir + "/table"); err != nil || len(entries) != 2 || entries[1].Name() != "data" {
			t.Errorf("crash at %d: got %v, leaving %v", point, err, entries)
		}
	}
}
