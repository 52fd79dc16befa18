package oozie

import (
	"cmp"
	"strings"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
)

func (b *builder) action(source *xmltree.Node) *model.Action {
	retry := source.Child("retry")
	setting := func(name string) el.Template {
		inElement, inAttr := attr(retry, name), attr(source, "retry-"+name)
		if inElement != "" && inAttr != "" && inElement != inAttr {
			b.problems.Errorf(retry.Pos, model.CodeBadAttribute, "<retry> has %s=%q, but the action has retry-%[1]s=%[3]q; keep one of the two", name, inElement, inAttr)
		}
		return el.Parse(cmp.Or(inElement, inAttr))
	}
	action := &model.Action{
		Credentials: el.Parse(attr(source, "cred")),
		Retry:       model.Retry{Max: setting("max"), Interval: setting("interval"), Policy: setting("policy")},
		Timeout:     el.Parse(text(source.Child("timeout"))),
	}
	if _, err := model.ParseRetry(plain(action.Retry.Max), plain(action.Retry.Interval), plain(action.Retry.Policy)); err != nil {
		b.problems.Errorf(source.Pos, model.CodeBadAttribute, "%s: %v", describe(source), err)
	}
	if _, err := model.ParseTimeout(plain(action.Timeout)); err != nil {
		b.problems.Errorf(source.Child("timeout").Pos, model.CodeBadAttribute, "%s: %v", describe(source), err)
	}
	for _, child := range source.Children {
		switch child.Name {
		case "ok", "error", "retry", "timeout":
		case "info":
			action.SLA = element(child)
		default:
			action.Type, action.Known, action.Body = child.Name, knownType(child.Name), element(child)
		}
	}
	if action.Type == "spark3" {
		action.Type = "spark"
	}
	return action
}

// plain returns the text if it can be checked now, else nothing.
func plain(template el.Template) string {
	if template.IsPlain() {
		return template.Source()
	}
	return ""
}

func element(source *xmltree.Node) *model.Element {
	e := &model.Element{Name: source.Name, Pos: source.Pos, Text: el.Parse(text(source))}
	for _, attr := range source.Attrs {
		if attr.Name.Space == "" {
			// XML reads a line break inside an attribute as a space.
			e.Attrs = append(e.Attrs, model.Attr{Name: attr.Name.Local, Value: el.Parse(strings.ReplaceAll(attr.Value, "\n", " "))})
		}
	}
	for _, child := range source.Children {
		// A description is prose: a ${name} in it is not meant to be evaluated.
		if child.Name != "description" {
			e.Children = append(e.Children, element(child))
		}
	}
	return e
}
