package el

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

const (
	maxPatternLength = 64 << 10
	anyCharacter     = `[\s\S]`
	lineBreaks       = `\n\r\u0085\u2028\u2029`
	notInsideCRLF    = `(?<!\r(?=\n))`
	endOfLastLine    = `(?=(?:\r\n|[` + lineBreaks + `])?\z)` + notInsideCRLF
)

// compileJavaPattern compiles a pattern in Java's dialect, by rewriting it in regexp2's, which is .NET's.
func compileJavaPattern(pattern string) (*regexp2.Regexp, error) {
	if len(pattern) > maxPatternLength {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", maxPatternLength>>10)
	}
	t := patternTranslator{rest: expandQuotes(pattern)}
	translated := t.sequence("")
	if t.err == nil && len(t.rest) > 0 {
		t.err = errors.New("it has a ) too many")
	}
	if t.err != nil {
		return nil, t.err
	}
	re, err := regexp2.Compile(translated, regexp2.OptionMaintainCaptureOrder())
	if err != nil {
		// The library's message quotes the rewritten pattern, which the author never saw.
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), " in `")
		return nil, errors.New(cause)
	}
	return re, nil
}

// expandQuotes spells out each \Q...\E as escaped characters.
func expandQuotes(pattern string) []rune {
	var out strings.Builder
	for pattern != "" {
		if quoted, found := strings.CutPrefix(pattern, `\Q`); found {
			quoted, pattern, _ = strings.Cut(quoted, `\E`)
			for _, r := range quoted {
				fmt.Fprintf(&out, `\x{%x}`, r)
			}
			continue
		}
		size := 1
		if pattern[0] == '\\' && len(pattern) > 1 {
			size = 2
		}
		out.WriteString(pattern[:size])
		pattern = pattern[size:]
	}
	return []rune(out.String())
}

// patternTranslator consumes a Java pattern. After its first error nothing is left to read.
type patternTranslator struct {
	rest  []rune
	err   error
	depth int
}

func (t *patternTranslator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.rest = nil
}

func (t *patternTranslator) at(prefix string) bool {
	return len(t.rest) >= len(prefix) && string(t.rest[:len(prefix)]) == prefix
}

func (t *patternTranslator) accept(prefix string) bool {
	found := t.at(prefix)
	if found {
		t.rest = t.rest[len(prefix):]
	}
	return found
}

func (t *patternTranslator) take() rune {
	if len(t.rest) == 0 {
		t.fail("it ends too soon")
		return 0
	}
	r := t.rest[0]
	t.rest = t.rest[1:]
	return r
}

func (t *patternTranslator) takeWhile(set string, most int) string {
	var taken []rune
	for len(taken) < most && len(t.rest) > 0 && strings.ContainsRune(set, t.rest[0]) {
		taken = append(taken, t.take())
	}
	return string(taken)
}

func (t *patternTranslator) takeUntil(end string) string {
	var taken []rune
	for t.err == nil && !t.accept(end) {
		taken = append(taken, t.take())
	}
	return string(taken)
}

func (t *patternTranslator) deeper() (leave func()) {
	if t.depth++; t.depth > maxNesting {
		t.fail("it nests deeper than the limit of %d", maxNesting)
	}
	return func() { t.depth-- }
}

// sequence translates up to the end of the pattern or of the group that it is in.
func (t *patternTranslator) sequence(flags string) string {
	defer t.deeper()()
	var out strings.Builder
	for len(t.rest) > 0 && !t.at(")") {
		if strings.Contains(flags, "x") && t.skipComment() {
			continue
		}
		atom := t.atom(&flags)
		repeat := t.takeWhile("*+?", 1)
		if repeat == "" && t.accept("{") {
			repeat = "{" + t.takeUntil("}") + "}"
			if !startsWithDigit(repeat[1:]) || strings.Trim(repeat, "{0123456789,}") != "" {
				t.fail(`%s is not a count; write \\{ for a brace`, repeat)
			}
		}
		if repeat != "" && t.accept("+") {
			out.WriteString("(?>" + atom + repeat + ")")
		} else {
			out.WriteString(atom + repeat + t.takeWhile("?", len(repeat)))
		}
	}
	return out.String()
}

func (t *patternTranslator) skipComment() bool {
	if !t.accept("#") {
		return t.takeWhile(" \t\r\n\f", 1) != ""
	}
	for len(t.rest) > 0 && !t.at("\n") {
		t.take()
	}
	return true
}

func (t *patternTranslator) atom(flags *string) string {
	multiline := strings.Contains(*flags, "m")
	switch r := t.take(); {
	case r == '(':
		return t.group(flags)
	case r == '[':
		return t.class()
	case r == '\\':
		return t.escape()
	case r == '.' && strings.Contains(*flags, "s"):
		return anyCharacter
	case r == '.':
		return `[^` + lineBreaks + `]`
	case r == '^' && multiline:
		return `(?:(?<![^` + lineBreaks + `])(?!\z)` + notInsideCRLF + `)`
	case r == '$' && multiline:
		return `(?:(?![^` + lineBreaks + `])` + notInsideCRLF + `)`
	case r == '$':
		return `(?:` + endOfLastLine + `)`
	case strings.ContainsRune("*+?{", r):
		t.fail(`%c has nothing to repeat; write \\%c for the character`, r, r)
		return ""
	default:
		return string(r)
	}
}

func (t *patternTranslator) group(flags *string) string {
	open, inner := "(", *flags
	if t.accept("?") {
		switch {
		case t.at("<=") || t.at("<!"):
			open = "(?" + t.takeWhile("<=!", 2)
		case t.accept("<"):
			open = "(?<" + t.takeUntil(">") + ">"
		case t.at("=") || t.at("!") || t.at(">"):
			open = "(?" + string(t.take())
		default:
			inner = t.changedFlags(inner)
			open = "(?-i"
			if strings.Contains(inner, "i") {
				open = "(?i"
			}
			if t.accept(")") {
				*flags = inner
				return open + ")"
			}
			if open += ":"; !t.accept(":") {
				t.fail("after (? come the flags i, m, s, u and x, or a kind of group")
			}
		}
	}
	body := t.sequence(inner)
	if !t.accept(")") {
		t.fail("a group is not closed")
	}
	return open + body + ")"
}

func (t *patternTranslator) changedFlags(flags string) string {
	const known = "imsux"
	flags += t.takeWhile(known, len(known))
	if t.accept("-") {
		for _, off := range t.takeWhile(known, len(known)) {
			flags = strings.ReplaceAll(flags, string(off), "")
		}
	}
	return flags
}

// escape translates what follows a backslash outside a class.
func (t *patternTranslator) escape() string {
	switch {
	case t.accept("R"):
		return `(?:\r\n|[\x0b\f` + lineBreaks + `])`
	case t.accept("Z"):
		return `(?:` + endOfLastLine + `)`
	case t.accept("k<"):
		return `\k<` + t.takeUntil(">") + ">"
	}
	if anchor := t.takeWhile("bBAGz", 1); anchor != "" {
		return `\` + anchor
	}
	if number := t.takeWhile("123456789", 1); number != "" {
		return `\k<` + number + ">"
	}
	if set := t.namedSet(); set != "" {
		return set
	}
	return literalRune(t.escapedRune())
}

func literalRune(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

func (t *patternTranslator) escapedRune() rune {
	const hex = "0123456789abcdefABCDEF"
	var digits string
	base := 16
	switch r := t.take(); {
	case r == 'x' && t.accept("{"):
		digits = t.takeUntil("}")
	case r == 'x':
		digits = t.takeWhile(hex, 2)
	case r == 'u':
		digits = t.takeWhile(hex, 4)
	case r == '0':
		digits, base = t.takeWhile("0123", 1)+t.takeWhile("01234567", 2), 8
	case r == 'c':
		return t.take() ^ 64
	case strings.ContainsRune("tnrfae", r):
		return rune("\t\n\r\f\a\x1b"[strings.IndexRune("tnrfae", r)])
	case '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z':
		t.fail(`\%c is not an escape`, r)
		return 0
	default:
		return r
	}
	code, err := strconv.ParseInt(digits, base, 32)
	if err != nil {
		t.fail("a character code is incomplete")
	}
	return rune(code)
}
