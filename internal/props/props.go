// Package props holds named text values: a job's properties, an action's configuration,
// a step's captured output.
package props

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/el"
)

// Map is a set of properties. Its values may hold el.Gap marks; Get and Sorted leave them out.
type Map map[string]string

// Get returns a property's value, or "".
func (m Map) Get(name string) string { return el.StripGaps(m[name]) }

// Sorted yields the properties by name.
func (m Map) Sorted() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if !yield(name, m.Get(name)) {
				return
			}
		}
	}
}

// Merge returns all the layers' properties in a new map. Later layers win.
func Merge(layers ...Map) Map {
	merged := Map{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// Overlay sets properties as Oozie does, where an empty value counts as not set and so hides no other.
func (m Map) Overlay(layer Map) {
	for name, value := range layer {
		if _, set := m[name]; !set || el.Trim(el.StripGaps(value)) != "" {
			m[name] = value
		}
	}
}

// List splits a comma-separated list, and leaves out what is empty.
func List(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
