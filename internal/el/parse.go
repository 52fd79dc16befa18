package el

import (
	"fmt"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
)

// Limits on one expression. They bound the stack, and the work that nested calls repeat.
const (
	maxNesting = 64
	maxTokens  = 100_000
)

type (
	node     any
	literal  struct{ value Value }
	variable struct{ name string }
	member   struct{ of, key node }
	unary    struct {
		op      string
		operand node
	}
	binary struct {
		op          string
		left, right node
	}
	choice struct{ condition, then, otherwise node }
	call   struct {
		name string
		args []node
	}
)

// walk visits n and everything under it.
func walk(n node, visit func(node)) {
	visit(n)
	var children []node
	switch n := n.(type) {
	case member:
		children = []node{n.of, n.key}
	case unary:
		children = []node{n.operand}
	case binary:
		children = []node{n.left, n.right}
	case choice:
		children = []node{n.condition, n.then, n.otherwise}
	case call:
		children = n.args
	}
	for _, child := range children {
		walk(child, visit)
	}
}

// parser is recursive descent. After its first error it sees only "}", so every loop ends.
type parser struct {
	lexer
	token         token
	err           error
	depth, tokens int
}

// parseExpression parses the ${...} that source starts with, and returns its length.
func parseExpression(source string) (node, int, error) {
	p := parser{lexer: lexer{source: source, offset: len("${")}}
	p.advance()
	expr := p.expression()
	if p.token.symbol != "}" {
		p.unexpected("an operator or }")
	}
	if p.err == nil {
		return expr, p.offset, nil
	}
	if end := strings.IndexByte(source[p.offset-1:], '}'); end >= 0 {
		return nil, p.offset + end, p.err
	}
	return nil, len(source), p.err
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.token = token{symbol: "}"}
}

func (p *parser) unexpected(want string) {
	p.fail(fmt.Errorf("expected %s but found %q", want, diag.Excerpt(p.token.text)))
}

func (p *parser) advance() {
	if p.err != nil {
		return
	}
	var err error
	if p.token, err = p.next(); err != nil {
		p.fail(err)
	}
	if p.tokens++; p.tokens > maxTokens {
		p.fail(fmt.Errorf("the expression is longer than the limit of %d terms", maxTokens))
	}
}

func (p *parser) accept(symbol string) bool {
	if p.token.symbol != symbol {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected(fmt.Sprintf("%q", symbol))
	}
}

func (p *parser) nested(parse func() node) node {
	if p.depth++; p.depth > maxNesting {
		p.fail(fmt.Errorf("the expression nests deeper than the limit of %d", maxNesting))
	}
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser) expression() node { return p.nested(p.choice) }

func (p *parser) choice() node {
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	then := p.expression()
	p.expect(":")
	// A ladder of choices reads as a list, so it doesn't count as nesting.
	return choice{condition, then, p.choice()}
}

func precedence(symbol string) int {
	switch symbol {
	case "||":
		return 1
	case "&&":
		return 2
	case "==", "!=":
		return 3
	case "<", ">", "<=", ">=":
		return 4
	case "+", "-":
		return 5
	case "*", "/", "%":
		return 6
	}
	return 0
}

func (p *parser) binary(weakest int) node {
	left := p.unary()
	for op := p.token.symbol; precedence(op) >= weakest; op = p.token.symbol {
		p.advance()
		left = binary{op, left, p.binary(precedence(op) + 1)}
	}
	return left
}

func (p *parser) unary() node {
	if op := p.token.symbol; op == "-" || op == "!" || op == "empty" {
		p.advance()
		return unary{op, p.nested(p.unary)}
	}
	value := p.primary()
	for {
		switch {
		case p.accept("."):
			if p.token.kind != tokenName {
				p.unexpected("a name after the dot")
			}
			value = member{value, literal{p.token.text}}
			p.advance()
		case p.accept("["):
			value = member{value, p.expression()}
			p.expect("]")
		default:
			return value
		}
	}
}

func (p *parser) primary() node {
	switch t := p.token; {
	case t.kind == tokenLiteral:
		p.advance()
		return literal{t.value}
	case t.kind == tokenName:
		if p.advance(); p.accept("(") {
			return call{t.text, p.arguments()}
		}
		return variable{t.text}
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	}
	p.unexpected("a value")
	return literal{}
}

func (p *parser) arguments() []node {
	if p.accept(")") {
		return nil
	}
	args := []node{p.expression()}
	for p.accept(",") {
		args = append(args, p.expression())
	}
	p.expect(")")
	return args
}
