package service

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Checked is the verdict on one definition.
type Checked struct {
	Path, Kind string
	Problems   diag.List
}

// Validate checks files, and every definition in trees. What depends on properties is
// checked only if the job has some.
func (s Service) Validate(ctx context.Context, job Job, paths []string) ([]Checked, error) {
	given, err := job.Properties(ctx)
	if err != nil {
		return nil, err
	}
	v := validator{resolver: s.resolver(job, given), configured: job.ConfigFile != "" || len(job.Defines) > 0, given: WithUser(given)}
	var all []Checked
	for _, path := range paths {
		found := v.checkPath(ctx, path)
		if len(found) == 0 {
			found = append(found, unusable(path, diag.Errorf(diag.Pos{File: path}, "E0504", "there is no workflow, coordinator or bundle in this folder")))
		}
		all = append(all, found...)
	}
	return all, ctx.Err()
}

type validator struct {
	resolver   storage.Resolver
	given      props.Map
	configured bool
}

func unusable(path string, problems diag.List) Checked {
	return Checked{Path: path, Kind: "workflow", Problems: problems}
}

func (v validator) checkPath(ctx context.Context, path string) []Checked {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []Checked{*v.checkFile(ctx, path, true)}
	}
	var found []Checked
	var names []string
	// The trailing slash follows a link that is the root.
	_ = filepath.WalkDir(path+"/", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			found = append(found, unusable(name, app.Unreadable(storage.LocalPath(name), err)))
		case entry.IsDir() && name != path+"/" && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case strings.EqualFold(filepath.Ext(name), ".xml") && (entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink):
			names = append(names, name)
		}
		return ctx.Err()
	})
	results := make([]*Checked, len(names))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		workers.Go(func() error {
			results[i] = v.checkFile(ctx, name, slices.Contains([]string{app.DefinitionFile, "coordinator.xml", "bundle.xml"}, filepath.Base(name)))
			return nil
		})
	}
	_ = workers.Wait() // none returns an error
	for _, result := range results {
		if result != nil {
			found = append(found, *result)
		}
	}
	return found
}

// checkFile returns nil for a file that is no definition, unless it was expected to be one.
func (v validator) checkFile(ctx context.Context, name string, expected bool) *Checked {
	checked := &Checked{Path: name, Kind: "workflow"}
	file, err := typedPath(v.resolver, name)
	if err != nil {
		checked.Problems = diag.Errorf(diag.Pos{File: name}, "E0904", "%v", err)
		return checked
	}
	file, data, problems := app.Workflow.ReadDefinition(ctx, file)
	var root *xmltree.Node
	if problems == nil {
		root, problems = xmltree.Parse(name, data)
	}
	kind := kindOf(root)
	switch checked.Kind, checked.Problems = kind.Name, problems; {
	case !expected && !looksLikeDefinition(root, data):
		return nil
	case problems != nil:
	case kind == app.Workflow:
		checked.Problems = v.checkWorkflow(ctx, file, root)
	case !v.configured:
		checked.Problems = app.CheckOffline(root, kind)
	default:
		checked.Problems = v.checkScheduled(ctx, file, kind)
	}
	return checked
}

func kindOf(root *xmltree.Node) app.Kind {
	switch {
	case root != nil && root.Name == oozie.CoordinatorRoot:
		return app.Coordinator
	case root != nil && root.Name == oozie.BundleRoot:
		return app.Bundle
	}
	return app.Workflow
}

// looksLikeDefinition also knows a workflow whose root is misspelt, and a file that breaks before its root.
func looksLikeDefinition(root *xmltree.Node, data []byte) bool {
	roots := []string{oozie.WorkflowRoot, oozie.CoordinatorRoot, oozie.BundleRoot}
	if root == nil {
		return slices.ContainsFunc(roots, func(name string) bool { return bytes.Contains(data, []byte("<"+name)) })
	}
	return slices.Contains(roots, root.Name) || strings.HasPrefix(root.Space, "uri:oozie:workflow:") && root.Child("start") != nil
}

// checkScheduled checks a bundle's coordinators too, where they can be reached from here.
func (v validator) checkScheduled(ctx context.Context, file storage.Path, kind app.Kind) diag.List {
	given := props.Merge(v.given, props.Map{kind.PathProperty: file.Dir().String()})
	if kind == app.Coordinator {
		_, problems := app.OpenCoordinator(ctx, v.resolver, file, given)
		return problems
	}
	version, definition, problems := app.OpenBundle(ctx, v.resolver, file, given)
	if problems.Err() != nil {
		return problems
	}
	for _, member := range definition.Members {
		if _, found := app.OpenMember(ctx, v.resolver, "", version, member); len(found) == 0 || found[0].Code != "E0904" {
			problems = append(problems, found...)
		}
	}
	return problems
}

func (v validator) checkWorkflow(ctx context.Context, file storage.Path, root *xmltree.Node) diag.List {
	given := props.Merge(v.given, props.Map{app.PathProperty: file.Dir().String()})
	defaults, inDefaults := app.Workflow.ReadDefaults(ctx, v.resolver, file.Dir(), given)
	definition, problems := oozie.BuildWorkflow(root, app.ChecksForks(props.Merge(defaults, given)))
	if problems = append(problems, inDefaults...); definition == nil {
		return problems
	}
	var conf props.Map
	if v.configured {
		var inConf diag.List
		conf, inConf = app.Configure(definition.Parameters, given, defaults)
		problems = append(problems, inConf...)
	}
	problems = append(problems, workflow.Lint(definition, conf)...)
	inputs := &workflow.Inputs{AppPath: file.Dir().String(), Conf: conf}
	return append(problems, lintActions(ctx, definition, inputs, v.resolver, file.Dir())...)
}
