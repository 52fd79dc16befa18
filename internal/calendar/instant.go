package calendar

import (
	"fmt"
	"strings"
	"time"
)

// Parse reads a time such as 2026-08-01T02:00Z or 2026-08-01T10:00+0800. The result is in the offset that was written.
func Parse(text string) (time.Time, error) {
	// Oozie's specification has 24:00 for the end of a day.
	spelled, days := strings.TrimSpace(text), 0
	if day, rest, ok := strings.Cut(spelled, "T24:00"); ok && (!strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, ":00")) {
		spelled, days = day+"T00:00"+rest, 1
	}
	// Java takes 2026-8-1T2:00Z too.
	for _, layout := range []string{"2006-1-2T15:4Z0700", "2006-1-2T15:4Z07:00", "2006-1-2T15:4:5Z0700", "2006-1-2T15:4:5Z07:00"} {
		if t, err := time.ParseInLocation(layout, spelled, time.UTC); err == nil && t.Year() >= 1000 {
			if _, offset := t.Zone(); offset != 0 {
				t = t.In(offsetZone(offset))
			}
			return t.AddDate(0, 0, days).Truncate(time.Second), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time like 2026-08-01T02:00Z or 2026-08-01T10:00+0800", text)
}

// Format writes a time as Oozie does, in the time's own offset.
func Format(t time.Time) string { return t.Format("2006-01-02T15:04Z0700") }

// Unit is a step of the calendar, by Oozie's name for it.
type Unit string

// The units. Minutes and hours are fixed durations; the rest follow the wall clock.
const (
	Minute Unit = "MINUTE"
	Hour   Unit = "HOUR"
	Day    Unit = "DAY"
	Week   Unit = "WEEK"
	Month  Unit = "MONTH"
	Year   Unit = "YEAR"
)

// ParseUnit reads a unit's name.
func ParseUnit(text string) (Unit, error) {
	switch unit := Unit(strings.TrimPrefix(text, "END_OF_")); unit {
	case Minute, Hour, Day, Week, Month, Year:
		return unit, nil
	}
	return "", fmt.Errorf("the unit %q is none of MINUTE, HOUR, DAY, WEEK, MONTH and YEAR", text)
}

// seconds is how long a unit is on average.
func (u Unit) seconds() int64 {
	switch u {
	case Hour:
		return 3600
	case Day:
		return 86400
	case Week:
		return 7 * 86400
	case Month:
		return 2629746
	case Year:
		return 12 * 2629746
	}
	return 60
}

// Add moves a time within its zone, with the results of Java's GregorianCalendar where the clocks change.
func Add(t time.Time, n int, unit Unit) time.Time {
	switch {
	case n == 0:
		return t
	case unit == Year:
		return Add(t, 12*n, Month)
	case unit == Month:
		year, month, day := t.Date()
		month += time.Month(n)
		return Wall(time.Date(year, month, min(day, DaysIn(year, month)), t.Hour(), t.Minute(), t.Second(), 0, time.UTC), t.Location())
	}
	moved := time.Unix(t.Unix()+int64(n)*unit.seconds(), 0).In(t.Location())
	if unit == Minute || unit == Hour {
		return moved
	}
	_, before := t.Zone()
	_, after := moved.Zone()
	// The time of day is kept, unless keeping it would land on another day.
	if corrected := moved.Add(time.Duration(before-after) * time.Second); corrected.Day() == moved.UTC().Add(time.Duration(before)*time.Second).Day() {
		return corrected
	}
	return moved
}

// Wall returns the instant at which a zone's clocks show what clock does in UTC.
// Of a repeated time it takes the later, and a skipped one moves forward by the length of the gap.
func Wall(clock time.Time, zone *time.Location) time.Time {
	after := Offset(clock.Add(24*time.Hour), zone)
	if t := clock.Add(-time.Duration(after) * time.Second); Offset(t, zone) == after {
		return t.In(zone)
	}
	return clock.Add(-time.Duration(Offset(clock.Add(-24*time.Hour), zone)) * time.Second).In(zone)
}

// DaysIn returns the length of a month. A month past December lies in a later year.
func DaysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// StartOf returns the first instant of the day, week or month that is n after the one that t is in. Weeks start on Sunday.
func StartOf(t time.Time, n int, unit Unit) time.Time {
	year, month, day := t.Date()
	switch unit {
	case Month:
		month, day = month+time.Month(n), 1
	case Week:
		day += 7*n - int(t.Weekday())
	default:
		day += n
	}
	return Wall(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), t.Location())
}
