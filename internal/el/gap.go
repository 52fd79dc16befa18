package el

import "strings"

// Gap marks the place where an expression came out empty. It travels inside the text, through
// nested properties and into sub-workflows, so that a delete can see that a part of its path
// is missing. It is a Unicode noncharacter, which is set aside for such internal use.
const Gap = "\uFDD0"

// StripGaps returns text as users see it.
func StripGaps(text string) string { return strings.ReplaceAll(text, Gap, "") }

// evalMarked follows the operations that pass text through, so that a gap inside them shows.
// A literal is never a gap: an empty string that the author wrote out is meant.
func evalMarked(n node, env Env) (string, error) {
	switch n := n.(type) {
	case literal:
		if n.value != nil {
			return ToString(n.value), nil
		}
	case choice:
		branch, err := n.pick(env)
		if err != nil {
			return "", err
		}
		return evalMarked(branch, env)
	case call:
		if text, handled, err := evalMarkedCall(n, env); handled {
			return text, err
		}
	}
	value, err := evalRaw(n, env)
	text := ToString(value)
	if text == "" {
		text = Gap
	}
	return text, err
}

func evalMarkedCall(n call, env Env) (text string, handled bool, err error) {
	switch n.name {
	case "concat":
		left, err := evalMarked(n.args[0], env)
		if err != nil {
			return "", true, err
		}
		right, err := evalMarked(n.args[1], env)
		if err == nil && len(left)+len(right) > MaxTextSize {
			return "", true, errTooLong
		}
		return left + right, true, err
	case "firstNotNull":
		args, err := evalAll(n.args, env)
		if err != nil {
			return "", true, err
		}
		chosen := n.args[0]
		if args[0] == nil {
			chosen = n.args[1]
		}
		text, err = evalMarked(chosen, env)
		return text, true, err
	case "trim", "replaceAll", "appendAll", "urlEncode":
		value, err := eval(n, env)
		if err != nil {
			return "", true, err
		}
		text = ToString(value)
		source, err := evalMarked(n.args[0], env)
		inserted := ""
		if at := map[string]int{"replaceAll": 2, "appendAll": 1}[n.name]; at > 0 && err == nil {
			inserted, err = evalMarked(n.args[at], env)
		}
		if text == "" || strings.Contains(source+inserted, Gap) {
			text += Gap
		}
		return text, true, err
	}
	return "", false, nil
}
