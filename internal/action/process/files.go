package process

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// files lists what goes in the working folder. A file that the action names wins over a library of the same name.
func files(ctx context.Context, call *action.Call) ([]action.File, error) {
	var all []action.File
	sources := map[string]storage.Path{}
	for _, field := range call.Body.Children {
		if field.Name != "file" && field.Name != "archive" {
			continue
		}
		for _, item := range props.List(field.Text()) {
			file, err := named(ctx, call, item)
			if err != nil {
				return nil, err
			}
			file.Unpack = field.Name == "archive"
			if earlier, taken := sources[file.Name]; !taken {
				sources[file.Name], all = file.Source, append(all, file)
			} else if earlier != file.Source {
				return nil, model.Faultf(model.SeverityError, action.CodeLaunch,
					"%s and %s would both be called %q; rename one with #name", earlier, file.Source, file.Name)
			}
		}
	}
	libraries, err := libraries(ctx, call)
	return withLibraries(all, libraries), err
}

// withLibraries adds those whose names are not taken.
func withLibraries(files []action.File, libraries []storage.Path) []action.File {
	taken := map[string]bool{}
	for _, file := range files {
		taken[file.Name] = true
	}
	for _, library := range libraries {
		if name := library.Base(); !taken[name] {
			taken[name], files = true, append(files, action.File{Source: library, Name: name})
		}
	}
	return files
}

func named(ctx context.Context, call *action.Call, item string) (action.File, error) {
	location, alias, _ := strings.Cut(item, "#")
	source, err := call.Paths.Resource(ctx, location)
	if err != nil {
		return action.File{}, err
	}
	name := path.Clean(cmp.Or(alias, source.Base()))
	if !filepath.IsLocal(name) || name == "." {
		return action.File{}, model.Faultf(model.SeverityError, action.CodeLaunch, "in %s, the name after # leaves the working folder", item)
	}
	return action.File{Source: source, Name: name}, nil
}

// libraries lists the files in the application's lib folder and in each oozie.libpath, but not in folders below.
func libraries(ctx context.Context, call *action.Call) ([]storage.Path, error) {
	var found []storage.Path
	for _, location := range props.List("lib," + call.Conf.Get("oozie.launcher.oozie.libpath") + "," + call.Job.Get("oozie.libpath")) {
		dir, err := call.Paths.Resource(ctx, location)
		if err != nil {
			return nil, err
		}
		info, err := dir.Stat(ctx)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return nil, err
		case !info.IsDir():
			found = append(found, dir)
			continue
		}
		files, _, err := sharelib.Entries(ctx, dir)
		if err != nil {
			return nil, err
		}
		found = append(found, files...)
	}
	return found, nil
}
