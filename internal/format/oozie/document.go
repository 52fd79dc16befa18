package oozie

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Oozie's codes for a value that is wrong, and for an expression that is.
const (
	CodeBadValue      = "E1003"
	CodeBadExpression = "E1004"
)

// Document is a coordinator or a bundle whose grammar has been checked. What it means depends on a job's properties.
type Document struct {
	Parameters []model.Parameter
	root       *xmltree.Node
}

// NewDocument checks a definition of the kind coordinator or bundle. With an error it returns no document.
func NewDocument(root *xmltree.Node, kind string) (*Document, diag.List) {
	if root.Name != kind+"-app" {
		return nil, diag.Errorf(root.Pos, CodeSchema, "the root element is <%s>, but a %s's is <%[2]s-app>", root.Name, kind)
	}
	problems := checkRoot(root, kind)
	document := &Document{root: root, Parameters: parameters(root.Child("parameters"), &problems)}
	if len(problems) > 0 {
		return nil, problems
	}
	return document, nil
}

// filler evaluates the parts of a document that are fixed at submission.
// With nil properties it passes over whatever needs one.
type filler struct {
	conf     props.Map
	problems diag.List
	// incomplete is true once something has been passed over.
	incomplete bool
	// called is what the last expression's coord:days() or the like stood for.
	called calendar.Frequency
}

// source is a text in a document, with the name by which a complaint knows it.
type source struct {
	title, text string
	pos         diag.Pos
}

func ofAttr(node *xmltree.Node, name string) source {
	return source{name + " of " + describe(node), attr(node, name), node.Pos}
}

func ofText(node *xmltree.Node) source {
	if node == nil {
		return source{}
	}
	return source{"<" + node.Name + ">", text(node), node.Pos}
}

// marked returns a text evaluated, with its gaps marked, and false if that cannot be done.
func (f *filler) marked(s source) (string, bool) {
	f.called = calendar.Frequency{Unit: calendar.Minute}
	text, err := el.Parse(s.text).EvalMarked(el.Env{Variable: f.variable, Function: f.function})
	undefined, isUndefined := errors.AsType[*el.UndefinedError](err)
	switch {
	case isUndefined && f.conf == nil:
		f.incomplete = true
	case isUndefined:
		f.problems.Errorf(s.pos, CodeBadExpression, "%s: %s%s", s.title, strings.Replace(err.Error(), "wf:conf", "coord:conf", 1), diag.DidYouMean(undefined.Name, maps.Keys(f.conf)))
	case err != nil:
		f.problems.Errorf(s.pos, CodeBadExpression, "%s: %v", s.title, err)
	}
	return el.Trim(text), err == nil
}

// fill evaluates a text and parses it. It gives the zero value for one that is wrong or not known.
func fill[T any](f *filler, s source, parse func(string) (T, error)) (value T, ok bool) {
	text, ok := f.marked(s)
	if !ok {
		return value, false
	}
	parsed, err := parse(el.Trim(el.StripGaps(text)))
	if err != nil {
		f.problems.Errorf(s.pos, CodeBadValue, "%s: %v", s.title, err)
		return value, false
	}
	return parsed, true
}

// fillOr is fill for a text that may be missing or empty.
func fillOr[T any](f *filler, s source, otherwise T, parse func(string) (T, error)) T {
	value, _ := fill(f, s, func(text string) (T, error) {
		if text == "" {
			return otherwise, nil
		}
		return parse(text)
	})
	return value
}

func nonEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

func wholeNumber(text string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", diag.Excerpt(text))
	}
	return int(n), nil
}

// truth is stricter than Oozie, to which a misspelt "true" means false.
func truth(text string) (bool, error) {
	value, err := strconv.ParseBool(strings.ToLower(text))
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", diag.Excerpt(text))
	}
	return value, nil
}

func (f *filler) variable(name string) (string, bool) {
	if model.IsDateVariable(name) {
		return "${" + name + "}", true // for the second pass
	}
	value, ok := f.conf[name]
	return value, ok
}

func (f *filler) function(name string) (el.Function, bool) {
	count := func(unit calendar.Unit, times int, endOf bool) (el.Function, bool) {
		return el.Function{Arity: 1, Call: func(args []el.Value) (el.Value, error) {
			n, err := el.ToInt(args[0])
			if err == nil && (n < 1 || n > math.MaxInt32/times) {
				err = fmt.Errorf("%s() takes a number greater than 0, not %d", name, n)
			}
			f.called = calendar.Frequency{Unit: unit, EndOf: endOf}
			return int64(n * times), err
		}}, true
	}
	switch name {
	case "coord:minutes":
		return count(calendar.Minute, 1, false)
	case "coord:hours":
		return count(calendar.Minute, 60, false)
	case "coord:days", "coord:endOfDays":
		return count(calendar.Day, 1, name != "coord:days")
	case "coord:endOfWeeks":
		return count(calendar.Week, 1, true)
	case "coord:months", "coord:endOfMonths":
		return count(calendar.Month, 1, name != "coord:months")
	case "bundle:conf":
		name = "coord:conf"
	}
	return model.ScheduleFunction(name, f.conf, nil)
}

// frequency reads the number that was just evaluated, in the unit of the function that gave it.
func (f *filler) frequency(text string) (calendar.Frequency, error) {
	frequency := f.called
	var err error
	if frequency.Count, err = wholeNumber(text); err != nil || frequency.Count < 1 {
		return frequency, fmt.Errorf("%q is neither a number of minutes above 0 nor like ${coord:days(1)}", diag.Excerpt(text))
	}
	return frequency, nil
}

// duration is frequency for a span of time, where a negative one is for ever.
func (f *filler) duration(text string) (time.Duration, error) {
	const century = 100 * 365 * 24 * 60
	n, err := wholeNumber(text)
	if err != nil {
		return model.ParseDuration(text)
	}
	minutes := n * map[calendar.Unit]int{calendar.Minute: 1, calendar.Day: 1440, calendar.Week: 7 * 1440, calendar.Month: 30 * 1440}[f.called.Unit]
	if minutes < 0 || minutes > century {
		minutes = -1
	}
	return time.Duration(minutes) * time.Minute, nil
}
