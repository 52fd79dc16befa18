package coordinator

import (
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/model"
)

// MaxPeriods is how many periods one command may take.
const MaxPeriods = 100_000

type (
	// Fill starts a backfill, and numbers it.
	Fill struct {
		*Backfill
		// Stored holds the periods that the range has.
		Stored []*Period
		// Clean deletes the periods' outputs first.
		Clean bool
	}
	// CallOff takes back the periods of a backfill that have not started.
	CallOff struct {
		Backfill int
		Reason   string
	}
)

// Candidate is a nominal time in a backfill's range.
type Candidate struct {
	Nominal time.Time
	// Period is nil if there is none yet.
	Period *Period
	Taken  bool
}

// Candidates lists the range, oldest first. A period that has not ended is never taken.
func (b *Backfill) Candidates(schedule *model.Schedule, stored []*Period) ([]Candidate, error) {
	byTime := make(map[int64]*Period, len(stored))
	for _, p := range stored {
		byTime[p.Nominal.Unix()] = p
	}
	var all []Candidate
	timetable := schedule.Timetable
	for at := calendar.From(timetable, b.From); !at.IsZero() && !at.After(b.To); at = timetable.After(at) {
		if len(all) == MaxPeriods {
			return nil, Refusef("E0302", "the range has more periods than the limit of %d; backfill it in parts", MaxPeriods)
		}
		c := Candidate{Nominal: at, Period: byTime[at.Unix()]}
		switch {
		case c.Period == nil || c.Period.Status == PeriodSkipped:
			c.Taken = b.Missing
		case c.Period.Status.Bad():
			c.Taken = b.Failed
		case c.Period.Status.Over():
			c.Taken = b.Rest
		}
		all = append(all, c)
	}
	if len(all) == 0 {
		zone := schedule.Start.Location()
		return nil, Refusef("E0302", "no period is in that range; the nearest are %s and %s",
			calendar.Format(timetable.Before(b.From).In(zone)), calendar.Format(timetable.After(b.To).In(zone)))
	}
	return all, nil
}

func (e Fill) apply(j *Job) error {
	if j.Imposed.Over() || j.Schedule() == nil {
		return Refusef("E1018", "%s is %s, so it runs nothing; see -change -value status=RUNNING", j.ID, j.Status)
	}
	candidates, err := e.Candidates(j.Schedule(), e.Stored)
	var periods []*Period
	for _, c := range candidates {
		if !c.Taken {
			continue
		}
		p, before := c.Period, PeriodSkipped
		if p == nil {
			if p = j.newPeriod(c.Nominal); !p.Nominal.Before(j.Next) {
				// If the schedule passes it and it is then called off, that must show as a period that went wrong.
				j.ahead[p.Nominal.Unix()], before = true, PeriodKilled
			}
		} else {
			before = p.Status
		}
		if j.revive(p, true); e.Clean {
			before = PeriodKilled // what it had made is gone
		}
		p.Backfill, p.Before, p.Clean = j.LastBackfill+1, before, e.Clean
		periods = append(periods, p)
	}
	if len(periods) > 0 {
		j.LastBackfill++
		e.Number, e.Created = j.LastBackfill, j.now
		j.lanes[e.Number], j.pending().Backfills = &lane{Backfill: e.Backfill}, append(j.pending().Backfills, e.Backfill)
		j.enlist(periods...)
	}
	return err
}

func (e CallOff) apply(j *Job) error {
	if e.Backfill < 1 || e.Backfill > j.LastBackfill {
		return Refusef("E0302", "%s has no backfill %d", j.ID, e.Backfill)
	}
	j.kill(slices.DeleteFunc(j.periods(), func(p *period) bool { return p.Backfill != e.Backfill || !p.Status.Pending() }), e.Reason)
	return nil
}
