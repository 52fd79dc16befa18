// Package model says what a definition means, whichever format it was written in.
package model

import (
	"slices"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
)

// StartName is the name of the start node, which no other node can have.
const StartName = ":start:"

// Workflow is a graph of nodes whose edges carry the outcome that takes them.
type Workflow struct {
	Name       el.Template
	Pos        diag.Pos
	Parameters []Parameter
	// Global, Credentials and SLA are nil when the definition has none.
	Global, Credentials, SLA *Element
	Nodes                    []*Node

	byName map[string]*Node
}

// Add appends a node. If its name is taken, Add returns the node that has it, and changes nothing.
func (w *Workflow) Add(node *Node) (taken *Node) {
	if taken = w.byName[node.Name]; taken != nil {
		return taken
	}
	if w.byName == nil {
		w.byName = map[string]*Node{}
	}
	w.byName[node.Name] = node
	w.Nodes = append(w.Nodes, node)
	return nil
}

// Node returns the node of that name, or nil.
func (w *Workflow) Node(name string) *Node { return w.byName[name] }

// Reach returns the nodes that can be reached from the given ones, themselves included,
// along the edges that follow accepts.
func (w *Workflow) Reach(from []*Node, follow func(Edge) bool) map[*Node]bool {
	reached := map[*Node]bool{}
	for pending := append([]*Node(nil), from...); len(pending) > 0; {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if node == nil || reached[node] {
			continue
		}
		reached[node] = true
		for _, edge := range node.Edges {
			if follow(edge) {
				pending = append(pending, w.Node(edge.To))
			}
		}
	}
	return reached
}

// Reachable returns the nodes that some run could reach.
func (w *Workflow) Reachable() map[*Node]bool {
	return w.Reach([]*Node{w.Node(StartName)}, AnyEdge)
}

// InOrder lists the reachable nodes of a valid workflow, each after all that lead to it.
func (w *Workflow) InOrder() []*Node {
	var nodes []*Node
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(node *Node) {
		if seen[node] {
			return
		}
		seen[node] = true
		for _, edge := range slices.Backward(node.Edges) {
			visit(w.Node(edge.To))
		}
		nodes = append(nodes, node)
	}
	visit(w.Node(StartName))
	slices.Reverse(nodes)
	return nodes
}

// AnyEdge makes Reach follow every edge.
func AnyEdge(Edge) bool { return true }

// Parameter is a property that the workflow declares. Without a default it is required.
type Parameter struct {
	Name, Default string
	HasDefault    bool
	Pos           diag.Pos
}

// Kind is what a node does.
type Kind string

// The kinds of node.
const (
	KindStart    Kind = "start"
	KindEnd      Kind = "end"
	KindKill     Kind = "kill"
	KindDecision Kind = "decision"
	KindFork     Kind = "fork"
	KindJoin     Kind = "join"
	KindAction   Kind = "action"
)

// Node is one vertex of the graph.
type Node struct {
	Name    string
	Kind    Kind
	Pos     diag.Pos
	Edges   []Edge
	Action  *Action     // of an action node
	Message el.Template // of a kill node
}

// Target returns the name of the node that an outcome leads to, or "".
func (n *Node) Target(on Outcome) string {
	for _, edge := range n.Edges {
		if edge.On == on {
			return edge.To
		}
	}
	return ""
}

// Outcome is what makes a run take an edge.
type Outcome int

// A decision takes its first OnCase edge whose condition holds, else its OnOK edge.
// A fork takes all its edges.
const (
	OnOK Outcome = iota
	OnError
	OnCase
)

// Edge is a transition.
type Edge struct {
	To   string
	On   Outcome
	When el.Template // the condition of an OnCase edge
	Pos  diag.Pos
}

// SubWorkflowType is the action type that the engine runs itself, as a run of its own.
const SubWorkflowType = "sub-workflow"

// Action is the work of an action node, with its expressions still unevaluated.
type Action struct {
	Type string
	// Known is false for a site's own extension.
	Known       bool
	Body        *Element
	Credentials el.Template
	Retry       Retry
	Timeout     el.Template
	SLA         *Element
}
