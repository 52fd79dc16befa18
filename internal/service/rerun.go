package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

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
	return s.engine.Rerun(ctx, state.ID, opened.Definition, event, s.rejoin(ctx, state.Record), caller.audit("rerun"))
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
