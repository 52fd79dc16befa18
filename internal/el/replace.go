package el

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeLimit stops a pattern that backtracks without end from holding up the engine.
const matchTimeLimit = 2 * time.Second

var errSlowPattern = fmt.Errorf("the pattern took longer than the limit of %v to match", matchTimeLimit)

// replaceAll is Java's String.replaceAll.
func replaceAll(args []Value) (Value, error) {
	text, pattern, replacement := ToString(args[0]), ToString(args[1]), ToString(args[2])
	if args[0] == nil || args[1] == nil {
		return text, nil
	}
	re, err := compileJavaPattern(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s is not a regular expression: %w", describe(pattern), err)
	}
	re.MatchTimeout = matchTimeLimit
	var out strings.Builder
	runes, copied, began := []rune(text), 0, time.Now()
	match, err := re.FindRunesMatch(runes)
	for ; match != nil && err == nil; match, err = re.FindNextMatch(match) {
		out.WriteString(string(runes[copied:match.RuneIndex]))
		copied = match.RuneIndex + match.RuneLength
		if err := expandReplacement(&out, replacement, match); err != nil {
			return nil, err
		}
		if time.Since(began) > matchTimeLimit {
			return nil, errSlowPattern
		}
	}
	if err != nil {
		return nil, errSlowPattern
	}
	return out.String() + string(runes[copied:]), nil
}

func expandReplacement(out *strings.Builder, replacement string, match *regexp2.Match) error {
	for rest := replacement; rest != ""; {
		first := rest[0]
		switch rest = rest[1:]; {
		case first == '$':
			group, after, err := referencedGroup(rest, match)
			if err != nil {
				return err
			}
			out.WriteString(group.String())
			rest = after
		case first != '\\':
			out.WriteByte(first)
		case rest == "":
			return errors.New("the replacement ends in a backslash")
		default:
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
		if out.Len() > MaxTextSize {
			return errTooLong
		}
	}
	return nil
}

// referencedGroup reads what follows a $: a name in braces, or as many digits as name a group.
func referencedGroup(rest string, match *regexp2.Match) (*regexp2.Group, string, error) {
	if braced, found := strings.CutPrefix(rest, "{"); found {
		name, after, closed := strings.Cut(braced, "}")
		if group := match.GroupByName(name); closed && group != nil && !startsWithDigit(name) {
			return group, after, nil
		}
		return nil, "", fmt.Errorf("the pattern has no group named %s", describe(name))
	}
	if !startsWithDigit(rest) {
		return nil, "", errors.New(`a $ in the replacement must name a group; write \\$ for a dollar sign`)
	}
	number := int(rest[0] - '0')
	for rest = rest[1:]; startsWithDigit(rest) && number*10+int(rest[0]-'0') < match.GroupCount(); rest = rest[1:] {
		number = number*10 + int(rest[0]-'0')
	}
	if number >= match.GroupCount() {
		return nil, "", fmt.Errorf("the pattern has no group %d", number)
	}
	return match.GroupByNumber(number), rest, nil
}
