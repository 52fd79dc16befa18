package service

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Properties that steer a submission or a rerun.
const (
	inlineProperty = "oozie.jobs.api.generated.xml"
	// maskedProperty names the job whose secrets the masks in a configuration stand for.
	maskedProperty    = "howdah.masked.job"
	failNodesProperty = "oozie.wf.rerun.failnodes"
	skipNodesProperty = "oozie.wf.rerun.skip.nodes"
	// FromProperty names, or numbers, the action from which a rerun starts.
	FromProperty = "howdah.rerun.from"
)

// Submit creates the outermost job that the properties name, and returns its id once it is stored.
// A coordinator or a bundle starts by itself, as in Oozie.
func (s *Server) Submit(ctx context.Context, caller Caller, given props.Map, start bool) (string, error) {
	kind, err := s.receive(ctx, caller, given)
	switch {
	case err != nil:
		return "", err
	case kind == app.Coordinator:
		return s.submitCoordinator(ctx, caller, given)
	case kind == app.Bundle:
		return s.submitBundle(ctx, caller, given)
	}
	opened, err := s.openJob(ctx, given)
	if err != nil {
		return "", err
	}
	id := s.newID()
	operation := "submit"
	if start {
		operation = "run"
	}
	return id, s.engine.Submit(ctx, id, opened.Definition, opened.Inputs, start, caller.audit(operation))
}

// SubmitProxy submits and starts the workflow that a hive, pig, sqoop or mapreduce submission stands for.
func (s *Server) SubmitProxy(ctx context.Context, caller Caller, kind string, given props.Map) (string, error) {
	definition, problems := oozie.ProxyDefinition(kind, given)
	if problems != nil {
		return "", problems
	}
	for _, named := range app.Named(given) {
		delete(given, named.PathProperty) // a definition there would win
	}
	given[inlineProperty] = definition
	return s.Submit(ctx, caller, given, true)
}

// Check does all that Submit does, short of creating the job. It returns what Oozie's dry run does.
func (s *Server) Check(ctx context.Context, caller Caller, given props.Map) (string, error) {
	kind, err := s.receive(ctx, caller, given)
	switch {
	case err != nil:
		return "", err
	case kind == app.Coordinator:
		return s.checkCoordinator(ctx, given)
	case kind == app.Bundle:
		return s.checkBundle(ctx, given)
	}
	_, err = s.openJob(ctx, given)
	return "OK", err
}

// CheckDefinition validates a definition: the one given, or else the one at a URI.
func (s *Server) CheckDefinition(ctx context.Context, caller Caller, name string, data []byte) error {
	if len(data) == 0 && storage.HasScheme(name) {
		at, err := s.schedules.Resolver(props.Map{"user.name": caller.As}).Resolve(name)
		if err != nil {
			return Refusef("E0505", "%v", err)
		}
		var problems diag.List
		if _, data, problems = app.Workflow.ReadDefinition(ctx, at); problems != nil {
			return problems
		}
	}
	root, problems := xmltree.Parse(name, data)
	if problems != nil {
		return problems
	}
	if kind := kindOf(root); kind != app.Workflow {
		return app.CheckOffline(root, kind).Err()
	}
	_, problems = oozie.BuildWorkflow(root, true)
	return problems.Err()
}

// asUser makes the job the caller's. As in Oozie, ${user.name} in other properties keeps the name that was sent.
func asUser(given props.Map, user string) {
	if sent := given.Get("user.name"); sent != "" && sent != user {
		for name, value := range given {
			given[name] = strings.ReplaceAll(value, "${user.name}", sent)
		}
	}
	given["user.name"] = user
}

// receive makes a submission's properties the caller's, and returns the outermost kind of job that they name.
func (s *Server) receive(ctx context.Context, caller Caller, given props.Map) (app.Kind, error) {
	err := s.unmask(ctx, caller, given, "")
	asUser(given, caller.As)
	return append(app.Named(given), app.Workflow)[0], err
}

// locateNamed finds the application that a job's properties name.
func (s *Server) locateNamed(ctx context.Context, given props.Map, kind app.Kind) (storage.Path, error) {
	if location := given.Get(kind.PathProperty); storage.IsRelative(location) && !strings.HasPrefix(location, "${") {
		return storage.Path{}, Refusef("E0405", "%s is the relative path %s; write it in full", kind.PathProperty, location)
	}
	return namedByProperty(ctx, s.schedules.Resolver(given), given, kind.PathProperty)
}

// openJob reads the application that the properties name. A definition among them counts if there is none at that path.
func (s *Server) openJob(ctx context.Context, given props.Map) (app.App, error) {
	inline, resolver := given.Get(inlineProperty), s.schedules.Resolver(given)
	delete(given, inlineProperty) // its ${...} are the workflow's, not variables to expand
	at := storage.LocalPath(filepath.Join(s.Home.Dir, "inline"))
	switch location := given.Get(app.PathProperty); {
	case location == "" && inline == "":
		return app.App{}, Refusef("E0405", "the properties name no application; set %s", app.PathProperty)
	case location == "":
		given[app.PathProperty] = at.String()
	default:
		var err error
		if at, err = s.locateNamed(ctx, given, app.Workflow); err != nil {
			return app.App{}, err
		}
	}
	opened, problems := app.Open(ctx, resolver, at, given)
	if inline != "" && len(problems) > 0 && problems[0].Code == "E0504" {
		if filepath.Ext(at.Name) != ".xml" {
			at = at.Join(app.DefinitionFile)
		}
		opened, problems = app.OpenDefinition(ctx, resolver, at, []byte(inline), given)
		given[inlineProperty] = inline
	}
	if err := problems.Err(); err != nil {
		return opened, err
	}
	return opened, append(s.runner.CheckSharing(opened.Inputs), unsupported(ctx, s.runner, opened, map[string]bool{})...).Err()
}
