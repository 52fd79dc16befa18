package model

import (
	"strings"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
)

// Task is an action with everything evaluated: what one attempt is to do.
type Task struct {
	Type string
	Body *Field
	// Conf is the action's configuration with all its layers merged.
	Conf                      props.Map
	NameNode, ResourceManager string
	// Global is the evaluated global section, which a sub-workflow may inherit.
	Global Global
	// Credentials are those that the action names.
	Credentials []Credential
}

// Credential says where to get a delegation token.
type Credential struct {
	Name, Type string
	Properties props.Map
}

// Global is what a workflow gives to all its actions.
type Global struct {
	NameNode, ResourceManager string
	// JobXML lists configuration files, one a line.
	JobXML string
	Conf   props.Map
}

// Field is an evaluated Element or attribute. A nil field is empty and has no children.
type Field struct {
	Name string
	// Marked is the text with an el.Gap wherever an expression came out empty.
	Marked          string
	Attrs, Children []*Field
}

// Text returns the field's text.
func (f *Field) Text() string {
	if f == nil {
		return ""
	}
	return el.StripGaps(f.Marked)
}

// Attr returns the attribute of that name, or nil.
func (f *Field) Attr(name string) *Field {
	if f == nil {
		return nil
	}
	return firstNamed(f.Attrs, name)
}

// Child returns the first child of that name, or nil.
func (f *Field) Child(name string) *Field {
	if f == nil {
		return nil
	}
	return firstNamed(f.Children, name)
}

// All returns the children of that name.
func (f *Field) All(name string) []*Field {
	if f == nil {
		return nil
	}
	var named []*Field
	for _, child := range f.Children {
		if child.Name == name {
			named = append(named, child)
		}
	}
	return named
}

// Texts returns the text of each child of that name.
func (f *Field) Texts(name string) []string {
	var texts []string
	for _, child := range f.All(name) {
		texts = append(texts, child.Text())
	}
	return texts
}

func firstNamed(fields []*Field, name string) *Field {
	for _, field := range fields {
		if field.Name == name {
			return field
		}
	}
	return nil
}

// trimMarked trims as if the gaps were not there, and keeps one if it trims any away.
func trimMarked(text string) string {
	trimmed := strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || string(r) == el.Gap })
	if strings.Contains(text, el.Gap) && !strings.Contains(trimmed, el.Gap) {
		return trimmed + el.Gap
	}
	return trimmed
}
