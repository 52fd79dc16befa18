package el

import (
	"iter"
	"maps"
)

// Use is what one expression of a template refers to, for checks that run before a job does.
type Use struct {
	Expression string
	Variables  []string
	// BadCall reports an unknown function or a wrong number of arguments.
	BadCall error
	// QuotedNumbers are numbers in quotes that are ordered against text, and so compare as text.
	QuotedNumbers []string
}

// Uses lists the template's expressions. numeric tells which of env's functions return numbers.
func (t Template) Uses(env Env, numeric func(function string) bool) []Use {
	var uses []Use
	for _, p := range t.parts {
		if p.expr == nil {
			continue
		}
		use := Use{Expression: p.text, BadCall: checkCalls(p.expr, env)}
		walk(p.expr, func(n node) {
			switch n := n.(type) {
			case variable:
				if _, constant := Constant(n.name); !constant {
					use.Variables = append(use.Variables, n.name)
				}
			case binary:
				if number, found := n.quotedNumber(numeric); found {
					use.QuotedNumbers = append(use.QuotedNumbers, number)
				}
			}
		})
		uses = append(uses, use)
	}
	return uses
}

// BasicFunctionNames lists the functions that every environment has.
func BasicFunctionNames() iter.Seq[string] { return maps.Keys(basicFunctions()) }

func (n binary) quotedNumber(numeric func(string) bool) (string, bool) {
	if precedence(n.op) != precedence("<") || isNumeric(n.left, numeric) || isNumeric(n.right, numeric) {
		return "", false
	}
	for _, side := range []node{n.right, n.left} {
		if l, ok := side.(literal); ok {
			text := ToString(l.value)
			if _, isNumber := parseDouble(text); isNumber {
				return text, true
			}
		}
	}
	return "", false
}

func isNumeric(n node, numeric func(string) bool) bool {
	switch n := n.(type) {
	case literal:
		return either[int64](n.value, nil) || either[float64](n.value, nil)
	case variable:
		value, _ := Constant(n.name)
		return either[int64](value, nil)
	case unary:
		return n.op == "-"
	case binary:
		return precedence(n.op) >= precedence("+")
	case member:
		return isNumeric(n.of, numeric)
	case call:
		return numeric(n.name)
	}
	return false
}
