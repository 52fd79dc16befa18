package coordinator

import (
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
				j.ahead[p.Nominal.Unix()] = true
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
	var regular []*Period
	for _, p := range j.periods() {
		switch {
		case p.Backfill != e.Backfill || !p.Status.Pending():
		case j.ahead[p.Nominal.Unix()] && p.RunID == "":
			// The schedule has yet to reach it, and will now make it itself.
			p.Asked, regular = false, append(regular, p.Period)
			delete(j.ahead, p.Nominal.Unix())
		default:
			j.kill(p, e.Reason)
		}
	}
	j.unmake(regular)
	j.pruneQueues()
	return nil
}
