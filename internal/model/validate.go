package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
)

// Limits on a workflow's graph.
const (
	MaxNodes      = 100_000
	MaxNameLength = 128
)

// maxSuggestions bounds the search for likely mends, which looks at every name each time.
const maxSuggestions = 100

// Validate checks the graph by Oozie's rules and in Oozie's order, so the first error has the
// code that Oozie gives. checkForks is false for a job that sets oozie.wf.validate.ForkJoin=false.
func (w *Workflow) Validate(checkForks bool) diag.List {
	v := validator{workflow: w, state: map[*Node]visit{}}
	for _, node := range w.Nodes {
		for _, edge := range node.Edges {
			if edge.To == node.Name {
				v.problems.Errorf(edge.Pos, "E0706", "%q goes to itself; to try an action again, give it retry-max", node.Name)
			}
		}
	}
	start := w.Node(StartName)
	if start == nil {
		return v.problems
	}
	v.follow(start)
	if checkForks && len(v.problems) == 0 && v.complete() {
		v.problems = checkForksAndJoins(w, v.state)
	}
	for _, node := range w.Nodes {
		if v.state[node] == unvisited && node.Kind != KindEnd && node.Kind != KindKill {
			v.problems.Warnf(node.Pos, "W0001", "%s %q never runs: no path from start leads to it", node.Kind, node.Name)
		}
	}
	return v.problems
}

type visit int

const (
	unvisited visit = iota
	onPath
	finished
)

type validator struct {
	workflow *Workflow
	state    map[*Node]visit
	path     []*Node
	problems diag.List
}

// complete is false when a reader has had to leave out an edge, which it has reported.
// Checking forks without that edge would only add misleading errors.
func (v *validator) complete() bool {
	for node := range v.state {
		if node.Kind != KindEnd && node.Kind != KindKill && node.Target(OnOK) == "" {
			return false
		}
	}
	return true
}

func (v *validator) follow(node *Node) {
	if len(node.Name) > MaxNameLength {
		v.problems.Errorf(node.Pos, "E0724", "the name %q is longer than the limit of %d characters", diag.Excerpt(node.Name), MaxNameLength)
	}
	v.state[node] = onPath
	v.path = append(v.path, node)
	for _, edge := range node.Edges {
		switch next := v.workflow.Node(edge.To); {
		case next == nil:
			v.problems.Errorf(edge.Pos, "E0708", "%q goes to %q, but there is no such node%s", node.Name, diag.Excerpt(edge.To), v.suggest(edge.To))
		case next == node:
		case v.state[next] == onPath:
			v.problems.Errorf(edge.Pos, "E0707", "%q goes back to %q, which makes a cycle%s; a workflow runs each node at most once",
				node.Name, next.Name, v.describeCycle(next))
		case v.state[next] == unvisited:
			v.follow(next)
		}
	}
	v.path = v.path[:len(v.path)-1]
	v.state[node] = finished
}

func (v *validator) suggest(name string) string {
	if len(v.problems) > maxSuggestions {
		return ""
	}
	return diag.DidYouMean(name, maps.Keys(v.workflow.byName))
}

func (v *validator) describeCycle(first *Node) string {
	const longest = 12
	tail := v.path[max(0, len(v.path)-longest):]
	at := slices.Index(tail, first)
	if at < 0 {
		return ""
	}
	var names []string
	for _, node := range tail[at:] {
		names = append(names, node.Name)
	}
	return " (" + strings.Join(append(names, first.Name), " -> ") + ")"
}
