package local

import (
	"strings"
)

// environment is what all of a client's commands inherit. It is sent once, not with each.
type environment struct {
	variables []string
	place     map[string]int
}

func newEnvironment(variables []string) environment {
	e := environment{place: map[string]int{}}
	e.variables = e.with(variables)
	for i, variable := range e.variables {
		name, _, _ := strings.Cut(variable, "=")
		e.place[name] = i
	}
	return e
}

// with keeps one value for each name, since programs differ over which of two counts.
func (e environment) with(overrides []string) []string {
	merged, added := append(make([]string, 0, len(e.variables)+len(overrides)+1), e.variables...), map[string]int{}
	for _, variable := range overrides {
		name, _, _ := strings.Cut(variable, "=")
		at, set := e.place[name]
		if !set {
			at, set = added[name]
		}
		if set {
			merged[at] = variable
		} else {
			added[name], merged = len(merged), append(merged, variable)
		}
	}
	return merged
}
