// Package hql splits a Hive script into statements.
package hql

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Statement is one statement, without its comments and its semicolon.
type Statement struct {
	Text string
	// Lines gives the script's line for each line of Text.
	Lines []int
}

// Verb returns the statement's first word in lower case, or "!" for a command of the client's.
func (s Statement) Verb() string { return verb(s.Text) }

func verb(text string) string {
	if strings.HasPrefix(text, "!") {
		return "!"
	}
	if end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }); end >= 0 {
		text = text[:end]
	}
	return strings.ToLower(text)
}

// IsCommand reports whether the statement is one such as SET, whose text is not SQL.
func (s Statement) IsCommand() bool { return isCommand(s.Verb()) }

func isCommand(verb string) bool {
	return slices.Contains([]string{"!", "set", "reset", "dfs", "add", "list", "source", "compile"}, verb)
}

// Client is the program whose reading of a script counts.
type Client int

const (
	// Beeline trims every line and drops the empty ones, even inside a string.
	Beeline Client = iota
	// HiveCLI leaves strings as they are.
	HiveCLI
)

// Split returns the statements of a script whose lines end in "\n". An error begins with a line's number.
func Split(script string, client Client) ([]Statement, error) {
	s := splitter{client: client}
	for line := range strings.SplitSeq(script, "\n") {
		s.number++
		s.scan(line)
	}
	if s.closer != "" && !s.inCommand() {
		return s.done, fmt.Errorf("%d: what begins here is never closed with %s", s.opened, s.closer)
	}
	s.end()
	return s.done, nil
}

type splitter struct {
	client Client
	number int
	done   []Statement
	// text and lines are the statement so far, and line is the part of it on this line.
	text  strings.Builder
	lines []int
	line  []byte
	// closer ends the string, name or comment that began on the line opened.
	closer string
	opened int
	// dropping is true inside a comment that is not a hint.
	dropping bool
	// continued is true if this line began inside a string.
	continued bool
}

func (s *splitter) inString() bool { return s.closer == "'" || s.closer == `"` }

func (s *splitter) inCommand() bool {
	if s.text.Len() > 0 {
		return isCommand(verb(s.text.String()))
	}
	const enough = 16
	start := 0
	for start < len(s.line) && s.line[start] <= ' ' {
		start++
	}
	return isCommand(verb(string(s.line[start:min(len(s.line), start+enough)])))
}

func (s *splitter) scan(line string) {
	s.continued = s.inString()
	switch trimmed := strings.TrimSpace(line); {
	case s.closer == "" && strings.HasPrefix(trimmed, "#"):
		return
	case s.closer == "" && s.text.Len() == 0 && strings.HasPrefix(trimmed, "!"):
		s.line = append(s.line, trimmed...)
		s.end()
		return
	}
	for line != "" {
		if s.closer != "" {
			line = s.inside(line)
		} else {
			line = s.outside(line)
		}
	}
	// A lone apostrophe in a command, as in set title=Ann's; must not swallow the statements after it.
	if s.inString() && s.inCommand() {
		if rest, ended := strings.CutSuffix(strings.TrimSpace(string(s.line)), ";"); ended {
			s.line, s.closer = []byte(rest), ""
			s.end()
			return
		}
	}
	s.endLine()
}

func (s *splitter) inside(rest string) string {
	size := 1
	switch {
	case s.inString() && rest[0] == '\\':
		size = min(2, len(rest))
	case strings.HasPrefix(rest, s.closer):
		size, s.closer = len(s.closer), ""
	}
	if !s.dropping {
		s.line = append(s.line, rest[:size]...)
	}
	s.dropping = s.dropping && s.closer != ""
	return rest[size:]
}

func (s *splitter) outside(rest string) string {
	size := 1
	switch c := rest[0]; {
	case strings.HasPrefix(rest, "--"):
		return ""
	case c == ';':
		s.end()
		return rest[1:]
	case strings.HasPrefix(rest, `\;`):
		rest = rest[1:]
	case c == '\\':
		size = min(2, len(rest))
	case c == '\'' || c == '"' || c == '`' && !s.inCommand():
		s.closer, s.opened = rest[:1], s.number
	case strings.HasPrefix(rest, "/*") && !s.inCommand(): // in a command, it is part of a path
		size, s.closer, s.opened = 2, "*/", s.number
		if s.dropping = !strings.HasPrefix(rest, "/*+"); s.dropping {
			s.line = append(s.line, ' ')
			return rest[size:]
		}
	}
	s.line = append(s.line, rest[:size]...)
	return rest[size:]
}

func (s *splitter) endLine() {
	line, verbatim := string(s.line), s.client == HiveCLI
	blank := func(r rune) bool { return r <= ' ' }
	if !verbatim || !s.continued {
		line = strings.TrimLeftFunc(line, blank)
	}
	if !verbatim || !s.inString() {
		line = strings.TrimRightFunc(line, blank)
	}
	if line != "" || verbatim && s.continued {
		if len(s.lines) > 0 {
			s.text.WriteByte('\n')
		}
		s.text.WriteString(line)
		s.lines = append(s.lines, s.number)
	}
	s.line, s.continued = s.line[:0], false
}

func (s *splitter) end() {
	if s.endLine(); s.text.Len() > 0 {
		s.done = append(s.done, Statement{Text: s.text.String(), Lines: s.lines})
	}
	s.text, s.lines = strings.Builder{}, nil
}
