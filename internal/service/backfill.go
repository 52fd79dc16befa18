package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/store"
)

// BackfillRequest asks for the periods of a past range to be run.
type BackfillRequest struct {
	// Job is a coordinator's id or name.
	Job string
	// From and To are times, or days in the job's timezone. Both count.
	From, To string
	// Take lists which periods: missing, failed or all.
	Take          []string
	Concurrency   int
	NewestFirst   bool
	Clean, DryRun bool
}

// Backfilled is what a backfill runs, or in a dry run would.
type Backfilled struct {
	Job  string `json:"job"`
	Name string `json:"name"`
	// Number is 0 for a dry run, and if there is nothing to run.
	Number  int              `json:"number"`
	Periods []BackfillPeriod `json:"periods"`
	// Left counts the periods in the range that it leaves alone, by status.
	Left      map[string]int `json:"left"`
	Deleted   []string       `json:"deleted"`
	Suspended bool           `json:"suspended"`
	// End is the coordinator's end, if that cuts the range short.
	End string `json:"end,omitempty"`
}

// BackfillPeriod is a period that a backfill takes.
type BackfillPeriod struct {
	NominalTime string `json:"nominalTime"`
	LocalTime   string `json:"localTime"`
	// Was is its status before, or MISSING.
	Was string `json:"was"`
}

// BackfillProgress is how far a backfill has got.
type BackfillProgress struct {
	Job         string         `json:"job"`
	Number      int            `json:"number"`
	From        string         `json:"from"`
	To          string         `json:"to"`
	User        string         `json:"user"`
	Concurrency int            `json:"concurrency"`
	Total       int            `json:"total"`
	Ended       int            `json:"ended"`
	Bad         int            `json:"bad"`
	Periods     map[string]int `json:"periods"`
}

func (s *Server) findCoordinator(ctx context.Context, idOrName string) (coordinator.Record, error) {
	job, err := findJob(ctx, s.runs, idOrName)
	if err == nil && (!coordinator.IsID(job.ID) || job.Version == 0) {
		err = Refusef("E0302", "%s is a bundle, or a coordinator that never started; name a coordinator", job.ID)
	}
	return job, err
}

// bound reads a time, or a day for its first or its last instant.
func bound(text string, zone *time.Location, last bool) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	switch {
	case err == nil && last:
		return calendar.Wall(day.AddDate(0, 0, 1), zone).Add(-time.Millisecond), nil
	case err == nil:
		return calendar.Wall(day, zone), nil
	}
	t, err := parseTime(text)
	if last {
		t = endOfMinute(t)
	}
	return t, err
}

func (r BackfillRequest) backfill(schedule *model.Schedule, user string) (*coordinator.Backfill, error) {
	b := &coordinator.Backfill{Concurrency: max(1, r.Concurrency), NewestFirst: r.NewestFirst, User: user, Missing: len(r.Take) == 0}
	for _, take := range r.Take {
		if take != "missing" && take != "failed" && take != "all" {
			return nil, Refusef("E0302", "a backfill takes missing, failed or all periods, not %q", take)
		}
		b.Missing, b.Failed, b.Rest = b.Missing || take != "failed", b.Failed || take != "missing", b.Rest || take == "all"
	}
	var fromErr, toErr error
	b.From, fromErr = bound(r.From, schedule.Zone, false)
	b.To, toErr = bound(r.To, schedule.Zone, true)
	now := time.Now().Truncate(time.Millisecond)
	switch err := cmp.Or(fromErr, toErr); {
	case err != nil:
		return nil, err
	case b.From.After(b.To):
		return nil, Refusef("E0308", "the range ends before it starts")
	case b.From.Year() < 1900:
		return nil, Refusef("E0308", "the range starts before 1900")
	case b.From.After(now):
		return nil, Refusef("E0308", "the range is in the future; a backfill runs only what is past")
	case b.To.After(now):
		b.To = now
	}
	return b, nil
}

func storedIn(ctx context.Context, runs store.Reader, id string, b *coordinator.Backfill) ([]*coordinator.Period, error) {
	return runs.Periods(ctx, PeriodFilter{Jobs: []string{id}, From: b.From, To: b.To}, 0, coordinator.MaxPeriods)
}

// Backfill runs a past range of a coordinator, apart from its own periods and with a concurrency of its own.
func (s *Server) Backfill(ctx context.Context, caller Caller, request BackfillRequest) (*Backfilled, error) {
	job, err := s.findCoordinator(ctx, request.Job)
	if err != nil {
		return nil, err
	}
	version, err := newVersions(s.runs, job.ID).get(ctx, job.Version)
	if err != nil {
		return nil, err
	}
	b, err := request.backfill(version.Schedule, caller.User)
	if err != nil {
		return nil, err
	}
	result := &Backfilled{Job: job.ID, Name: job.Name, Deleted: []string{}, Suspended: job.Imposed == coordinator.Suspended}
	// What comes after the end may be another coordinator's.
	if end := calendar.Format(job.End.UTC()); !b.From.Before(job.End) {
		return nil, Refusef("E0308", "the range is after the coordinator's end, %s; move that with -change -value endtime=...", end)
	} else if !b.To.Before(job.End) {
		b.To, result.End = job.End.Add(-time.Millisecond), end
	}
	stored, err := storedIn(ctx, s.runs, job.ID, b)
	var taken []coordinator.Occasion
	if err == nil {
		taken, err = result.describe(b, version, stored)
	}
	if err == nil && request.Clean {
		result.Deleted, err = s.deletions(taken, "backfill without --clean")
	}
	if err != nil || request.DryRun {
		return result, err
	}
	// Another backfill may have taken some of the periods meanwhile, so they are picked again.
	err = s.engine.CommandJob(context.WithoutCancel(ctx), job.ID, func(string) (_ coordinator.Event, err error) {
		if stored, err = storedIn(context.WithoutCancel(ctx), s.store.Reader, job.ID, b); err == nil {
			taken, err = result.describe(b, version, stored)
		}
		return coordinator.Fill{Backfill: b, Stored: stored, Clean: len(result.Deleted) > 0}, err
	}, caller.audit(fmt.Sprintf("backfill %s::%s", calendar.Format(b.From.UTC()), calendar.Format(b.To.UTC()))))
	if result.Number = b.Number; err == nil && len(result.Deleted) > 0 && len(taken) > 0 {
		if first, _ := s.runs.Periods(ctx, PeriodFilter{Jobs: []string{job.ID}, From: taken[0].Nominal}, 0, 1); len(first) > 0 {
			s.awaitCleaning(ctx, job.ID, first[0].Number)
		}
	}
	return result, err
}

func (r *Backfilled) describe(b *coordinator.Backfill, version *coordinator.Version, stored []*coordinator.Period) (taken []coordinator.Occasion, err error) {
	candidates, err := b.Candidates(version.Schedule, stored)
	r.Periods, r.Left = []BackfillPeriod{}, map[string]int{}
	for _, c := range candidates {
		was := "MISSING"
		if c.Period != nil {
			was = string(c.Period.Status)
		}
		if !c.Taken {
			r.Left[was]++
			continue
		}
		r.Periods = append(r.Periods, BackfillPeriod{calendar.Format(c.Nominal.UTC()), calendar.Format(c.Nominal.In(version.Schedule.Zone)), was})
		taken = append(taken, coordinator.Occasion{Version: version, Nominal: c.Nominal, Actual: c.Nominal})
	}
	return taken, err
}

// Backfills returns how far each of a coordinator's backfills has got.
func (s *Server) Backfills(ctx context.Context, idOrName string) ([]BackfillProgress, error) {
	job, err := s.findCoordinator(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	stored, err := s.runs.Backfills(ctx, job.ID)
	all := make([]BackfillProgress, len(stored))
	for i, b := range stored {
		p := &all[i]
		*p = BackfillProgress{
			Job: job.ID, Number: b.Number, From: calendar.Format(b.From), To: calendar.Format(b.To), User: b.User, Concurrency: b.Concurrency, Periods: map[string]int{},
		}
		for status, n := range b.Periods {
			if p.Periods[string(status)], p.Total = n, p.Total+n; status.Over() {
				p.Ended += n
			}
			if status.Bad() {
				p.Bad += n
			}
		}
	}
	return all, err
}

// CallOffBackfill takes back the periods of a backfill that have not started. Those that have run on.
func (s *Server) CallOffBackfill(ctx context.Context, caller Caller, idOrName string, number int) error {
	job, err := s.findCoordinator(ctx, idOrName)
	if err != nil {
		return err
	}
	event := coordinator.CallOff{Backfill: number, Reason: "its backfill was cancelled by " + caller.User}
	return s.engine.TellJob(ctx, job.ID, event, caller.audit(fmt.Sprint("cancel backfill ", number)))
}
