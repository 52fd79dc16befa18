package oozie

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
)

// CodeSchema is Oozie's code for a file that its schemas refuse.
const CodeSchema = "E0701"

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

// rule is one entry of contents, parsed.
type rule struct{ attrs, children []slot }

// slot is a place for an attribute, or for children that have one of the names.
type slot struct {
	names            []string
	required, repeat bool
}

func parseRule(spec string) *rule {
	r := &rule{}
	for word := range strings.FieldsSeq(spec) {
		last := word[len(word)-1]
		s := slot{
			names:    strings.Split(strings.Trim(word, "@?*+"), "|"),
			required: last != '?' && last != '*',
			repeat:   last == '*' || last == '+',
		}
		if word[0] == '@' {
			r.attrs = append(r.attrs, s)
		} else {
			r.children = append(r.children, s)
		}
	}
	return r
}

func slotOf(slots []slot, name string) int {
	return slices.IndexFunc(slots, func(s slot) bool { return slices.Contains(s.names, name) })
}

func namesOf(slots []slot) []string {
	var names []string
	for _, s := range slots {
		names = append(names, s.names...)
	}
	return names
}

// grammar checks a tree against contents. It corrects each misspelt name that it reports,
// so that one slip gives one error and the later checks still run.
type grammar struct {
	rules    map[string]*rule
	problems diag.List
}

// checkRoot checks a definition of the kind workflow, coordinator or bundle.
func checkRoot(root *xmltree.Node, kind string) diag.List {
	g := grammar{rules: map[string]*rule{}}
	g.checkNamespace(root, kind)
	g.check("", root)
	return g.problems
}

func (g *grammar) rule(parent, name string) *rule {
	spec, ok := contents[parent+"/"+name]
	if !ok {
		spec = contents[name]
	}
	if g.rules[spec] == nil {
		g.rules[spec] = parseRule(spec)
	}
	return g.rules[spec]
}

func (g *grammar) errorf(pos diag.Pos, format string, args ...any) {
	g.problems.Errorf(pos, CodeSchema, format, args...)
}

func (g *grammar) check(parent string, node *xmltree.Node) {
	r := g.rule(parent, node.Name)
	g.checkAttrs(node, r)
	if text := strings.TrimSpace(node.Text); text != "" && (len(r.children) > 0 || len(r.attrs) > 0 && node.Name != "case") {
		g.errorf(node.Pos, "<%s> holds the stray text %q; remove it, or make it a <!-- comment -->", node.Name, diag.Excerpt(text))
	}
	first := make([]*xmltree.Node, len(r.children))
	var body *xmltree.Node
	needsBody := node.Name == "action" && parent == WorkflowRoot
	for _, child := range node.Children {
		at := slotOf(r.children, child.Name)
		if at < 0 && needsBody && g.checkBody(node, child, r, body) {
			body = child
			continue
		}
		if at < 0 && !g.mendElement(node, child, namesOf(r.children)) {
			continue
		}
		at = slotOf(r.children, child.Name)
		if earlier := first[at]; earlier == nil {
			first[at] = child
		} else if !r.children[at].repeat || earlier.Name != child.Name {
			g.errorf(child.Pos, "<%s> already has <%s> on line %d; keep one of the two", node.Name, earlier.Name, earlier.Pos.Line)
		}
		if child.Name == "info" {
			g.checkNamespace(child, "sla")
		}
		g.check(node.Name, child)
	}
	for at, s := range r.children {
		if s.required && first[at] == nil {
			g.errorf(node.Pos, "%s has no <%s>; add %s", describe(node), strings.Join(s.names, "> or <"), g.sample(node.Name, s.names[0]))
		}
	}
	if needsBody && body == nil {
		g.errorf(node.Pos, "%s does nothing; add an element such as <shell>, <java> or <fs>", describe(node))
	}
}

// checkBody reports whether child is the work of an action, and checks it if so.
func (g *grammar) checkBody(action, child *xmltree.Node, r *rule, earlier *xmltree.Node) bool {
	foreign := child.Space != action.Space && child.Space != ""
	if !knownType(child.Name) {
		if name, standard := actionOfNamespace(child.Space); standard && earlier == nil {
			g.errorf(child.Pos, "<%s> is not an element of %s; did you mean <%s>?", child.Name, child.Space, name)
			child.Name = name
		} else if !foreign && (diag.Nearest(child.Name, actionTypes()) == "" || diag.Nearest(child.Name, slices.Values(namesOf(r.children))) != "") {
			return false
		} else if !foreign {
			g.mendElement(action, child, slices.Collect(actionTypes()))
		}
	}
	if earlier != nil {
		g.errorf(child.Pos, "%s already has <%s>; give <%s> an action of its own", describe(action), earlier.Name, child.Name)
	}
	if knownType(child.Name) {
		// Cloudera writes its Spark 3 action both as <spark3> and as <spark>.
		if foreign && (child.Name != "spark" || child.Space != "uri:oozie:spark3-action:1.0") {
			g.checkNamespace(child, child.Name+"-action")
		}
		g.check("action", child)
	}
	return true
}

func (g *grammar) mendElement(parent, child *xmltree.Node, allowed []string) bool {
	nearest := diag.Nearest(child.Name, slices.Values(allowed))
	switch {
	case nearest != "":
		g.errorf(child.Pos, "<%s> does not belong in <%s>; did you mean <%s>?", child.Name, parent.Name, nearest)
		child.Name = nearest
	case len(allowed) == 0:
		g.errorf(child.Pos, "<%s> holds no elements, but has <%s>; write a literal < as &lt;", parent.Name, child.Name)
	default:
		g.errorf(child.Pos, "<%s> does not belong in <%s>, which takes: %s", child.Name, parent.Name, strings.Join(allowed, ", "))
	}
	return nearest != ""
}

func (g *grammar) checkAttrs(node *xmltree.Node, r *rule) {
	for i, attr := range node.Attrs {
		if attr.Name.Space == schemaInstance || attr.Name.Space == "" && slotOf(r.attrs, attr.Name.Local) >= 0 {
			continue
		}
		allowed := slices.Values(namesOf(r.attrs))
		g.errorf(node.Pos, "<%s> takes no attribute %q%s", node.Name, attr.Name.Local, diag.DidYouMean(attr.Name.Local, allowed))
		if nearest := diag.Nearest(attr.Name.Local, allowed); nearest != "" {
			node.Attrs[i].Name.Local = nearest
		}
	}
	for _, s := range r.attrs {
		if _, given := node.Attr(s.names[0]); s.required && !given {
			g.errorf(node.Pos, `<%s> has no %s attribute; add %[2]s="..."`, node.Name, s.names[0])
		}
	}
}

func (g *grammar) checkNamespace(node *xmltree.Node, schema string) {
	known := versions[schema]
	if version, ok := versionOf(node.Space, schema); ok && slices.Contains(known, version) {
		return
	}
	if len(known) == 0 {
		g.errorf(node.Pos, "<%s> has no namespace of its own; remove its xmlns", node.Name)
		return
	}
	g.errorf(node.Pos, `<%s> has the namespace %q; use xmlns="uri:oozie:%s:%s" (or version %s)`,
		node.Name, diag.Excerpt(node.Space), schema, known[len(known)-1], strings.Join(known, ", "))
}

// sample shows how to write a missing element.
func (g *grammar) sample(parent, name string) string {
	var attrs strings.Builder
	for _, s := range g.rule(parent, name).attrs {
		if s.required {
			attrs.WriteString(" " + s.names[0] + `="..."`)
		}
	}
	if attrs.Len() > 0 && name != "case" {
		return "<" + name + attrs.String() + "/>"
	}
	return "<" + name + attrs.String() + ">...</" + name + ">"
}

func describe(node *xmltree.Node) string {
	if name, ok := node.Attr("name"); ok {
		return node.Name + ` "` + diag.Excerpt(el.Trim(name)) + `"`
	}
	return "<" + node.Name + ">"
}

func versionOf(namespace, schema string) (string, bool) {
	return strings.CutPrefix(namespace, "uri:oozie:"+schema+":")
}

func actionOfNamespace(namespace string) (string, bool) {
	name, _, ok := strings.Cut(strings.TrimPrefix(namespace, "uri:oozie:"), "-action:")
	return name, ok && knownType(name)
}

func knownType(name string) bool { return contents["action/"+name] != "" }

func actionTypes() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range maps.Keys(contents) {
			if name, ok := strings.CutPrefix(key, "action/"); ok && !yield(name) {
				return
			}
		}
	}
}
