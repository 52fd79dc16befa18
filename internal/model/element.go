package model

import (
	"iter"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
)

// Element is a named part of an action's definition. The engine evaluates it without knowing
// what it means, so a new action type needs nothing new here.
type Element struct {
	Name     string
	Pos      diag.Pos
	Text     el.Template
	Attrs    []Attr
	Children []*Element
}

// Attr is an attribute of an Element.
type Attr struct {
	Name  string
	Value el.Template
}

// All yields the children of that name. A nil element has none.
func (e *Element) All(name string) iter.Seq[*Element] {
	return func(yield func(*Element) bool) {
		if e == nil {
			return
		}
		for _, child := range e.Children {
			if child.Name == name && !yield(child) {
				return
			}
		}
	}
}

// Child returns the first child of that name, or nil.
func (e *Element) Child(name string) *Element {
	for child := range e.All(name) {
		return child
	}
	return nil
}

// Evaluate returns the element with every expression in it evaluated. A nil element gives an empty field.
func (e *Element) Evaluate(env el.Env) (*Field, error) {
	if e == nil {
		return &Field{}, nil
	}
	text, err := e.Text.EvalMarked(env)
	if err != nil {
		return nil, &PlacedError{Pos: e.Pos, Err: err}
	}
	field := &Field{Name: e.Name, Marked: trimMarked(text)}
	for _, attr := range e.Attrs {
		value, err := attr.Value.EvalMarked(env)
		if err != nil {
			return nil, &PlacedError{Pos: e.Pos, Err: err}
		}
		field.Attrs = append(field.Attrs, &Field{Name: attr.Name, Marked: trimMarked(value)})
	}
	for _, child := range e.Children {
		evaluated, err := child.Evaluate(env)
		if err != nil {
			return nil, err
		}
		field.Children = append(field.Children, evaluated)
	}
	return field, nil
}

// PlacedError is a failure to evaluate the text at a place in a file.
type PlacedError struct {
	Pos diag.Pos
	Err error
}

func (e *PlacedError) Error() string { return e.Err.Error() + " (" + e.Pos.String() + ")" }
func (e *PlacedError) Unwrap() error { return e.Err }

// Templates yields every text of a node that may hold expressions, with its place.
func (n *Node) Templates() iter.Seq2[diag.Pos, el.Template] {
	return func(yield func(diag.Pos, el.Template) bool) {
		more := yield(n.Pos, n.Message)
		for _, edge := range n.Edges {
			more = more && yield(edge.Pos, edge.When)
		}
		if a := n.Action; a != nil {
			for _, text := range []el.Template{a.Retry.Max, a.Retry.Interval, a.Retry.Policy, a.Timeout} {
				more = more && yield(n.Pos, text)
			}
			_ = more && a.Body.walk(yield)
		}
	}
}

// Templates yields the element's texts and those of all below it, with their places.
func (e *Element) Templates() iter.Seq2[diag.Pos, el.Template] {
	return func(yield func(diag.Pos, el.Template) bool) { e.walk(yield) }
}

func (e *Element) walk(yield func(diag.Pos, el.Template) bool) bool {
	if e == nil {
		return true
	}
	more := yield(e.Pos, e.Text)
	for _, attr := range e.Attrs {
		more = more && yield(e.Pos, attr.Value)
	}
	for _, child := range e.Children {
		more = more && child.walk(yield)
	}
	return more
}
