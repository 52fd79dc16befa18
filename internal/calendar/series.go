package calendar

import "time"

// Timetable is the times at which something is due. It reaches into the past as far as into the future.
type Timetable interface {
	// After returns the first time that is later than t, and Before the last that is earlier. The zero time means none.
	After(t time.Time) time.Time
	Before(t time.Time) time.Time
}

// From returns the first time of a timetable that is t or later.
func From(timetable Timetable, t time.Time) time.Time {
	return timetable.After(t.Add(-time.Millisecond))
}

// Frequency is a number of units.
type Frequency struct {
	Count int
	Unit  Unit
	// EndOf moves the first time forward, to the start of the next day, week or month.
	EndOf bool
}

// Series is a first time and those at a frequency from it. Each is counted from the first, so a short month leaves no drift.
type Series struct {
	Frequency
	first time.Time
}

// NewSeries returns the series that starts at a time, and follows the wall clock of that time's zone.
func NewSeries(start time.Time, frequency Frequency) Series {
	if frequency.EndOf {
		start = StartOf(start, 1, frequency.Unit)
	}
	return Series{Frequency: frequency, first: start}
}

// At returns time number n, where the first is 0.
func (s Series) At(n int) time.Time { return Add(s.first, n*s.Count, s.Unit) }

// Floor returns the number of the last time that is not after t.
func (s Series) Floor(t time.Time) int {
	n := int((t.Unix() - s.first.Unix()) / (int64(s.Count) * s.Unit.seconds()))
	for s.At(n).After(t) {
		n--
	}
	for !s.At(n + 1).After(t) {
		n++
	}
	return n
}

// Ceiling returns the number of the first time that is not before t.
func (s Series) Ceiling(t time.Time) int { return s.Floor(t.Add(-time.Millisecond)) + 1 }

// After implements Timetable.
func (s Series) After(t time.Time) time.Time { return s.At(s.Floor(t) + 1) }

// Before implements Timetable.
func (s Series) Before(t time.Time) time.Time { return s.At(s.Ceiling(t) - 1) }
