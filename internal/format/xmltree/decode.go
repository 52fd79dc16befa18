package xmltree

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// toUTF8 decodes a document as appendix F of the XML specification says: by its byte order mark,
// else by its declaration. mislabelled names the declared encoding when the bytes are also
// well-formed UTF-8, which text in another encoding next to never is.
func toUTF8(data []byte) (text []byte, mislabelled string, err error) {
	from := encoding.Nop
	switch label := declaredEncoding(data); {
	case bytes.HasPrefix(data, []byte("<\x00")):
		from = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00<")):
		from = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case label == "" || strings.HasPrefix(label, "utf"):
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
	default:
		if from, err = htmlindex.Get(label); err != nil {
			return nil, "", fmt.Errorf("the declared encoding %q is not known; save the file as UTF-8", label)
		}
		if utf8.Valid(data) {
			return data, label, nil
		}
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data)
	return text, "", err
}

func declaredEncoding(data []byte) string {
	data = bytes.TrimLeft(data, " \t\r\n")
	if !bytes.HasPrefix(data, []byte("<?xml")) {
		return ""
	}
	declaration, _, _ := bytes.Cut(data, []byte("?>"))
	_, rest, _ := bytes.Cut(declaration, []byte("encoding"))
	words := bytes.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("= \t\r\n\"'", r) })
	if len(words) == 0 {
		return ""
	}
	return strings.ToLower(string(words[0]))
}

// Text returns a document as UTF-8, or "" if Parse would refuse its encoding.
func Text(data []byte) string {
	text, _, _ := toUTF8(data)
	return string(text)
}
