package props

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/el"
)

// Limits on expansion, which a few lines that each double the last could otherwise make endless.
const (
	maxExpandedSize = 64 << 20
	maxDepth        = 10_000
)

// Expand trims each value and replaces each ${name} in it with that property's value, as Hadoop
// does. A name that is no property stays as written. An empty value leaves an el.Gap.
func Expand(m Map) (Map, error) {
	x := expander{raw: m, done: make(Map, len(m)), open: map[string]int{}}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if _, err := x.value(name); err != nil {
			return nil, err
		}
	}
	return x.done, nil
}

type expander struct {
	raw, done Map
	chain     []string       // the properties being expanded, outermost first
	open      map[string]int // their places in chain
	size      int
}

func (x *expander) value(name string) (string, error) {
	if value, ok := x.done[name]; ok {
		return value, nil
	}
	if start, ok := x.open[name]; ok {
		return "", fmt.Errorf("property %q refers to itself: %s -> %s", name, strings.Join(x.chain[start:], " -> "), name)
	}
	if len(x.chain) == maxDepth {
		return "", fmt.Errorf("property %q nests deeper than the limit of %d", x.chain[0], maxDepth)
	}
	x.open[name] = len(x.chain)
	x.chain = append(x.chain, name)
	value, err := x.substitute(el.Trim(x.raw[name]))
	x.chain = x.chain[:len(x.chain)-1]
	delete(x.open, name)
	x.done[name] = value
	return value, err
}

// substitute works from the innermost braces out, so that ${url_${env}} finds its name first.
func (x *expander) substitute(text string) (string, error) {
	if !strings.Contains(text, "${") {
		return text, nil
	}
	var out []byte
	var opens []int
	for i := range len(text) {
		out = append(out, text[i])
		if text[i] == '{' && i > 0 && text[i-1] == '$' {
			opens = append(opens, len(out)-2)
		}
		if text[i] != '}' || len(opens) == 0 {
			continue
		}
		open := opens[len(opens)-1]
		name := el.StripGaps(string(out[open+2 : len(out)-1]))
		if _, defined := x.raw[name]; !defined {
			opens = nil // nothing around an unknown name can be a name
			continue
		}
		opens = opens[:len(opens)-1]
		value, err := x.value(name)
		if err != nil {
			return "", err
		}
		if x.size += len(value); x.size > maxExpandedSize {
			return "", fmt.Errorf("at %q the properties expand past the limit of %d MiB", x.chain[0], maxExpandedSize>>20)
		}
		if value == "" {
			value = el.Gap
		}
		out = append(out[:open], value...)
	}
	return string(out), nil
}
