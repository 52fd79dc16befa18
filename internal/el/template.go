// Package el parses and evaluates Oozie's expression language: text with ${...} in it,
// in the JSP 2.0 dialect. Callers supply the variables and any functions beyond the basic ones.
package el

import (
	"errors"
	"fmt"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
)

// MaxTextSize is the largest text that an expression may build.
const MaxTextSize = 64 << 20

var errTooLong = fmt.Errorf("the result is longer than the limit of %d MiB", MaxTextSize>>20)

// ErrLater is returned by a function whose value exists only once a job runs.
// The template then keeps that expression as written.
var ErrLater = errors.New("known only at run time")

// Env supplies what expressions refer to.
type Env struct {
	// Variable returns a variable's text, which may hold Gap marks.
	Variable func(name string) (string, bool)
	// Function returns a function beyond the basic ones, by its full name such as "wf:id".
	Function func(name string) (Function, bool)
}

// Function is a function that expressions can call.
type Function struct {
	Arity int
	Call  func(args []Value) (Value, error)
}

// Template is parsed text. The zero value is the empty text.
type Template struct {
	source string
	parts  []part // nil when the source is plain text
	err    error
}

// part is a run of plain text, or one ${...} with its tree.
type part struct {
	text string
	expr node
}

// Error is a failure to parse or evaluate one expression.
type Error struct {
	Expression string
	Cause      error
}

func (e *Error) Error() string { return fmt.Sprintf("%v, in %s", e.Cause, diag.Excerpt(e.Expression)) }
func (e *Error) Unwrap() error { return e.Cause }

// Parse parses text. A syntax error is kept in the template, because in Oozie it fails only
// the node that evaluates it: Err reports it, and so does every evaluation.
func Parse(source string) Template {
	t := Template{source: source}
	if !strings.Contains(source, "${") {
		return t
	}
	for rest := source; rest != ""; {
		open := strings.Index(rest, "${")
		switch {
		case open < 0:
			t.parts = append(t.parts, part{text: rest})
			return t
		case open > 0 && rest[open-1] == '\\':
			t.parts = append(t.parts, part{text: rest[:open-1] + "${"})
			rest = rest[open+2:]
		case open > 0:
			t.parts = append(t.parts, part{text: rest[:open]})
			rest = rest[open:]
		default:
			expr, length, err := parseExpression(rest)
			if err != nil {
				return Template{source: source, err: &Error{Expression: rest[:length], Cause: err}}
			}
			t.parts = append(t.parts, part{text: rest[:length], expr: expr})
			rest = rest[length:]
		}
	}
	return t
}

// Source returns the text as written.
func (t Template) Source() string { return t.source }

// Err returns the template's syntax error, if it has one.
func (t Template) Err() error { return t.err }

// IsPlain reports whether the text holds no expression.
func (t Template) IsPlain() bool { return t.parts == nil && t.err == nil }

// Eval returns the text with its expressions evaluated.
func (t Template) Eval(env Env) (string, error) {
	text, err := t.EvalMarked(env)
	return StripGaps(text), err
}

// EvalMarked is Eval with a Gap wherever an expression came out empty.
func (t Template) EvalMarked(env Env) (string, error) {
	if t.parts == nil {
		return t.source, t.err
	}
	var out strings.Builder
	for _, p := range t.parts {
		text, err := p.eval(env)
		if err == nil && out.Len()+len(text) > MaxTextSize {
			err = errTooLong
		}
		if err != nil {
			return "", &Error{Expression: p.text, Cause: err}
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func (p part) eval(env Env) (string, error) {
	if p.expr == nil {
		return p.text, nil
	}
	if err := checkCalls(p.expr, env); err != nil {
		return "", err
	}
	text, err := evalMarked(p.expr, env)
	if errors.Is(err, ErrLater) {
		return p.text, nil
	}
	return text, err
}
