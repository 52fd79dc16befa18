package calendar

import (
	"math/bits"
	"time"
)

// Cron is a cron line, read in a zone with a fixed offset.
type Cron struct {
	minutes, hours, months set
	// A day counts if either of its rules picks it. With neither, every day does.
	ofMonth, ofWeek dayRule
	zone            *time.Location
}

// set has a bit for each number in it.
type set uint64

func (s set) has(n int) bool { return s&(1<<n) != 0 }

type dayRule func(day time.Time) bool

// searchDays is long enough for the rarest day that a line can name: a fifth Monday in February can be 40 years off.
const searchDays = 41 * 366

// After implements Timetable.
func (c *Cron) After(t time.Time) time.Time {
	return c.search(t.Truncate(time.Minute).Add(time.Minute), 1)
}

// Before implements Timetable.
func (c *Cron) Before(t time.Time) time.Time {
	return c.search(t.Add(-time.Nanosecond).Truncate(time.Minute), -1)
}

// search returns the nearest time that fires, from a whole minute on, going forward or back.
func (c *Cron) search(from time.Time, direction int) time.Time {
	const minutesInDay = 24 * 60
	from = from.In(c.zone)
	day, minute := StartOf(from, 0, Day), from.Hour()*60+from.Minute()
	for range searchDays {
		for fires := c.firesOn(day); fires && 0 <= minute && minute < minutesInDay; minute += direction {
			if c.hours.has(minute/60) && c.minutes.has(minute%60) {
				return day.Add(time.Duration(minute) * time.Minute)
			}
		}
		if day, minute = day.Add(time.Duration(direction)*24*time.Hour), 0; direction < 0 {
			minute = minutesInDay - 1
		}
	}
	return time.Time{}
}

func (c *Cron) firesOn(day time.Time) bool {
	return c.months.has(int(day.Month())) &&
		(c.ofMonth == nil && c.ofWeek == nil || c.ofMonth != nil && c.ofMonth(day) || c.ofWeek != nil && c.ofWeek(day))
}

// Hourly reports whether every hour of every day fires alike, so that it matters little which zone the line is read in.
func (c *Cron) Hourly() bool {
	return c.ofMonth == nil && c.ofWeek == nil && bits.OnesCount64(uint64(c.hours)) == 24 && bits.OnesCount64(uint64(c.months)) == 12
}

// nearestWeekday returns the Monday to Friday that is nearest to a day of day's month, and in that month.
func nearestWeekday(day time.Time, target int) int {
	last := DaysIn(day.Year(), day.Month())
	if target < 1 || target > last {
		return 0
	}
	switch weekday := day.AddDate(0, 0, target-day.Day()).Weekday(); {
	case weekday == time.Saturday && target == 1:
		return 3
	case weekday == time.Saturday:
		return target - 1
	case weekday == time.Sunday && target == last:
		return target - 2
	case weekday == time.Sunday:
		return target + 1
	}
	return target
}
