package fs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

type move struct {
	source, target storage.Path
	guard          storage.Resolver
	// unbegun is true while every try has failed before it saw the source, which therefore cannot have been moved.
	unbegun *bool
}

func (r reader) readMove(field *model.Field) (action.Operation, error) {
	source, err := r.removable(field.Attr("source"), "move", "FS008")
	if err != nil {
		return nil, err
	}
	// A target with no scheme is in the source's file system.
	call := *r.call
	call.Paths.Default = cmp.Or(source.Root(), "file:///")
	target, err := reader{call: &call}.path(field.Attr("target"))
	if err != nil {
		return nil, err
	}
	if source.FS != target.FS {
		return nil, faultf("FS007", "move %s to %s: they are in different file systems", source, target)
	}
	return move{source: source, target: target, guard: call.Paths.Resolver, unbegun: new(bool)}, nil
}

func (m move) String() string { return "move " + m.source.OnDisk() + " to " + m.target.OnDisk() }
func (move) Repeatable() bool { return false }

func (m move) Do(ctx context.Context, again bool) error {
	again = again && !*m.unbegun
	sources, err := glob(ctx, m.source, "FS008")
	if *m.unbegun = err != nil && !again; err != nil || len(sources) == 0 && again {
		return err
	}
	if len(sources) == 0 {
		return m.missingSource()
	}
	intoFolder, err := m.goesIntoTarget(ctx, sources[0])
	switch {
	case err != nil:
		return failed("FS008", err)
	case len(sources) > 1 && !intoFolder:
		return faultf("FS012", "move %s to %s: it matches %d paths, but the target is not a folder", m.source, m.target, len(sources))
	}
	if err := storage.CheckInMount(m.target); err != nil {
		return faultf("FS008", "refusing to move to %s: %v", m.target, err)
	}
	for _, source := range sources {
		if err := guard(m.guard, source, "move", "FS008"); err != nil {
			return err
		}
	}
	for _, source := range sources {
		target := m.target
		if intoFolder {
			target = target.Join(source.Base())
		}
		if source == target {
			continue
		}
		if err := source.FS.Rename(ctx, source.Name, target.Name); err != nil {
			return failed("FS008", err)
		}
	}
	return nil
}

// goesIntoTarget reports whether the target is a folder, other than one that this very move began to make.
func (m move) goesIntoTarget(ctx context.Context, source storage.Path) (bool, error) {
	info, err := m.target.Stat(ctx)
	if err != nil || !info.IsDir() {
		return false, storage.IgnoreMissing(err)
	}
	if mover, ok := source.FS.(storage.SlowMover); ok {
		half, err := mover.HalfMoved(ctx, source.Name, m.target.Name)
		return !half, err
	}
	return true, nil
}

func (m move) missingSource() error {
	return faultf("FS006", "move %s: it does not exist", m.source)
}

// checkSources fails a move whose source is missing before any delete ahead of it is done.
// "Delete the table, move the new one in" would otherwise lose the table when there is no new one.
func checkSources(ctx context.Context, operations []action.Operation) error {
	var made, movedTo []storage.Path
	deletes := false
	for _, operation := range operations {
		switch operation := operation.(type) {
		case remove:
			deletes = true
		case mkdir:
			made = append(made, operation.path)
		case touchz:
			made = append(made, operation.path)
		case move:
			if deletes && !operation.sourceMayComeFrom(made, movedTo) {
				sources, err := operation.source.Glob(ctx)
				if errors.Is(err, storage.ErrUnavailable) { // the delete might get through where this did not
					return failed("FS008", err)
				} else if err == nil && len(sources) == 0 {
					return operation.missingSource()
				}
			}
			movedTo = append(movedTo, operation.target)
		}
	}
	return nil
}

func (m move) sourceMayComeFrom(made, movedTo []storage.Path) bool {
	source := m.source.Fixed()
	return slices.ContainsFunc(made, source.Contains) ||
		slices.ContainsFunc(movedTo, func(target storage.Path) bool { return source.Contains(target) || target.Contains(source) })
}
