// Package app reads an application: a definition, and the defaults that lie beside it.
package app

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// PathProperty is the job property that names a workflow's application.
const PathProperty = "oozie.wf.application.path"

// DefinitionFile is a workflow's name in an application's folder.
const DefinitionFile = "workflow.xml"

// Kind is a kind of application.
type Kind struct {
	// Name is also that of the definition in an application's folder, less .xml.
	Name, PathProperty, defaultsFile string
}

// The kinds of application.
var (
	Workflow    = Kind{"workflow", PathProperty, "config-default.xml"}
	Coordinator = Kind{"coordinator", "oozie.coord.application.path", "coord-config-default.xml"}
	Bundle      = Kind{"bundle", "oozie.bundle.application.path", "bundle-config-default.xml"}
)

// Named returns the kinds whose paths a job's properties give, outermost first.
func Named(given props.Map) []Kind {
	return slices.DeleteFunc([]Kind{Bundle, Coordinator, Workflow}, func(kind Kind) bool { return given.Get(kind.PathProperty) == "" })
}

// App is an application with the properties of one job.
type App struct {
	Definition *model.Workflow
	Inputs     *workflow.Inputs
}

// Open reads the application at a folder or a definition file, for a job with the given properties.
func Open(ctx context.Context, resolver storage.Resolver, at storage.Path, given props.Map) (App, diag.List) {
	file, data, problems := Workflow.ReadDefinition(ctx, at)
	if problems != nil {
		return App{}, problems
	}
	return OpenDefinition(ctx, resolver, file, data, given)
}

// OpenDefinition is Open for a definition that is already at hand, and need not be in its file.
func OpenDefinition(ctx context.Context, resolver storage.Resolver, file storage.Path, data []byte, given props.Map) (App, diag.List) {
	defaults, problems := Workflow.ReadDefaults(ctx, resolver, file.Dir(), given)
	definition, found := oozie.ReadWorkflow(file.OnDisk(), data, ChecksForks(props.Merge(defaults, given)))
	if problems = append(problems, found...); definition == nil {
		return App{}, problems
	}
	conf, found := Configure(definition.Parameters, given, defaults)
	return App{definition, &workflow.Inputs{
		AppPath: conf.Get(PathProperty), File: file.String(), Definition: data,
		Given: given, Conf: conf, Defaults: defaults, Mounts: props.Map(resolver.Mounts),
	}}, append(problems, found...)
}

// ReadDefinition returns the definition that a folder holds, or that a file is.
func (k Kind) ReadDefinition(ctx context.Context, at storage.Path) (storage.Path, []byte, diag.List) {
	if info, err := at.Stat(ctx); err == nil && info.IsDir() {
		at = at.Join(k.Name + ".xml")
	}
	data, err := at.ReadAll(ctx, xmltree.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return at, nil, diag.Errorf(diag.Pos{File: at.OnDisk()}, "E0504", "there is no such %s", k.Name)
	}
	return at, data, Unreadable(at, err)
}

// Unreadable reports an error in reading a file, if there was one.
func Unreadable(file storage.Path, err error) diag.List {
	if err == nil {
		return nil
	}
	code := "E0710"
	if _, tooLarge := errors.AsType[*storage.TooLargeError](err); tooLarge {
		code = xmltree.CodeTooLarge
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return diag.Errorf(diag.Pos{File: file.OnDisk()}, code, "cannot be read: %v", err)
}

// ReadDefaults reads the files that oozie.default.configuration.path names, which is for workflows, then the folder's own.
func (k Kind) ReadDefaults(ctx context.Context, resolver storage.Resolver, dir storage.Path, given props.Map) (props.Map, diag.List) {
	const property = "oozie.default.configuration.path"
	locations := ""
	if given[property] != "" && k == Workflow {
		expanded, _ := props.Expand(given) // Configure reports an error
		locations = expanded.Get(property)
	}
	resolver.Default = dir.Root()
	defaults := props.Map{}
	var problems diag.List
	for _, location := range append(props.List(locations), k.defaultsFile) {
		file, err := resolver.ResolveFrom(dir, location)
		if err != nil {
			problems.Errorf(diag.Pos{}, "E0904", "%s: %v", property, err)
			continue
		}
		data, err := file.ReadAll(ctx, xmltree.MaxFileSize)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				problems = append(problems, Unreadable(file, err)...)
			}
			continue
		}
		layer, found := oozie.ReadConfiguration(file.OnDisk(), data)
		if problems = append(problems, found...); layer["user.name"] != "" {
			problems.Errorf(diag.Pos{File: file.OnDisk()}, "E0808", "a default may not set user.name")
		}
		defaults = props.Merge(defaults, layer)
	}
	return defaults, problems
}

// ChecksForks is false for a job that has turned the checking of forks and joins off.
func ChecksForks(conf props.Map) bool {
	return !strings.EqualFold(strings.TrimSpace(conf.Get("oozie.wf.validate.ForkJoin")), "false")
}

// Reparse returns the definition of a stored run. It was valid when the run began, so a check that has
// since become stricter does not count against it.
func Reparse(inputs *workflow.Inputs) (*model.Workflow, error) {
	definition, problems := oozie.ReadWorkflow(inputs.File, inputs.Definition, false)
	if definition == nil {
		return nil, problems
	}
	return definition, nil
}
