package oozie

import (
	"fmt"
	"slices"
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

// Oozie's defaults.
const (
	defaultTimeout  = 120 * time.Minute
	defaultThrottle = 12
	maxThrottle     = 500
)

// Include returns the content of the file that an <include> names.
type Include func(location string) ([]byte, error)

// Schedule fills in a coordinator. With nil properties it checks what needs none, and complete is false if anything did.
func (d *Document) Schedule(conf props.Map, include Include) (schedule *model.Schedule, complete bool, problems diag.List) {
	root, f := d.root, &filler{conf: conf}
	s := &model.Schedule{Pos: root.Pos, Controls: f.controls(root.Child("controls"))}
	// As in Oozie, a name that cannot be evaluated stays as written.
	s.Name = attr(root, "name")
	if name, ok := (&filler{conf: conf}).marked(ofAttr(root, "name")); ok {
		s.Name = el.StripGaps(name)
	}
	f.timetable(s, root)
	f.events(s, root, f.datasets(root.Child("datasets"), s.Zone, include))
	s.Logic = f.logic(s, root.Child("input-logic"))

	action := root.Child("action")
	s.AppPath, _ = fill(f, ofText(action.Child("workflow").Child("app-path")), nonEmpty)
	for _, property := range children(action.Child("workflow").Child("configuration"), "property") {
		s.Properties = append(s.Properties, model.Property{Name: el.Parse(text(property.Child("name"))), Value: el.Parse(text(property.Child("value"))), Pos: property.Pos})
	}
	if sla := action.Child("info"); sla != nil {
		s.SLA = element(sla)
	}
	return s, !f.incomplete && f.problems.Err() == nil, f.problems
}

func (f *filler) controls(node *xmltree.Node) model.Controls {
	c := model.Controls{
		Timeout:     fillOr(f, ofText(node.Child("timeout")), defaultTimeout, f.duration),
		Concurrency: fillOr(f, ofText(node.Child("concurrency")), 1, wholeNumber),
		Throttle:    fillOr(f, ofText(node.Child("throttle")), defaultThrottle, wholeNumber),
		Order: fillOr(f, ofText(node.Child("execution")), model.OldestFirst, func(text string) (model.Order, error) {
			order := model.Order(strings.ToUpper(text))
			if !slices.Contains([]model.Order{model.OldestFirst, model.NewestFirst, model.LastOnly, model.OnTimeOnly}, order) {
				return "", fmt.Errorf("%q is none of FIFO, LIFO, LAST_ONLY and NONE", diag.Excerpt(text))
			}
			return order, nil
		}),
	}
	if c.Throttle < 1 || c.Throttle > maxThrottle {
		c.Throttle = maxThrottle
	}
	return c
}

func (f *filler) timetable(s *model.Schedule, root *xmltree.Node) {
	var hasStart, hasEnd bool
	if s.Start, hasStart = fill(f, ofAttr(root, "start"), calendar.Parse); !hasStart {
		s.Start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) // any will do for checking the rest
	}
	s.End, hasEnd = fill(f, ofAttr(root, "end"), calendar.Parse)
	s.Zone, _ = fill(f, ofAttr(root, "timezone"), func(name string) (*time.Location, error) {
		s.ZoneName = name
		return calendar.Zone(name)
	})
	s.Timetable, _ = fill(f, ofAttr(root, "frequency"), func(text string) (calendar.Timetable, error) {
		if strings.ContainsAny(text, " \t\n") && !strings.Contains(text, "${") {
			s.Frequency, s.Unit = strings.Join(strings.Fields(text), " "), "CRON"
			return calendar.ParseCron(text, s.Start.Location())
		}
		frequency, err := f.frequency(text)
		if s.Frequency, s.Unit = strconv.Itoa(frequency.Count), string(frequency.Unit); s.Zone == nil {
			return nil, err
		}
		return calendar.NewSeries(s.Start.In(s.Zone), frequency), err
	})
	cron, isCron := s.Timetable.(*calendar.Cron)
	switch {
	case hasStart && hasEnd && !s.Start.Before(s.End):
		f.problems.Errorf(root.Pos, CodeBadValue, "the start, %s, is not before the end, %s", calendar.Format(s.Start), calendar.Format(s.End))
	case !isCron:
	case s.First().IsZero():
		f.problems.Errorf(root.Pos, CodeBadValue, "the cron line %q never fires", s.Frequency)
	case hasStart && hasEnd && !s.First().Before(s.End):
		f.problems.Errorf(root.Pos, CodeBadValue, "the cron line %q does not fire between the start and the end; it first does at %s", s.Frequency, calendar.Format(s.First()))
	case s.Zone != nil:
		f.checkCronZone(s, cron)
	}
}

// checkCronZone looks at both halves of the year, for a zone such as London that is UTC in one of them.
func (f *filler) checkCronZone(s *model.Schedule, cron *calendar.Cron) {
	for _, at := range []time.Time{s.First(), cron.After(s.Start.AddDate(0, 6, 0))} {
		if ahead := calendar.Offset(at, s.Zone) - calendar.Offset(at, at.Location()); ahead != 0 && (!cron.Hourly() || ahead%3600 != 0) {
			f.problems.Warnf(s.Pos, "W0007", "the cron line is read in %s, the offset of start, and not in the timezone %s, so it fires at %s, which is %s local time. "+
				"For local time, write start with that zone's offset, or use ${coord:days(1)}",
				at.Location(), s.ZoneName, at.Format("15:04"), at.In(s.Zone).Format("15:04"))
			return
		}
	}
}
