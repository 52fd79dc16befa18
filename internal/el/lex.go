package el

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	tokenSymbol tokenKind = iota // an operator, in its symbolic spelling, or punctuation
	tokenLiteral
	tokenName
)

type token struct {
	kind   tokenKind
	text   string // as written
	symbol string
	value  Value
}

var errUnclosed = errors.New("the expression has no closing }")

// lexer reads the tokens of one expression, from just after its "${".
type lexer struct {
	source string
	offset int
}

func (l *lexer) next() (token, error) {
	rest := strings.TrimLeft(l.source[l.offset:], " \t\r\n")
	l.offset = len(l.source) - len(rest)
	if rest == "" {
		return token{}, errUnclosed
	}
	t, err := scanToken(rest)
	l.offset += len(t.text)
	return t, err
}

func scanToken(rest string) (token, error) {
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first == '\'' || first == '"':
		return scanString(rest)
	case startsWithDigit(rest) || first == '.' && startsWithDigit(rest[1:]):
		return scanNumber(rest)
	case nameLength(rest) > 0:
		return scanWord(rest), nil
	}
	if len(rest) > 1 {
		switch pair := rest[:2]; pair {
		case "==", "!=", "<=", ">=", "&&", "||":
			return token{text: pair, symbol: pair}, nil
		}
	}
	switch {
	case strings.ContainsRune("+-*/%<>!?:()[].,}", first):
		return token{text: rest[:1], symbol: rest[:1]}, nil
	case first == '=':
		return token{}, errors.New(`unexpected "="; compare with == or eq`)
	case strings.ContainsRune("‘’“”", first):
		return token{}, fmt.Errorf("unexpected curly quote %c; write a straight one", first)
	}
	return token{}, fmt.Errorf("unexpected character %q", first)
}

func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func skipDigits(s string, i int) int {
	for startsWithDigit(s[i:]) {
		i++
	}
	return i
}

func scanNumber(rest string) (token, error) {
	whole := skipDigits(rest, 0)
	end := whole
	if strings.HasPrefix(rest[end:], ".") {
		end = skipDigits(rest, end+1)
	}
	if end < len(rest) && (rest[end] == 'e' || rest[end] == 'E') {
		exponent := end + 1
		if exponent < len(rest) && (rest[exponent] == '+' || rest[exponent] == '-') {
			exponent++
		}
		if startsWithDigit(rest[exponent:]) {
			end = skipDigits(rest, exponent)
		}
	}
	t := token{kind: tokenLiteral, text: rest[:end]}
	var err error
	if end > whole {
		t.value, err = toDouble(t.text)
	} else if t.value, err = strconv.ParseInt(t.text, 10, 64); err != nil {
		err = errors.New("a whole number must fit in 64 bits")
	}
	return t, err
}

func scanString(rest string) (token, error) {
	var value strings.Builder
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case rest[0]:
			return token{kind: tokenLiteral, text: rest[:i+1], value: value.String()}, nil
		case '\\':
			if i++; i == len(rest) || !strings.ContainsRune(`\'"`, rune(rest[i])) {
				return token{}, errors.New(`a backslash in a string escapes only \\, \' and \"; double it`)
			}
		}
		value.WriteByte(rest[i])
	}
	return token{}, errors.New("a string has no closing quote")
}

func nameLength(s string) int {
	for i, r := range s {
		if !unicode.IsLetter(r) && r != '_' && r != '$' && (i == 0 || !unicode.IsDigit(r)) {
			return i
		}
	}
	return len(s)
}

func scanWord(rest string) token {
	word := rest[:nameLength(rest)]
	switch word {
	case "true", "false":
		return token{kind: tokenLiteral, text: word, value: word == "true"}
	case "null":
		return token{kind: tokenLiteral, text: word}
	}
	if symbol := wordOperator(word); symbol != "" {
		return token{text: word, symbol: symbol}
	}
	// Only a call makes "a:b" one name; otherwise the colon belongs to "x ? a:b".
	if after, found := strings.CutPrefix(rest[len(word):], ":"); found {
		local := after[:nameLength(after)]
		if local != "" && wordOperator(local) == "" && strings.HasPrefix(strings.TrimLeft(after[len(local):], " \t\r\n"), "(") {
			word = rest[:len(word)+1+len(local)]
		}
	}
	return token{kind: tokenName, text: word}
}

func wordOperator(word string) string {
	switch word {
	case "and":
		return "&&"
	case "or":
		return "||"
	case "not":
		return "!"
	case "eq":
		return "=="
	case "ne":
		return "!="
	case "lt":
		return "<"
	case "gt":
		return ">"
	case "le":
		return "<="
	case "ge":
		return ">="
	case "div":
		return "/"
	case "mod":
		return "%"
	case "empty", "instanceof":
		return word
	}
	return ""
}
