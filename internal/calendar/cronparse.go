package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// field is one of the five parts of a cron line.
type field struct {
	title       string
	least, most int
	names       string
}

var (
	minuteField  = field{title: "minute", most: 59}
	hourField    = field{title: "hour", most: 23}
	dayField     = field{title: "day of the month", least: 1, most: 31}
	monthField   = field{title: "month", least: 1, most: 12, names: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}
	weekdayField = field{title: "day of the week (1 is Sunday)", least: 1, most: 7, names: "SUN MON TUE WED THU FRI SAT"}
)

// ParseCron reads Oozie's dialect, which is Quartz's without its seconds and years. The zone must have a fixed offset.
func ParseCron(line string, zone *time.Location) (*Cron, error) {
	parts := strings.Fields(strings.ToUpper(line))
	if len(parts) != 5 {
		return nil, fmt.Errorf("a cron line has 5 fields (minute, hour, day, month, day of the week), and %q has %d", line, len(parts))
	}
	c := &Cron{zone: zone}
	var errs [5]error
	c.minutes, errs[0] = minuteField.list(parts[0])
	c.hours, errs[1] = hourField.list(parts[1])
	c.ofMonth, errs[2] = parseDayOfMonth(parts[2])
	c.months, errs[3] = monthField.list(parts[3])
	c.ofWeek, errs[4] = parseDayOfWeek(parts[4])
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("in the cron line %q, %w", line, err)
	}
	return c, nil
}

func (f field) number(text string) (int, error) {
	if at := slices.Index(strings.Fields(f.names), text); at >= 0 {
		return f.least + at, nil
	}
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil || int(n) < f.least || int(n) > f.most {
		return 0, fmt.Errorf("the %s is %q, not from %d to %d", f.title, text, f.least, f.most)
	}
	return int(n), nil
}

// list reads numbers, ranges and steps. A range may wrap, as in NOV-FEB.
func (f field) list(text string) (picked set, err error) {
	size := f.most - f.least + 1
	for item := range strings.SplitSeq(text, ",") {
		span, stepText, stepped := strings.Cut(item, "/")
		first, last, step := f.least, f.most, 1
		if span != "*" && (span != "" || !stepped) {
			firstText, lastText, ranged := strings.Cut(span, "-")
			if first, err = f.number(firstText); err == nil && ranged {
				last, err = f.number(lastText)
			} else if !stepped {
				last = first
			}
		}
		if err == nil && stepped {
			step, err = field{title: "step of the " + f.title, least: 1, most: f.most}.number(stepText)
		}
		if err != nil {
			return 0, err
		}
		for n := 0; n <= (last-first+size)%size; n += step {
			picked |= 1 << (f.least + (first-f.least+n)%size)
		}
	}
	return picked, nil
}

func parseDayOfMonth(text string) (dayRule, error) {
	if text == "*" || text == "?" {
		return nil, nil
	}
	if !strings.ContainsAny(text, "LW") {
		days, err := dayField.list(text)
		return func(day time.Time) bool { return days.has(day.Day()) }, err
	}
	if strings.Contains(text, ",") {
		return nil, errors.New("a list of days cannot have L or W in it")
	}
	text, weekday := strings.CutSuffix(text, "W")
	back, fromEnd := strings.CutPrefix(text, "L-")
	var n int
	var err error
	switch {
	case fromEnd:
		n, err = field{title: "number after L-", most: 30}.number(back)
	case text != "L":
		n, err = dayField.number(text)
	}
	return func(day time.Time) bool {
		target := n
		if fromEnd || text == "L" {
			target = DaysIn(day.Year(), day.Month()) - n
		}
		if weekday {
			target = nearestWeekday(day, target)
		}
		return day.Day() == target
	}, err
}

func parseDayOfWeek(text string) (dayRule, error) {
	switch {
	case text == "*" || text == "?":
		return nil, nil
	case text == "L":
		text = "SAT"
	case strings.ContainsAny(text, "L#") && strings.Contains(text, ","):
		return nil, errors.New("a list of days cannot have L or # in it")
	}
	text, last := strings.CutSuffix(text, "L")
	text, nthText, counted := strings.Cut(text, "#")
	weekdays, err := weekdayField.list(text)
	nth := 0
	if err == nil && counted {
		nth, err = field{title: "number after #", least: 1, most: 5}.number(nthText)
	}
	return func(day time.Time) bool {
		return weekdays.has(int(day.Weekday())+1) && (!counted || (day.Day()+6)/7 == nth) && (!last || day.Day()+7 > DaysIn(day.Year(), day.Month()))
	}, err
}
