// Package oozie reads Apache Oozie's files: workflows, coordinators, bundles and job configurations.
package oozie

import (
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
)

// The root elements of Oozie's definitions.
const (
	WorkflowRoot    = "workflow-app"
	CoordinatorRoot = "coordinator-app"
	BundleRoot      = "bundle-app"
)

// ReadWorkflow reads and validates a workflow definition. It reports every mistake that it can,
// and returns a workflow, perhaps with parts missing, whenever the file is one.
func ReadWorkflow(file string, data []byte, checkForks bool) (*model.Workflow, diag.List) {
	root, problems := xmltree.Parse(file, data)
	if len(problems) > 0 {
		return nil, problems
	}
	return BuildWorkflow(root, checkForks)
}

// BuildWorkflow is ReadWorkflow for a document that is already parsed.
func BuildWorkflow(root *xmltree.Node, checkForks bool) (*model.Workflow, diag.List) {
	if root.Name != WorkflowRoot {
		return nil, diag.Errorf(root.Pos, CodeSchema, "the root element is <%s>, but a workflow's is <%s>", root.Name, WorkflowRoot)
	}
	if len(root.Children) > model.MaxNodes {
		return nil, diag.Errorf(root.Pos, xmltree.CodeTooLarge, "the workflow has more nodes than the limit of %d", model.MaxNodes)
	}
	b := builder{workflow: &model.Workflow{Name: el.Parse(attr(root, "name")), Pos: root.Pos}, schema: checkRoot(root, "workflow")}
	for _, child := range root.Children {
		b.add(child)
	}
	return b.workflow, append(append(b.schema, b.problems...), b.workflow.Validate(checkForks)...)
}

// builder keeps schema errors apart, because Oozie finds those first.
type builder struct {
	workflow         *model.Workflow
	schema, problems diag.List
}

func (b *builder) add(source *xmltree.Node) {
	switch source.Name {
	case "parameters":
		b.workflow.Parameters = append(b.workflow.Parameters, parameters(source, &b.problems)...)
	case "global":
		b.workflow.Global = element(source)
	case "credentials":
		b.workflow.Credentials = element(source)
	case "info":
		b.workflow.SLA = element(source)
	case "start":
		b.workflow.Add(&model.Node{Name: model.StartName, Kind: model.KindStart, Pos: source.Pos, Edges: b.edges(nil, source, "to", model.OnOK)})
	case "end", "kill", "decision", "fork", "join", "action":
		name, named := b.identifier(source, "name")
		node := &model.Node{Name: name, Kind: model.Kind(source.Name), Pos: source.Pos}
		b.fill(node, source)
		if !named {
			return
		}
		if taken := b.workflow.Add(node); taken != nil {
			b.problems.Errorf(node.Pos, "E0705", "the name %q is taken by the %s on line %d; rename one of the two", diag.Excerpt(name), taken.Kind, taken.Pos.Line)
		}
	}
}

func (b *builder) fill(node *model.Node, source *xmltree.Node) {
	switch node.Kind {
	case model.KindKill:
		node.Message = el.Parse(text(source.Child("message")))
	case model.KindJoin:
		node.Edges = b.edges(nil, source, "to", model.OnOK)
	case model.KindFork:
		for _, path := range source.Children {
			node.Edges = b.edges(node.Edges, path, "start", model.OnOK)
		}
		if len(source.Children) == 1 {
			b.schema.Errorf(source.Pos, CodeSchema, "%s has one path; add another, or go straight to its node", describe(source))
		}
	case model.KindDecision:
		if choices := source.Child("switch"); choices != nil {
			for _, choice := range choices.Children {
				if choice.Name == "case" {
					node.Edges = b.edges(node.Edges, choice, "to", model.OnCase)
				}
			}
			node.Edges = b.edges(node.Edges, choices.Child("default"), "to", model.OnOK)
		}
	case model.KindAction:
		node.Edges = b.edges(b.edges(nil, source.Child("ok"), "to", model.OnOK), source.Child("error"), "to", model.OnError)
		node.Action = b.action(source)
	}
}

// edges appends the edge that source names, unless it is missing, which the grammar has reported.
func (b *builder) edges(edges []model.Edge, source *xmltree.Node, attrName string, on model.Outcome) []model.Edge {
	if source == nil {
		return edges
	}
	to, ok := b.identifier(source, attrName)
	if !ok {
		return edges
	}
	return append(edges, model.Edge{To: to, On: on, When: el.Parse(text(source)), Pos: source.Pos})
}

func (b *builder) identifier(source *xmltree.Node, attrName string) (string, bool) {
	name, ok := source.Attr(attrName)
	if ok && !isIdentifier(name) {
		b.schema.Errorf(source.Pos, CodeSchema, "%q cannot name a node; use letters, digits, - and _, and begin with a letter or _", diag.Excerpt(name))
	}
	return name, ok && name != "" && name != model.StartName
}

func isIdentifier(name string) bool {
	const first = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	return name != "" && strings.Contains(first, name[:1]) && strings.Trim(name, first+"-0123456789") == ""
}

func parameters(source *xmltree.Node, problems *diag.List) (declared []model.Parameter) {
	for _, property := range children(source, "property") {
		name, value := property.Child("name"), property.Child("value")
		if name != nil && text(name) == "" {
			problems.Errorf(name.Pos, "E0739", "a parameter has an empty name")
		} else if name != nil {
			declared = append(declared, model.Parameter{Name: text(name), Default: text(value), HasDefault: value != nil, Pos: property.Pos})
		}
	}
	return declared
}

// children returns those of a name. A nil node has none.
func children(source *xmltree.Node, name string) []*xmltree.Node {
	if source == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(source.Children), func(child *xmltree.Node) bool { return child.Name != name })
}

func attr(source *xmltree.Node, name string) string {
	if source == nil {
		return ""
	}
	value, _ := source.Attr(name)
	return el.Trim(value)
}

func text(source *xmltree.Node) string {
	if source == nil {
		return ""
	}
	return el.Trim(source.Text)
}
