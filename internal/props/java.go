package props

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const blanks = " \t\f"

// SyntaxError is a line that Java's Properties.load refuses too.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse reads Java's properties format. Bytes outside ASCII pass through unchanged.
func Parse(text string) (Map, error) {
	m := Map{}
	for number, line := range logicalLines(text) {
		name, value, err := parseLine(line)
		if err != nil {
			return nil, &SyntaxError{number, err.Error()}
		}
		m[name] = value
	}
	return m, nil
}

// logicalLines joins continued lines and drops comments. It yields the number of each one's first line.
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		first := 0
		for number := 1; text != ""; number++ {
			var line string
			line, text = cutLine(text)
			line = strings.TrimLeft(line, blanks)
			if joined.Len() == 0 {
				if line == "" || line[0] == '#' || line[0] == '!' {
					continue
				}
				first = number
			}
			continued := (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1
			if continued {
				line = line[:len(line)-1]
			}
			joined.WriteString(line)
			if !continued || text == "" {
				if !yield(first, joined.String()) {
					return
				}
				joined.Reset()
			}
		}
	}
}

func cutLine(text string) (line, rest string) {
	end := strings.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text, ""
	case strings.HasPrefix(text[end:], "\r\n"):
		return text[:end], text[end+2:]
	}
	return text[:end], text[end+1:]
}

func parseLine(line string) (name, value string, err error) {
	end := 0
	for end < len(line) && strings.IndexByte("=:"+blanks, line[end]) < 0 {
		if line[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(line))
	rest := strings.TrimLeft(line[end:], blanks)
	if rest != "" && (rest[0] == '=' || rest[0] == ':') {
		rest = strings.TrimLeft(rest[1:], blanks)
	}
	if name, err = unescape(line[:end]); err == nil {
		value, err = unescape(rest)
	}
	return name, value, err
}

func unescape(text string) (string, error) {
	var out []byte
	for {
		plain, rest, found := strings.Cut(text, `\`)
		if out = append(out, plain...); !found || rest == "" {
			return string(out), nil
		}
		text = rest[1:]
		if control := strings.IndexByte("tnrf", rest[0]); control >= 0 {
			out = append(out, "\t\n\r\f"[control])
			continue
		}
		if rest[0] != 'u' {
			out = append(out, rest[0])
			continue
		}
		r, ok := codeUnit(text)
		if !ok {
			return "", fmt.Errorf(`\u must be followed by four hex digits; write a backslash as \\`)
		}
		text = text[4:]
		if next, escaped := strings.CutPrefix(text, `\u`); escaped {
			low, _ := codeUnit(next)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r, text = pair, next[4:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
}

func codeUnit(text string) (rune, bool) {
	unit, err := strconv.ParseUint(text[:min(4, len(text))], 16, 16)
	return rune(unit), err == nil && len(text) >= 4
}

// Format writes properties so that Parse, and Java, read them back exactly.
func Format(m Map) string {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m)) {
		writeEscaped(&out, name, true)
		out.WriteByte('=')
		writeEscaped(&out, m[name], false)
		out.WriteByte('\n')
	}
	return out.String()
}

func writeEscaped(out *strings.Builder, text string, isName bool) {
	for i := range len(text) {
		c := text[i]
		if control := strings.IndexByte("\t\n\r\f", c); control >= 0 {
			out.WriteByte('\\')
			c = "tnrf"[control]
		} else if strings.IndexByte(`\=:#!`, c) >= 0 || c == ' ' && (isName || i == 0) {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
}
