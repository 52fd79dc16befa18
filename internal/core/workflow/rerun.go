package workflow

import (
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/model"
)

// The run must have been loaded with the definition that is in the new inputs.
func (e Rerun) apply(r *Run) {
	if !r.Status.Over() {
		return
	}
	again := r.definition.Reach([]*model.Node{r.definition.Node(e.From)}, model.AnyEdge)
	stale := e.stale(r, again)
	for _, step := range r.Steps {
		switch {
		case step.Superseded:
		case stale[step]:
			r.supersede(step)
			r.changed(step)
		default:
			r.reroute(step)
		}
	}
	for name, step := range r.children {
		// What follows a repeated step may get other input, so nothing that it did before can be kept.
		if mendable := !e.Afresh && step.Status != StepOK && (name == e.From || !again[r.definition.Node(name)]); mendable != step.Mendable {
			step.Mendable = mendable
			r.changed(step)
		}
	}
	// Kept steps still hold the old secrets.
	inputs := *e.Inputs
	inputs.Secrets = r.Inputs.Masker().With(inputs.Secrets).Known()
	r.Rerun++
	r.Inputs, r.Status, r.Ended, r.Code, r.Message = &inputs, Prep, time.Time{}, "", ""
	r.index()
	r.describe()
	Start{}.apply(r)
}

func (e Rerun) stale(r *Run, again map[*model.Node]bool) map[*Step]bool {
	stale := r.staleSteps()
	skipped := map[string]bool{}
	for _, name := range e.Skip {
		skipped[name] = true
	}
	for name, step := range r.current {
		if node := r.definition.Node(name); e.Afresh {
			stale[step] = !skipped[name] || !canKeep(node, step)
		} else if again[node] {
			stale[step] = true
		}
	}
	return stale
}

// canKeep reports whether a step that has ended still says which way to go from its node.
func canKeep(node *model.Node, step *Step) bool {
	switch {
	case node == nil || stepType(node) != step.Type || node.Kind == model.KindEnd || node.Kind == model.KindKill:
		return false
	case node.Kind == model.KindDecision:
		return slices.ContainsFunc(node.Edges, func(edge model.Edge) bool { return edge.To == step.Transition })
	}
	return step.Status == StepOK || step.Status == StepError && node.Kind == model.KindAction
}

// reroute points a kept step where the new definition sends its outcome.
func (r *Run) reroute(step *Step) {
	node, outcome := r.definition.Node(step.Node), model.OnOK
	if step.Status == StepError {
		outcome = model.OnError
	}
	if node.Kind != model.KindDecision && node.Kind != model.KindFork && step.Transition != node.Target(outcome) {
		step.Transition = node.Target(outcome)
		r.changed(step)
	}
}

// staleSteps picks the steps that a rerun does again. An action that succeeded is kept, unless
// it only handled a failure. A decision is kept too, because what it looked at may since have
// been changed by the run itself, unless it came after a failure or sent the run to a kill node.
func (r *Run) staleSteps() map[*Step]bool {
	stale := map[*Step]bool{}
	var failed []*model.Node
	for name, step := range r.current {
		if node := r.definition.Node(name); node == nil || stepType(node) != step.Type || step.Status != StepOK {
			stale[step] = true
			failed = append(failed, node)
		}
	}
	afterFailure := r.definition.Reach(failed, model.AnyEdge)
	usual := r.definition.Reach([]*model.Node{r.definition.Node(model.StartName)}, func(edge model.Edge) bool { return edge.On != model.OnError })
	for name, step := range r.current {
		if stale[step] {
			continue
		}
		switch node := r.definition.Node(name); node.Kind {
		case model.KindAction:
			stale[step] = afterFailure[node] && !usual[node]
		case model.KindDecision:
			stale[step] = afterFailure[node] || !canKeep(node, step) || r.ledToKill(step)
		case model.KindEnd, model.KindKill:
			stale[step] = true
		default:
			stale[step] = afterFailure[node]
		}
	}
	return stale
}

// ledToKill reports whether the run went from a decision to a kill node with no failure or other decision between.
func (r *Run) ledToKill(decision *Step) bool {
	reached := r.definition.Reach([]*model.Node{r.definition.Node(decision.Transition)}, func(edge model.Edge) bool {
		next := r.current[edge.To]
		return edge.On == model.OnOK && next != nil && next.Status == StepOK && !next.IsDecision()
	})
	if first := r.current[decision.Transition]; first == nil || first.Status != StepOK || first.IsDecision() {
		return false
	}
	for node := range reached {
		if node.Kind == model.KindKill {
			return true
		}
	}
	return false
}
