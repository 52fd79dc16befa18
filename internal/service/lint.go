package service

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// lintActions warns of action types that Howdah does not know, and of files that actions need and that are not there.
func lintActions(ctx context.Context, definition *model.Workflow, inputs *workflow.Inputs, resolver storage.Resolver, dir storage.Path) diag.List {
	var problems diag.List
	preview := workflow.NewPreview(definition, inputs, nil)
	for _, node := range definition.Nodes {
		if node.Action == nil || node.Action.Body == nil {
			continue
		}
		body := node.Action.Body
		if !node.Action.Known {
			problems.Warnf(body.Pos, "W0005", "action %q is of type %s, which Howdah does not know; a run will be refused", node.Name, body.Name)
			continue
		}
		for _, element := range body.Children {
			if !slices.Contains([]string{"file", "archive", "job-xml", "script", "app-path"}, element.Name) {
				continue
			}
			for _, item := range props.List(preview.Known(element.Text)) {
				location, _, _ := strings.Cut(item, "#")
				if missing, file := isMissing(ctx, resolver, dir, location); missing {
					problems.Warnf(element.Pos, "W0006", "action %q: the <%s> %s is not there%s", node.Name, element.Name, location, suggestFile(ctx, file))
				}
			}
		}
	}
	return problems
}

// isMissing is false for a path that cannot be looked up from here, such as one on the cluster.
func isMissing(ctx context.Context, resolver storage.Resolver, dir storage.Path, location string) (bool, storage.Path) {
	file, err := resolver.ResolveFrom(dir, location)
	if strings.HasPrefix(location, "/") {
		if file, err = storage.LocalPath(location), nil; !dir.Contains(file) {
			return false, file
		}
	}
	if err == nil {
		_, err = file.Stat(ctx)
	}
	return errors.Is(err, fs.ErrNotExist), file
}

func suggestFile(ctx context.Context, missing storage.Path) string {
	entries, _ := missing.Dir().List(ctx) // a missing folder has nothing to suggest
	return diag.DidYouMean(missing.Base(), func(yield func(string) bool) {
		for _, entry := range entries {
			if !yield(entry.Name()) {
				return
			}
		}
	})
}
