package sharelib

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Use says how an action type uses the share libraries.
type Use struct {
	Location
	// Default is the library of an action that names none.
	Default string
	// Engine lists how the names of the client program's own jars begin. A library with one of those is a
	// second copy of the program, most likely in another version, so its code stays off the class path.
	Engine []string
	// Oozie adds the library of that name, whose classes a user's Java may call.
	Oozie bool
}

// Names returns the libraries that the action, else its job, names.
func Names(call *action.Call) []string {
	for _, conf := range []props.Map{call.Conf, call.Job} {
		for _, property := range []string{"oozie.launcher.sharelib", "oozie.action.sharelib.for." + call.Body.Name, "oozie.action.sharelib.for." + call.Type} {
			if names := props.List(conf.Get(property)); len(names) > 0 {
				return names
			}
		}
	}
	return nil
}

func enabled(call *action.Call) bool {
	const property = "oozie.use.system.libpath"
	return strings.EqualFold(strings.TrimSpace(cmp.Or(call.Conf.Get("oozie.launcher."+property), call.Conf.Get(property), call.Job.Get(property))), "true")
}

// Choose returns an action's files in class path order, and what its log should say about them.
func (u Use) Choose(ctx context.Context, call *action.Call) (files []storage.Path, notes []string, err error) {
	var named, implied []string
	if enabled(call) {
		if named = Names(call); named == nil {
			implied = props.List(u.Default)
		}
	}
	if u.Oozie {
		implied = append(implied, "oozie")
	}
	if len(named)+len(implied) == 0 {
		return nil, nil, nil
	}
	tree, err := u.Open(ctx, call.Paths.Resolver)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Concat(named, implied) {
		if !slices.Contains(tree.Names, name) {
			if slices.Contains(named, name) && (u.Location != "" || u.Engine == nil) {
				notes = append(notes, fmt.Sprintf("warning: there is no share library %q; see sharelib in howdah.yaml", name))
			}
			continue
		}
		library, err := tree.Files(ctx, name)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(library, u.isEngine) {
			library = slices.DeleteFunc(library, isCode)
			notes = append(notes, fmt.Sprintf("the jars of the share library %q are left out, since the client program brings its own", name))
		}
		files = append(files, library...)
	}
	files, err = exclude(call, tree, files)
	return files, notes, err
}

func (u Use) isEngine(file storage.Path) bool {
	return isCode(file) && slices.ContainsFunc(u.Engine, func(prefix string) bool { return strings.HasPrefix(file.Base(), prefix) })
}

func isCode(file storage.Path) bool {
	return strings.HasSuffix(file.Name, ".jar") || strings.HasSuffix(file.Name, ".zip")
}

// exclude drops the files whose whole path inside the tree matches the action's pattern.
func exclude(call *action.Call, tree Tree, files []storage.Path) (kept []storage.Path, err error) {
	property := "oozie.action.sharelib.for." + call.Type + ".exclude"
	pattern := cmp.Or(call.Conf.Get(property), call.Job.Get(property))
	if pattern == "" {
		return files, nil
	}
	matches, err := el.Matcher(pattern)
	for i := 0; err == nil && i < len(files); i++ {
		var excluded bool
		if excluded, err = matches(strings.TrimLeft(strings.TrimPrefix(files[i].Name, tree.Root.Name), "/")); !excluded {
			kept = append(kept, files[i])
		}
	}
	if err != nil {
		return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "%s: %v", property, err)
	}
	return kept, nil
}
