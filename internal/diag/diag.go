// Package diag carries complaints about users' files, each with its place and a likely mend.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Pos is a place in a file. Line and Column count characters from 1, and are 0 when unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Diagnostic is one error or warning.
type Diagnostic struct {
	Pos     Pos
	Code    string // Oozie's code for an error, Howdah's for a warning
	Message string
	Warning bool
	// Cause is the error that the message tells of, if there is one.
	Cause error
}

func (d Diagnostic) String() string {
	text := d.Code + " " + d.Message
	if d.Warning {
		text = "warning: " + text
	}
	if d.Pos.File == "" {
		return text
	}
	return d.Pos.String() + ": " + text
}

// List collects diagnostics, so that one pass reports all of a file's mistakes.
type List []Diagnostic

// Errorf returns a list of one error.
func Errorf(pos Pos, code, format string, args ...any) List {
	return List{{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...), Cause: CauseIn(args)}}
}

// CauseIn returns the first error among a message's arguments, so that a caller can tell an outage from a mistake.
func CauseIn(args []any) error {
	for _, arg := range args {
		if err, is := arg.(error); is {
			return err
		}
	}
	return nil
}

// Errorf adds an error.
func (l *List) Errorf(pos Pos, code, format string, args ...any) {
	*l = append(*l, Errorf(pos, code, format, args...)...)
}

// Warnf adds a warning.
func (l *List) Warnf(pos Pos, code, format string, args ...any) {
	*l = append(*l, Diagnostic{Pos: pos, Code: code, Message: fmt.Sprintf(format, args...), Warning: true})
}

// Errors returns the entries that make a file invalid, in the order found.
// The first is the one that Oozie would report.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Warning })
}

// Warnings returns the entries that leave a file valid, in file order.
func (l List) Warnings() List {
	warnings := slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return !d.Warning })
	slices.SortStableFunc(warnings, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return warnings
}

// Err returns the list's errors as an error, or nil if it has none.
func (l List) Err() error {
	if errs := l.Errors(); len(errs) > 0 {
		return errs
	}
	return nil
}

// Unwrap returns the causes.
func (l List) Unwrap() (causes []error) {
	for _, d := range l {
		if d.Cause != nil {
			causes = append(causes, d.Cause)
		}
	}
	return causes
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}
