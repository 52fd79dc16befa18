package hql

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of a file that is UTF-8, or whatever its byte order mark says, with "\n" between lines.
func Decode(content []byte) (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(encoding.Nop.NewDecoder()), string(content))
	if err == nil && strings.ContainsRune(text, 0) {
		err = errors.New("the file is binary, or UTF-16 with no byte order mark; save it as UTF-8")
	}
	// Files joined with cat have a byte order mark at the start of each part.
	return strings.NewReplacer("\r\n\uFEFF", "\n", "\n\uFEFF", "\n", "\r\n", "\n", "\r", "\n").Replace(text), err
}

// FirstGarbled returns the first line at which a statement is not UTF-8, or 0. A comment in another encoding does no harm.
func FirstGarbled(statements []Statement) int {
	for _, statement := range statements {
		for i, line := range strings.Split(statement.Text, "\n") {
			if !utf8.ValidString(line) {
				return statement.Lines[i]
			}
		}
	}
	return 0
}
