package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// arrival is a path of the run reaching a node.
type arrival struct {
	node  *model.Node
	scope *scope
}

// scope is the innermost fork that a path is inside.
type scope struct {
	fork   *model.Node
	outer  *scope
	joined int
}

// walk follows the graph from its start through the steps that have ended, and sets going those
// that have not. Starting, recovering, resuming and rerunning are all this one walk, so where a
// run stands is never stored apart from its steps.
func (r *Run) walk() {
	r.arrived = map[*model.Node]bool{}
	waiting := r.activities()
	r.arrivals = append(r.arrivals[:0], arrival{node: r.definition.Node(model.StartName)})
	r.advance()
	for _, a := range waiting {
		if r.active[a.step.Seq] == a {
			r.activate(a)
		}
	}
}

func (r *Run) advance() {
	for len(r.arrivals) > 0 {
		next := r.arrivals[0]
		r.arrivals = r.arrivals[1:]
		r.arrive(next.node, next.scope)
	}
}

func (r *Run) arrive(node *model.Node, in *scope) {
	if node.Kind == model.KindJoin {
		if in == nil {
			r.end(Failed, "E0720", fmt.Sprintf("join %q was reached from outside any fork", node.Name))
			return
		}
		if in.joined++; in.joined != len(in.fork.Edges) {
			return
		}
		in = in.outer
	}
	if r.arrived[node] {
		return
	}
	r.arrived[node] = true
	switch step := r.current[node.Name]; {
	case step == nil && r.moving():
		if a := r.addStep(node, in, Step{Status: StepPrep}); r.pausesAt(node) {
			r.pausedAt = cmp.Or(r.pausedAt, node.Name)
		} else {
			r.activate(a)
		}
	case step == nil:
	case step.Status.Over():
		r.depart(node, step, in)
	default:
		r.active[step.Seq].scope = in
	}
}

const suspendProperty = "oozie.suspend.on.nodes"

func (r *Run) pausesAt(node *model.Node) bool {
	return slices.ContainsFunc(props.List(r.Inputs.Conf[suspendProperty]), func(name string) bool { return name == "*" || name == node.Name })
}

// depart sends a path on from a step that has ended.
func (r *Run) depart(node *model.Node, step *Step, in *scope) {
	switch {
	case node.Kind == model.KindFork:
		inside := &scope{fork: node, outer: in}
		for _, edge := range node.Edges {
			r.arrivals = append(r.arrivals, arrival{r.definition.Node(edge.To), inside})
		}
	case step.Transition != "":
		r.arrivals = append(r.arrivals, arrival{r.definition.Node(step.Transition), in})
	}
}

func (r *Run) addStep(node *model.Node, in *scope, step Step) *activity {
	step.Seq, step.Node, step.Type, step.Rerun = len(r.Steps)+1, node.Name, stepType(node), r.Rerun
	a := &activity{step: &step, node: node, scope: in}
	r.Steps = append(r.Steps, a.step)
	r.current[node.Name] = a.step
	r.active[step.Seq] = a
	r.changed(a.step)
	return a
}

// describeStall explains a run that has nothing left to do and has reached no end.
func (r *Run) describeStall() string {
	const stalled = "the run cannot reach its end: two parallel paths led to the same node, which runs only once, so a join never fires"
	if r.lastError != nil {
		return fmt.Sprintf("%s (%q was the last to fail)", stalled, r.lastError.Node)
	}
	return stalled
}
