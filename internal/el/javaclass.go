package el

import (
	"strings"
	"unicode"
)

// class translates a character class, after its "[". .NET has no unions or intersections of
// classes, so they become alternatives and look-aheads.
func (t *patternTranslator) class() string {
	defer t.deeper()()
	negated := t.accept("^")
	matcher := t.union(true)
	for t.accept("&&") {
		matcher = "(?:(?=" + matcher + ")" + t.union(false) + ")"
	}
	if !t.accept("]") {
		t.fail("a [ is not closed")
	}
	if negated {
		return "(?:(?!" + matcher + ")" + anyCharacter + ")"
	}
	return matcher
}

func (t *patternTranslator) union(first bool) string {
	var choices []string
	var ranges strings.Builder
	for ; len(t.rest) > 0 && !t.at("&&") && (first || !t.at("]")); first = false {
		low := t.take()
		switch low {
		case '[':
			choices = append(choices, t.class())
			continue
		case '\\':
			if set := t.namedSet(); set != "" {
				choices = append(choices, set)
				continue
			}
			low = t.escapedRune()
		}
		ranges.WriteString(literalRune(low))
		if !t.at("-]") && !t.at("-[") && t.accept("-") {
			high := t.take()
			if high == '\\' {
				high = t.escapedRune()
			}
			ranges.WriteString("-" + literalRune(high))
		}
	}
	if ranges.Len() > 0 {
		choices = append(choices, "["+ranges.String()+"]")
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return "(?>" + strings.Join(choices, "|") + ")"
}

// namedSet translates \d, \p{Alpha} and their like, after the backslash. It returns "" for other escapes.
func (t *patternTranslator) namedSet() string {
	letter := t.takeWhile("dDsSwWhHvVpP", 1)
	if letter == "" {
		return ""
	}
	name := strings.ToLower(letter)
	if name == "p" {
		if name = string(t.take()); name == "{" {
			name = t.takeUntil("}")
		}
	}
	members := setMembers(name)
	if members == "" {
		t.fail(`\p{%s} is not a known class of characters`, name)
	}
	if unicode.IsUpper(rune(letter[0])) {
		return "[^" + members + "]"
	}
	return "[" + members + "]"
}

// setMembers keeps Java's meanings: its short and POSIX classes are ASCII only.
func setMembers(name string) string {
	ascii := map[string]string{
		"d": `0-9`, "Digit": `0-9`, "w": `a-zA-Z0-9_`, "s": ` \t-\r`, "Space": ` \t-\r`,
		"h": ` \t\u00a0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000`, "v": `\x0b\f` + lineBreaks,
		"Lower": `a-z`, "Upper": `A-Z`, "Alpha": `a-zA-Z`, "Alnum": `a-zA-Z0-9`, "XDigit": `0-9a-fA-F`,
		"Punct": `!-/:-@\x5b-\x60\x7b-~`, "Graph": `!-~`, "Print": ` -~`, "Blank": ` \t`,
		"Cntrl": `\x00-\x1f\x7f`, "ASCII": `\x00-\x7f`,
	}
	if members, ok := ascii[name]; ok {
		return members
	}
	for _, prefix := range []string{"Is", "script=", "sc=", "general_category=", "gc="} {
		name = strings.TrimPrefix(name, prefix)
	}
	if unicode.Categories[name] != nil || unicode.Scripts[name] != nil {
		return `\p{` + name + `}`
	}
	return ""
}
