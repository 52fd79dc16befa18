package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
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

// Submit creates a run, and returns its id once it is stored.
func (s *Server) Submit(ctx context.Context, caller Caller, given props.Map, start bool) (string, error) {
	opened, err := s.openSubmission(ctx, caller, given)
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
	delete(given, app.PathProperty) // a definition there would win
	given[inlineProperty] = definition
	return s.Submit(ctx, caller, given, true)
}

// Check does all that Submit does, short of creating the run.
func (s *Server) Check(ctx context.Context, caller Caller, given props.Map) error {
	_, err := s.openSubmission(ctx, caller, given)
	return err
}

// CheckDefinition validates a definition: the one given, or else the one at a URI.
func (s *Server) CheckDefinition(ctx context.Context, name string, data []byte) error {
	if len(data) == 0 && storage.HasScheme(name) {
		at, err := s.resolver(Job{Mounts: s.Settings.Mounts}).Resolve(name)
		if err != nil {
			return Refusef("E0505", "%v", err)
		}
		var problems diag.List
		if _, data, problems = app.ReadDefinition(ctx, at); problems != nil {
			return problems
		}
	}
	_, problems := oozie.ReadWorkflow(name, data, true)
	return problems.Err()
}

// ShownConf returns a run's properties as they may be shown. They can be submitted again as they are.
func ShownConf(state workflow.State) props.Map {
	conf := realConf(state.Inputs)
	shown := state.Inputs.Masker().Properties(conf)
	for name := range conf {
		if shown[name] != conf.Get(name) {
			shown[maskedProperty] = state.ID
		}
	}
	return shown
}

func realConf(inputs *workflow.Inputs) props.Map {
	if inline := inputs.Given[inlineProperty]; inline != "" {
		return props.Merge(inputs.Conf, props.Map{inlineProperty: inline})
	}
	return inputs.Conf
}

// unmask puts back the secrets that ShownConf hid. A mask that it cannot account for is refused, never used as a password.
func (s *Server) unmask(ctx context.Context, caller Caller, given props.Map, source string) error {
	marked := given.Get(maskedProperty)
	source = cmp.Or(marked, source)
	delete(given, maskedProperty)
	var original, shown props.Map
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !strings.Contains(given[name], secret.Mask) {
			continue
		}
		if original == nil && source != "" {
			state, err := s.runs.Load(ctx, source)
			if err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
			if err == nil && state.User == caller.As {
				original, shown = realConf(state.Inputs), ShownConf(state)
			}
		}
		if strings.TrimSpace(shown[name]) == strings.TrimSpace(given[name]) {
			given[name] = original[name]
		} else if secret.HoldsMask(given[name]) || marked != "" {
			return Refusef("E0307", "the property %s holds a masked secret (%s) that stands for no value of yours; give its real value", name, secret.Mask)
		}
	}
	return nil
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

func (s *Server) openSubmission(ctx context.Context, caller Caller, given props.Map) (app.App, error) {
	for _, kind := range []string{"bundle", "coord"} {
		if property := "oozie." + kind + ".application.path"; given.Get(property) != "" {
			return app.App{}, Refusef("E0723", "the properties have %s, and this release runs workflows only", property)
		}
	}
	if err := s.unmask(ctx, caller, given, ""); err != nil {
		return app.App{}, err
	}
	asUser(given, caller.As)
	return s.openJob(ctx, given)
}

// openJob reads the application that the properties name. A definition among them counts if there is none at that path.
func (s *Server) openJob(ctx context.Context, given props.Map) (app.App, error) {
	inline, resolver := given.Get(inlineProperty), s.resolver(Job{Mounts: s.Settings.Mounts})
	delete(given, inlineProperty) // its ${...} are the workflow's, not variables to expand
	at := storage.LocalPath(filepath.Join(s.Home.Dir, "inline"))
	switch location := given.Get(app.PathProperty); {
	case location == "" && inline == "":
		return app.App{}, Refusef("E0405", "the properties name no application; set %s", app.PathProperty)
	case location == "":
		given[app.PathProperty] = at.String()
	case storage.IsRelative(location) && !strings.HasPrefix(location, "${"):
		return app.App{}, Refusef("E0405", "%s is the relative path %s; write it in full", app.PathProperty, location)
	default:
		var err error
		if at, err = namedByProperty(ctx, resolver, given); err != nil {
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
	if opened.Inputs.Conf.Get("howdah.lock") != "" {
		return opened, Refusef("E0307", "the server does not take locks, so it cannot honour howdah.lock; use `howdah run` for this job")
	}
	return opened, unsupported(ctx, s.runner, opened, map[string]bool{}).Err()
}

// Rerun starts an ended run again. The properties are laid over its own, and say what to repeat.
func (s *Server) Rerun(ctx context.Context, caller Caller, id string, given props.Map) error {
	state, err := s.runs.Load(ctx, id)
	if err == nil && !state.Status.Over() {
		err = engine.ErrNotEnded
	}
	if err == nil {
		err = s.rerun(ctx, caller, state, given)
	}
	if errors.Is(err, engine.ErrNotEnded) {
		return Refusef("E0805", "job %s has not ended, so it cannot be rerun", id)
	}
	return err
}

func (s *Server) rerun(ctx context.Context, caller Caller, state workflow.State, given props.Map) error {
	if err := s.unmask(ctx, caller, given, state.ID); err != nil {
		return err
	}
	asUser(given, state.User)
	failedOnly := strings.EqualFold(given.Get(failNodesProperty), "true")
	if text := given.Get(failNodesProperty); !failedOnly && text != "" && !strings.EqualFold(text, "false") {
		return Refusef("E0303", "%s is %q, neither true nor false", failNodesProperty, text)
	}
	from, skip := given.Get(FromProperty), props.List(given.Get(skipNodesProperty))
	if len(skip) > 0 && (failedOnly || from != "") {
		return Refusef("E0404", "give only one of %s and %s", skipNodesProperty, failNodesProperty)
	}
	given = props.Merge(state.Inputs.Given, given)
	for _, name := range []string{failNodesProperty, skipNodesProperty, FromProperty} {
		delete(given, name) // they are about this rerun only
	}
	opened, err := s.openJob(ctx, given)
	if err != nil {
		return err
	}
	opened.Inputs.Inherited = state.Inputs.Inherited
	event := workflow.Rerun{Inputs: opened.Inputs, Afresh: !failedOnly && from == "", Skip: skip}
	if event.From, err = actionNamed(opened.Definition, from); err != nil {
		return err
	}
	if err := checkSkipped(state, skip); err != nil {
		return err
	}
	return s.engine.Rerun(ctx, state.ID, opened.Definition, event, caller.audit("rerun"))
}

// actionNamed takes a node's name, or the number of an action in the order of the definition.
func actionNamed(definition *model.Workflow, text string) (string, error) {
	if text == "" || definition.Node(text) != nil {
		return text, nil
	}
	var actions []string
	for _, node := range definition.Nodes {
		if node.Action != nil {
			actions = append(actions, node.Name)
		}
	}
	if number, err := strconv.Atoi(text); err == nil && 1 <= number && number <= len(actions) {
		return actions[number-1], nil
	}
	return "", Refusef("E0605", "none of the workflow's %d actions is %q%s", len(actions), text, diag.DidYouMean(text, slices.Values(actions)))
}

func checkSkipped(state workflow.State, skip []string) error {
	ended := map[string]workflow.StepStatus{}
	for _, step := range state.Steps {
		if !step.Superseded {
			ended[step.Node] = step.Status
		}
	}
	for _, name := range skip {
		if status, ran := ended[name]; !ran {
			return Refusef("E0807", "%q cannot be skipped, as it did not run%s", name, diag.DidYouMean(name, maps.Keys(ended)))
		} else if status != workflow.StepOK && status != workflow.StepError {
			return Refusef("E0806", "%q cannot be skipped, as it ended %s", name, status)
		}
	}
	return nil
}
