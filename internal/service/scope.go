package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// Scope names some of a coordinator's periods, as Oozie does.
type Scope struct {
	// Actions is like 1,3-5, and Dates like 2026-08-01T02:00Z,2026-08-03T02:00Z::2026-08-09T02:00Z. Both ends of a range count.
	Actions, Dates string
	// sparse lets a part match nothing, as it may in one of a bundle's coordinators.
	sparse bool
}

func (s Scope) String() string { return strings.TrimSpace(s.Actions + " " + s.Dates) }

// Periods returns the periods in a scope, by number.
func (s *Server) Periods(ctx context.Context, id string, scope Scope) ([]*coordinator.Period, error) {
	if _, err := s.runs.Job(ctx, id); err != nil {
		return nil, err
	}
	return scope.periods(ctx, s.runs, id)
}

func (s Scope) periods(ctx context.Context, runs store.Reader, id string) ([]*coordinator.Period, error) {
	numbers, dates := props.List(s.Actions), props.List(s.Dates)
	if len(numbers)+len(dates) == 0 {
		return nil, Refusef("E0302", "say which actions, with -action 1,3-5 or -date 2026-08-01T02:00Z::2026-08-03T02:00Z")
	}
	found := map[int]*coordinator.Period{}
	for i, part := range slices.Concat(numbers, dates) {
		parse := parseDates
		if i < len(numbers) {
			parse = parseNumbers
		}
		filter, err := parse(part)
		if err != nil {
			return nil, err
		}
		filter.Jobs = []string{id}
		periods, err := runs.Periods(ctx, filter, 0, coordinator.MaxPeriods+1)
		if err == nil && len(periods) == 0 && !s.sparse {
			err = describeMiss(ctx, runs, filter, part)
		}
		for _, period := range periods {
			found[period.Number] = period
		}
		if err == nil && len(found) > coordinator.MaxPeriods {
			err = Refusef("E0302", "that is more actions than the limit of %d; take them in parts", coordinator.MaxPeriods)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *coordinator.Period) int { return a.Number - b.Number }), nil
}

func parseNumbers(text string) (filter PeriodFilter, err error) {
	first, last, ranged := strings.Cut(text, "-")
	if !ranged {
		last = first
	}
	var firstErr, lastErr error
	filter.First, firstErr = strconv.Atoi(strings.TrimSpace(first))
	filter.Last, lastErr = strconv.Atoi(strings.TrimSpace(last))
	if firstErr != nil || lastErr != nil || filter.First > filter.Last || filter.Last < 1 {
		return filter, Refusef("E0302", "%q is neither an action's number nor a range like 3-5", text)
	}
	return filter, nil
}

// parseTime also takes a time whose + has become a space in a query.
func parseTime(text string) (time.Time, error) {
	t, err := calendar.Parse(strings.ReplaceAll(strings.TrimSpace(text), " ", "+"))
	if err != nil {
		return t, Refusef("E0302", "%q is not a time like 2026-08-01T02:00Z or 2026-08-01T10:00+0800", text)
	}
	return t, nil
}

// endOfMinute makes a time as it is shown match a period that has seconds.
func endOfMinute(t time.Time) time.Time {
	return t.Truncate(time.Minute).Add(time.Minute - time.Millisecond)
}

func parseDates(text string) (filter PeriodFilter, err error) {
	first, last, ranged := strings.Cut(text, "::")
	if !ranged {
		last = first
	}
	from, fromErr := parseTime(first)
	to, toErr := parseTime(last)
	if err = cmp.Or(fromErr, toErr); err == nil && from.After(to) {
		err = Refusef("E0308", "the range %s ends before it starts", text)
	}
	return PeriodFilter{From: from, To: endOfMinute(to)}, err
}

func describeMiss(ctx context.Context, runs store.Reader, filter PeriodFilter, part string) error {
	id := filter.Jobs[0]
	if filter.Last > 0 {
		return Refusef("E0605", "%s has no action %s", id, part)
	}
	before, beforeErr := runs.Periods(ctx, PeriodFilter{Jobs: filter.Jobs, To: filter.From, NewestFirst: true}, 0, 1)
	after, afterErr := runs.Periods(ctx, PeriodFilter{Jobs: filter.Jobs, From: filter.To}, 0, 1)
	var nearest []string
	for _, period := range append(before, after...) {
		nearest = append(nearest, calendar.Format(period.Nominal.In(filter.From.Location()))+" (action "+strconv.Itoa(period.Number)+")")
	}
	if len(nearest) == 0 {
		return cmp.Or(beforeErr, afterErr, Refusef("E0605", "%s has no action at %s, nor any other yet", id, part))
	}
	return Refusef("E0605", "%s has no action at %s; the nearest: %s", id, part, strings.Join(nearest, " and "))
}
