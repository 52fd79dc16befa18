package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
)

// maxInstances bounds one range.
const maxInstances = 1_000_000

// search is how a span's instances are found.
type search int

const (
	// numbered instances are known from the nominal time alone.
	numbered search = iota
	// dated is a single instance that was written as a date, which need not be in the dataset's series.
	dated
	// latest and future count only the instances that exist.
	latest
	future
)

// span is the instances of a dataset from first to last.
type span struct {
	search      search
	first, last int
	// reach is how many instances ahead a future search looks.
	reach int
	// at is the time that the expression named, which an offset may put between two instances.
	at time.Time
	// exact is true if a range may not start between two instances.
	exact bool
}

// placer evaluates the instance expressions of one event.
type placer struct {
	Occasion
	*model.Dataset
	// text is what the last instance function returned, and named what that stood for.
	text  string
	named span
}

// spans returns the instances that an event names.
func (o Occasion) spans(event *model.DataEvent) ([]span, error) {
	p := &placer{Occasion: o, Dataset: event.Dataset}
	spans := make([]span, len(event.Instances))
	var err error
	for i := 0; i < len(spans) && err == nil; i++ {
		spans[i], err = p.place(event.Instances[i])
	}
	if err == nil && event.Range {
		spans[0], err = p.join(spans[0], spans[1])
		spans = spans[:1]
	}
	for i := 0; i < len(spans) && err == nil; i++ {
		if spans[i].search == numbered {
			spans[i].first = max(spans[i].first, o.firstInstance(event.Dataset))
		}
		if spans[i].last-spans[i].first >= maxInstances {
			err = fmt.Errorf("the range has more instances than the limit of %d", maxInstances)
		}
	}
	if err != nil {
		return nil, &model.PlacedError{Pos: event.Pos, Err: fmt.Errorf("%q: %w", event.Name, err)}
	}
	return spans, nil
}

// firstInstance is 0, since there is nothing before a dataset's initial instance. But a backfill
// that reaches back beyond both that and the schedule's start says that there is.
func (o Occasion) firstInstance(dataset *model.Dataset) int {
	if o.Nominal.Before(o.Schedule.Start) && o.Nominal.Before(dataset.Series.At(0)) {
		return math.MinInt32
	}
	return 0
}

func (p *placer) place(expression el.Template) (span, error) {
	p.text = ""
	text, err := expression.Eval(el.Env{Variable: p.variable, Function: p.function})
	if text = el.Trim(text); err != nil || text == p.text && text != "" {
		return p.named, err
	}
	at, err := calendar.Parse(text)
	n := p.Series.Floor(at)
	return span{search: dated, first: n, last: n, at: at}, err
}

func (p *placer) join(first, last span) (span, error) {
	joined := span{search: first.search, first: first.first, last: last.last, reach: last.reach}
	inOrder := joined.first <= joined.last
	switch {
	case first.search < latest && last.search < latest:
		joined.search, joined.first, inOrder = numbered, p.Series.Ceiling(first.at), !first.at.After(last.at)
		if first.exact && joined.first > 0 && joined.first != first.first {
			return joined, fmt.Errorf("the range starts at %s, and the dataset has no instance then; the nearest is %s", p.format(first.at), p.format(p.Series.At(joined.first)))
		}
	case first.search != last.search:
		return joined, errors.New("a range with latest() or future() at one end needs the same at the other")
	}
	if !inOrder {
		return joined, errors.New("the start-instance is later than the end-instance")
	}
	return joined, nil
}

func (p *placer) function(name string) (el.Function, bool) {
	// numbers makes a function of so many whole numbers.
	numbers := func(arity int, call func(n []int) (el.Value, error)) (el.Function, bool) {
		return el.Function{Arity: arity, Call: func(args []el.Value) (_ el.Value, err error) {
			n := make([]int, arity)
			for i := range n {
				if n[i], err = el.ToInt(args[i]); err != nil {
					return nil, err
				}
			}
			return call(n)
		}}, true
	}
	local := func() time.Time { return p.Nominal.In(p.Zone) }
	// A range function takes one number more than its single form.
	to := 0
	switch name {
	case "coord:currentRange", "coord:latestRange", "coord:futureRange":
		to = 1
	}
	switch name {
	case "coord:current", "coord:currentRange":
		return numbers(1+to, func(n []int) (el.Value, error) {
			now := p.Series.Floor(p.Nominal)
			return p.name(span{first: now + n[0], last: now + n[to], at: p.Series.At(now + n[0])}), nil
		})
	case "coord:latest", "coord:latestRange":
		return numbers(1+to, func(n []int) (el.Value, error) {
			if n[0] > n[to] || n[to] > 0 {
				return nil, errors.New("latest() counts back from 0, as in latest(-1)")
			}
			return p.name(span{search: latest, first: n[0], last: n[to]}), nil
		})
	case "coord:future", "coord:futureRange":
		return numbers(2+to, func(n []int) (el.Value, error) {
			if n[0] < 0 || n[0] > n[to] || n[to+1] < 1 {
				return nil, errors.New("future() counts on from 0, and looks at least 1 instance ahead, as in future(0, 10)")
			}
			return p.name(span{search: future, first: n[0], last: n[to], reach: n[to+1]}), nil
		})
	case "coord:endOfDays", "coord:endOfWeeks", "coord:endOfMonths":
		unit := map[string]calendar.Unit{"coord:endOfDays": calendar.Day, "coord:endOfWeeks": calendar.Week, "coord:endOfMonths": calendar.Month}[name]
		return numbers(1, func(n []int) (el.Value, error) { return p.nameTime(calendar.StartOf(local(), n[0]+1, unit), true), nil })
	case "coord:absolute":
		return el.Function{Arity: 1, Call: func(args []el.Value) (el.Value, error) {
			at, err := calendar.Parse(el.ToString(args[0]))
			return p.nameTime(at, true), err
		}}, true
	case "coord:offset":
		return el.Function{Arity: 2, Call: p.offset}, true
	case "coord:hoursInDay":
		return numbers(1, func(n []int) (el.Value, error) {
			return int64(calendar.StartOf(local(), n[0]+1, calendar.Day).Sub(calendar.StartOf(local(), n[0], calendar.Day)) / time.Hour), nil
		})
	case "coord:daysInMonth":
		return numbers(1, func(n []int) (el.Value, error) {
			return int64(calendar.DaysIn(local().Year(), local().Month()+time.Month(n[0]))), nil
		})
	case "coord:tzOffset":
		return numbers(0, func([]int) (el.Value, error) {
			return int64(calendar.Offset(p.Nominal, p.Zone)-calendar.Offset(p.Nominal, p.Schedule.Zone)) / 60, nil
		})
	}
	return p.Occasion.function(name)
}

func (p *placer) offset(args []el.Value) (el.Value, error) {
	n, numberErr := el.ToInt(args[0])
	unit, unitErr := calendar.ParseUnit(el.ToString(args[1]))
	return p.nameTime(calendar.Add(p.Series.At(p.Series.Floor(p.Nominal)), n, unit), false), cmp.Or(numberErr, unitErr)
}

func (p *placer) nameTime(at time.Time, exact bool) string {
	n := p.Series.Floor(at)
	return p.name(span{first: n, last: n, at: at, exact: exact})
}

// name returns an instance's date, so that it can be an argument of formatTime and the like.
func (p *placer) name(s span) string {
	if p.named, p.text = s, "an instance that depends on what exists"; s.search == numbered {
		p.text = p.format(p.Series.At(s.first))
	}
	return p.text
}

// times yields the instances of a span that needs no search, newest first.
func (s span) times(dataset *model.Dataset) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		if s.search == dated {
			yield(s.at)
			return
		}
		for n := s.last; n >= s.first; n-- {
			if !yield(dataset.Series.At(n)) {
				return
			}
		}
	}
}

// uri is the second pass over a dataset's template. The result keeps its gaps marked.
func (o Occasion) uri(event *model.DataEvent, at time.Time) (string, error) {
	at = at.In(o.Schedule.Start.Location())
	uri, err := event.Dataset.URI.EvalMarked(el.Env{Variable: func(name string) (string, bool) { return model.DateVariable(name, at) }})
	if err != nil {
		return "", &model.PlacedError{Pos: event.Pos, Err: fmt.Errorf("the uri-template of %q: %w", event.Dataset.Name, err)}
	}
	return uri, nil
}
