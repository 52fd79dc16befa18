package props

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/howdah-dev/howdah/internal/diag"
)

// CodeBadProperties is Oozie's code for a configuration that cannot be read.
const CodeBadProperties = "E0307"

// ParseFile reads a .properties file: UTF-8, or whatever its byte order mark says.
func ParseFile(file string, data []byte) (Map, diag.List) {
	data, _, err := transform.Bytes(textunicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: file}, CodeBadProperties, "%v", err)
	}
	m := Map{}
	var problems diag.List
	for number, line := range logicalLines(string(data)) {
		pos := diag.Pos{File: file, Line: number, Column: 1}
		if strings.ContainsRune(line, 0) {
			return nil, diag.Errorf(pos, CodeBadProperties, "the file is binary, or UTF-16 with no byte order mark; save it as UTF-8")
		}
		// Files joined with cat have a byte order mark at the start of each part.
		line = strings.TrimPrefix(line, "\uFEFF")
		name, value, err := parseLine(line)
		switch odd := strings.IndexFunc(name, looksLikeSyntax); {
		case strings.HasPrefix(line, "#"):
		case err != nil:
			problems.Errorf(pos, CodeBadProperties, "%v", err)
		case !utf8.ValidString(line):
			problems.Errorf(pos, CodeBadProperties, "the line is not UTF-8; save the file as UTF-8")
		case odd >= 0 && !strings.Contains(name, "#"):
			r, _ := utf8.DecodeRuneInString(name[odd:])
			problems.Errorf(pos, CodeBadProperties, "the name %q holds the character %U; retype it with plain spaces and =", diag.Excerpt(name), r)
		case name != "":
			m[name] = value
		}
	}
	return m, problems
}

// looksLikeSyntax spots what a word processor or input method puts in place of a space or "=".
// Java would make it part of the name, and the property would silently keep its default.
func looksLikeSyntax(r rune) bool {
	return r == '＝' || r == '\u200B' || r > unicode.MaxASCII && unicode.IsSpace(r)
}
