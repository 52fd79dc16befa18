// Package xmltree reads an XML file into a tree whose elements know their line and column.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/howdah-dev/howdah/internal/diag"
)

// Limits on one document.
const (
	MaxFileSize = 64 << 20
	MaxNesting  = 64
	MaxElements = 2_000_000
	maxAttrs    = 256
)

// Oozie's codes for a file that is not XML, and for one that is too big.
const (
	CodeMalformed = "E0700"
	CodeTooLarge  = "E0736"
)

// Node is an element.
type Node struct {
	Space, Name string
	Pos         diag.Pos
	Attrs       []xml.Attr // without namespace declarations
	Text        string     // its own character data, joined
	Children    []*Node
}

// Attr returns the value of an attribute that has no namespace.
func (n *Node) Attr(name string) (string, bool) {
	for _, attr := range n.Attrs {
		if attr.Name == (xml.Name{Local: name}) {
			return attr.Value, true
		}
	}
	return "", false
}

// Child returns the first child of that name, or nil. A nil node has none.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	for _, child := range n.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// Parse reads a document. It expands no entity beyond XML's own five, and opens nothing.
// With an error, it still returns what it read of the root, so that a caller can tell what the file is.
func Parse(file string, data []byte) (*Node, diag.List) {
	if len(data) > MaxFileSize {
		return nil, diag.Errorf(diag.Pos{File: file}, CodeTooLarge, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	text, mislabelled, err := toUTF8(data)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{File: file, Line: 1, Column: 1}, CodeMalformed, "%v", err)
	}
	p := parser{text: text, mislabelled: mislabelled, pos: diag.Pos{File: file, Line: 1, Column: 1}}
	if err := p.run(); err != nil {
		code := CodeMalformed
		if errors.Is(err, errLimit) {
			code = CodeTooLarge
		}
		return p.root, diag.Errorf(p.pos, code, "%v", err)
	}
	return p.root, nil
}

var errLimit = errors.New("the limit")

type parser struct {
	text        []byte
	mislabelled string
	pos         diag.Pos
	offset      int // of pos in text
	root        *Node
	open        []openElement
	elements    int
}

type openElement struct {
	node *Node
	text []byte
}

func (p *parser) run() error {
	decoder := xml.NewDecoder(bytes.NewReader(p.text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		p.advance(int(decoder.InputOffset()))
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && p.root == nil:
			return errors.New("the file holds no XML element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			p.advance(int(decoder.InputOffset()) - 1)
			return p.explain(err)
		}
		if err := p.take(token); err != nil {
			return err
		}
	}
}

// advance counts only the new bytes, so that a document on one line costs no more than any other.
func (p *parser) advance(offset int) {
	for ; p.offset < offset; p.offset++ {
		switch b := p.text[p.offset]; {
		case b == '\r', b == '\n' && (p.offset == 0 || p.text[p.offset-1] != '\r'):
			p.pos.Line++
			p.pos.Column = 1
		case b != '\n' && utf8.RuneStart(b):
			p.pos.Column++
		}
	}
}

func (p *parser) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(token)
	case xml.EndElement:
		last := p.open[len(p.open)-1]
		last.node.Text = string(last.text)
		p.open = p.open[:len(p.open)-1]
	case xml.CharData:
		if len(p.open) > 0 {
			last := &p.open[len(p.open)-1]
			last.text = append(last.text, token...)
			return p.checkLabel(string(token))
		}
		if stray := bytes.Trim(token, " \t\r\n\uFEFF\u00A0"); len(stray) > 0 {
			return fmt.Errorf("the text %q is outside the root element", diag.Excerpt(string(stray)))
		}
	case xml.Directive:
		return errors.New("a DOCTYPE or entity declaration is not allowed; remove it")
	}
	return nil
}

func (p *parser) start(token xml.StartElement) error {
	switch p.elements++; {
	case p.elements > MaxElements:
		return fmt.Errorf("the file has more elements than %w of %d", errLimit, MaxElements)
	case len(p.open) == MaxNesting:
		return fmt.Errorf("elements nest deeper than %w of %d", errLimit, MaxNesting)
	case len(token.Attr) > maxAttrs:
		return fmt.Errorf("<%s> has more attributes than %w of %d", token.Name.Local, errLimit, maxAttrs)
	case len(p.open) == 0 && p.root != nil:
		return fmt.Errorf("<%s> comes after the end of the root element <%s>", token.Name.Local, p.root.Name)
	}
	node := &Node{Space: token.Name.Space, Name: token.Name.Local, Pos: p.pos}
	if p.root == nil {
		p.root = node
	} else {
		parent := p.open[len(p.open)-1].node
		parent.Children = append(parent.Children, node)
	}
	p.open = append(p.open, openElement{node: node})
	for i, attr := range token.Attr {
		for _, earlier := range token.Attr[:i] {
			if earlier.Name == attr.Name {
				return fmt.Errorf("<%s> has the attribute %q twice", node.Name, attr.Name.Local)
			}
		}
		if err := p.checkLabel(attr.Value); err != nil {
			return err
		}
		if attr.Name.Space != "xmlns" && attr.Name.Local != "xmlns" {
			node.Attrs = append(node.Attrs, attr)
		}
	}
	return nil
}

func (p *parser) checkLabel(value string) error {
	if p.mislabelled == "" || len(value) == utf8.RuneCountInString(value) {
		return nil
	}
	return fmt.Errorf(`the file declares the encoding %s but %q reads as UTF-8; save it as UTF-8 and declare encoding="UTF-8"`,
		p.mislabelled, diag.Excerpt(value))
}

// explain turns the decoder's complaint into one with a likely mend.
func (p *parser) explain(err error) error {
	message := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	switch {
	case strings.Contains(message, "invalid UTF-8"):
		message = `the text is not UTF-8; save the file as UTF-8, or declare its encoding as in <?xml version="1.0" encoding="GBK"?>`
	case strings.Contains(message, "entity"):
		message += "; write & as &amp;"
	case strings.Contains(message, "after <"), strings.Contains(message, "unescaped <"):
		message += "; write < as &lt;"
	case strings.Contains(message, "unquoted"):
		message += `; put the value in plain " quotes`
	case len(p.open) > 0 && (strings.Contains(message, "EOF") || strings.Contains(message, "closed by")):
		last := p.open[len(p.open)-1].node
		message += fmt.Sprintf("; <%s> on line %d is not closed", last.Name, last.Pos.Line)
	}
	return errors.New(diag.Excerpt(message))
}
