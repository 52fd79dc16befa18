package model

import (
	"slices"

	"github.com/howdah-dev/howdah/internal/diag"
)

// checkForksAndJoins makes sure that each fork's paths meet at one join of their own, and that
// no node lies on two paths of a run. It stops at the first fault, as the rest follow from it.
func checkForksAndJoins(w *Workflow, reached map[*Node]visit) diag.List {
	c := forkChecker{
		workflow: w,
		forkOf:   map[*Node]*Node{},
		joinsOf:  map[*Node][]*Node{},
		under:    map[*Node]*Node{},
		walked:   map[*Node]bool{},
	}
	var forks, joins []*Node
	for _, node := range w.Nodes {
		if reached[node] == finished && node.Kind == KindFork {
			forks = append(forks, node)
		}
		if reached[node] == finished && node.Kind == KindJoin {
			joins = append(joins, node)
		}
	}
	start := w.Node(StartName)
	problem := c.arrive(start, route{from: start, succeeded: true})
	if len(forks) == len(joins) {
		return problem
	}
	// Oozie's code for this masks the others, but the walk's finding says where to look.
	const unequal = "the workflow has %d fork(s) but %d join(s)"
	if problem != nil {
		return diag.Errorf(problem[0].Pos, "E0730", unequal+": %s", len(forks), len(joins), problem[0].Message)
	}
	return diag.Errorf(append(forks, joins...)[0].Pos, "E0730", unequal+"; give each fork a join of its own", len(forks), len(joins))
}

type forkChecker struct {
	workflow *Workflow
	forkOf   map[*Node]*Node
	joinsOf  map[*Node][]*Node
	under    map[*Node]*Node // the outermost decision above each node on a path of successes
	walked   map[*Node]bool
}

// route is how the walk came to a node.
type route struct {
	from           *Node
	edge           Edge
	fork, decision *Node
	succeeded      bool
}

func (c *forkChecker) take(from *Node, edge Edge, r route) diag.List {
	r.from, r.edge = from, edge
	r.succeeded = r.succeeded && edge.On != OnError
	return c.arrive(c.workflow.Node(edge.To), r)
}

func (c *forkChecker) arrive(node *Node, r route) diag.List {
	switch node.Kind {
	case KindKill:
		return nil
	case KindJoin:
		return c.join(node, r)
	case KindEnd:
		if r.fork == nil {
			return nil
		}
		return diag.Errorf(r.edge.Pos, "E0737", "%q goes to the end node from inside fork %q; go to the fork's join, or to a kill node", r.from.Name, r.fork.Name)
	}
	if r.succeeded {
		if decision, seen := c.under[node]; seen && (decision == nil || decision != r.decision) {
			return diag.Errorf(r.edge.Pos, "E0743", "%q can be reached twice in one run, the second time from %q; let parallel paths meet at a join", node.Name, r.from.Name)
		}
		c.under[node] = r.decision
	}
	if c.walked[node] {
		return nil
	}
	c.walked[node] = true
	if node.Kind == KindFork {
		return c.fork(node, r)
	}
	if node.Kind == KindDecision && r.decision == nil {
		r.decision = node
	}
	return c.takeAll(node, r)
}

func (c *forkChecker) takeAll(node *Node, r route) diag.List {
	for _, edge := range node.Edges {
		if problem := c.take(node, edge, r); problem != nil {
			return problem
		}
	}
	return nil
}

func (c *forkChecker) fork(fork *Node, r route) diag.List {
	listed := make(map[string]bool, len(fork.Edges))
	for _, edge := range fork.Edges {
		if kind := c.workflow.Node(edge.To).Kind; listed[edge.To] && kind != KindJoin && kind != KindKill {
			return diag.Errorf(edge.Pos, "E0744", "fork %q starts %q twice; remove one of the paths", fork.Name, edge.To)
		}
		listed[edge.To] = true
	}
	inside := r
	inside.fork = fork
	if problem := c.takeAll(fork, inside); problem != nil {
		return problem
	}
	switch joins := c.joinsOf[fork]; len(joins) {
	case 0:
		return diag.Errorf(fork.Pos, "E0733", "no path of fork %q reaches a join; end each of its paths at one <join>", fork.Name)
	case 1:
		return c.takeAll(joins[0], r)
	default:
		return diag.Errorf(fork.Pos, "E0757", "the paths of fork %q reach different joins, %q and %q; end them all at one", fork.Name, joins[0].Name, joins[1].Name)
	}
}

func (c *forkChecker) join(join *Node, r route) diag.List {
	if r.fork == nil {
		return diag.Errorf(r.edge.Pos, "E0742", "%q goes to join %q from outside any fork; go to the node after the join", r.from.Name, join.Name)
	}
	if other := c.forkOf[join]; other != nil && other != r.fork {
		return diag.Errorf(r.edge.Pos, "E0758", "join %q is reached from two forks, %q and %q; give each fork a join of its own", join.Name, other.Name, r.fork.Name)
	}
	c.forkOf[join] = r.fork
	if joins := c.joinsOf[r.fork]; len(joins) < 2 && !slices.Contains(joins, join) {
		c.joinsOf[r.fork] = append(joins, join)
	}
	return nil
}
