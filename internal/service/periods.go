package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/props"
)

// cleanPatience is how long the reply to a rerun waits for its outputs to be deleted. Scripts rerun what is downstream next.
const cleanPatience = time.Minute

// onPeriods gives a coordinator an event that is made from the periods in a scope, and returns them as they are then.
// The event is made on the engine's loop, which has the store's writer to itself.
func (s *Server) onPeriods(ctx context.Context, by workflow.Audit, id string, scope Scope, event func([]*coordinator.Period) (coordinator.Event, error)) ([]*coordinator.Period, error) {
	if !coordinator.IsID(id) {
		return nil, Refusef("E0302", "%s is no coordinator, so it has no actions to pick", id)
	}
	by.Operation += " " + diag.Excerpt(scope.String())
	err := s.engine.CommandJob(ctx, id, func(string) (coordinator.Event, error) {
		periods, err := scope.periods(context.WithoutCancel(ctx), s.store.Reader, id)
		if err != nil {
			return nil, err
		}
		return event(periods)
	}, by)
	if err != nil {
		return nil, err
	}
	return scope.periods(ctx, s.runs, id)
}

// KillPeriods kills those in a scope that have not ended, and returns them.
func (s *Server) KillPeriods(ctx context.Context, caller Caller, id string, scope Scope) ([]*coordinator.Period, error) {
	live := map[int]bool{}
	periods, err := s.onPeriods(context.WithoutCancel(ctx), caller.audit("kill"), id, scope, func(periods []*coordinator.Period) (coordinator.Event, error) {
		for _, period := range periods {
			live[period.Number] = !period.Status.Over()
		}
		return coordinator.KillPeriods{Periods: periods, Reason: "killed by " + caller.User}, nil
	})
	periods = slices.DeleteFunc(periods, func(period *coordinator.Period) bool { return !live[period.Number] })
	patiently(ctx, killPatience, func() bool {
		for i, period := range periods {
			if period.Status.HasRun() {
				if now, err := s.runs.Period(ctx, id, period.Number); err == nil {
					periods[i] = now
				}
			}
		}
		return !slices.ContainsFunc(periods, func(period *coordinator.Period) bool { return period.Status.HasRun() })
	})
	return periods, err
}

// Ignore makes the periods in a scope count for nothing in their coordinator's status.
func (s *Server) Ignore(ctx context.Context, caller Caller, id string, scope Scope) ([]*coordinator.Period, error) {
	return s.onPeriods(ctx, caller.audit("ignore"), id, scope, func(periods []*coordinator.Period) (coordinator.Event, error) {
		return coordinator.Ignore{Periods: periods}, nil
	})
}

// RerunOptions say how periods are run again.
type RerunOptions struct {
	// Refresh takes the coordinator's current definition, and looks for the inputs again.
	Refresh bool
	// NoCleanup keeps the outputs. So does Failed, which repeats only what did not succeed in each workflow.
	NoCleanup, Failed bool
	Properties        props.Map
}

// Reran is the periods that are to run again, and the paths that are deleted first.
type Reran struct {
	Periods []*coordinator.Period
	Deleted []string
}

// deletions returns what cleaning up after periods would delete, or refuses if it must not.
func (s *Server) deletions(occasions []coordinator.Occasion, instead string) ([]string, error) {
	deleted := []string{}
	for _, occasion := range occasions {
		paths, err := s.schedules.Deletions(occasion)
		if err != nil {
			return nil, Refusef("E0907", "%s; %s", occasion.Masker().Text(err.Error()), instead)
		}
		for _, path := range paths {
			deleted = append(deleted, path.String())
		}
	}
	if len(occasions) > 0 {
		masker := occasions[0].Masker()
		for i := range deleted {
			deleted[i] = masker.Text(deleted[i])
		}
	}
	return slices.Compact(deleted), nil
}

// awaitCleaning waits for one period, since all those of one command are cleaned together.
func (s *Server) awaitCleaning(ctx context.Context, id string, number int) {
	patiently(ctx, cleanPatience, func() bool {
		period, err := s.runs.Period(ctx, id, number)
		return err != nil || !period.Clean
	})
}

// rerunPlan is a rerun that has been checked.
type rerunPlan struct {
	id      string
	scope   Scope
	event   coordinator.Rerun
	deleted []string
}

// planRerun does off the loop all that is slow. It returns nil for a sparse scope that matches nothing.
func (s *Server) planRerun(ctx context.Context, id string, scope Scope, options RerunOptions) (*rerunPlan, error) {
	job, err := s.runs.Job(ctx, id)
	if err != nil {
		return nil, err
	}
	periods, err := scope.periods(ctx, s.runs, id)
	if err == nil {
		err = coordinator.CheckEnded(periods)
	}
	if err != nil || len(periods) == 0 {
		return nil, err
	}
	known := newVersions(s.runs, id)
	var occasions []coordinator.Occasion
	for _, period := range periods {
		if options.Refresh {
			period.Version = job.Version
		}
		version, err := known.get(ctx, period.Version)
		if err != nil {
			return nil, err
		}
		occasions = append(occasions, period.Occasion(version))
	}
	p := &rerunPlan{id: id, scope: scope, deleted: []string{}, event: coordinator.Rerun{
		Versions: slices.Collect(maps.Values(known.read)), Refresh: options.Refresh, Clean: !options.NoCleanup && !options.Failed, Mend: options.Failed, Extra: options.Properties,
	}}
	if p.event.Clean {
		p.deleted, err = s.deletions(occasions, "add -nocleanup to rerun without deleting")
	}
	p.event.Clean = len(p.deleted) > 0
	return p, err
}

func (s *Server) rerunPlanned(ctx context.Context, caller Caller, p *rerunPlan) (Reran, error) {
	periods, err := s.onPeriods(ctx, caller.audit("rerun"), p.id, p.scope, func(periods []*coordinator.Period) (coordinator.Event, error) {
		p.event.Periods = periods
		return p.event, nil
	})
	if len(periods) > 0 {
		s.awaitCleaning(ctx, p.id, periods[0].Number)
	}
	return Reran{periods, p.deleted}, err
}

// RerunPeriods runs the ended periods in a scope again.
func (s *Server) RerunPeriods(ctx context.Context, caller Caller, id string, scope Scope, options RerunOptions) (Reran, error) {
	if err := s.unmask(ctx, caller, options.Properties, id); err != nil {
		return Reran{}, err
	}
	// The properties are often the job's whole file, whose paths must not take the place of the period's workflow.
	for _, kind := range app.Named(options.Properties) {
		delete(options.Properties, kind.PathProperty)
	}
	asUser(options.Properties, caller.As)
	delete(options.Properties, "user.name")
	p, err := s.planRerun(ctx, id, scope, options)
	if err != nil {
		return Reran{}, err
	}
	return s.rerunPlanned(ctx, caller, p)
}

// RerunBundle reruns some dates, or else all, of some of a bundle's coordinators, or else of all. It checks each before it reruns any.
func (s *Server) RerunBundle(ctx context.Context, caller Caller, id string, names []string, dates string, options RerunOptions) (all Reran, err error) {
	members, err := s.bundleMembers(ctx, id, names)
	if err == nil && len(names) == 0 && dates == "" {
		err = Refusef("E0302", "say what to rerun, with -coordinator NAME,NAME or -date FROM::TO")
	}
	scope := Scope{Dates: dates, sparse: true}
	if dates == "" {
		scope.Actions = "1-" + strconv.Itoa(1<<31-1)
	}
	var plans []*rerunPlan
	for i := 0; i < len(members) && err == nil; i++ {
		var p *rerunPlan
		if p, err = s.planRerun(ctx, members[i].ID, scope, options); p != nil {
			plans = append(plans, p)
		}
	}
	if err == nil && len(plans) == 0 {
		if scope.sparse = false; len(members) > 0 {
			_, err = scope.periods(ctx, s.runs, members[0].ID)
		}
		err = cmp.Or(err, Refusef("E1018", "%s has no actions to rerun", id))
	}
	all.Deleted = []string{}
	for i := 0; i < len(plans) && err == nil; i++ {
		var one Reran
		one, err = s.rerunPlanned(ctx, caller, plans[i])
		all.Periods, all.Deleted = append(all.Periods, one.Periods...), append(all.Deleted, one.Deleted...)
	}
	return all, err
}

// bundleMembers returns the coordinators of some names, or else all that are not ignored.
func (s *Server) bundleMembers(ctx context.Context, id string, names []string) ([]coordinator.Record, error) {
	_, bundleErr := s.runs.Job(ctx, id)
	members, err := s.runs.Members(ctx, id)
	known := map[string]bool{}
	for _, member := range members {
		known[member.Name], known[member.ID] = true, true
	}
	for _, name := range names {
		if !known[name] {
			err = cmp.Or(err, Refusef("E0302", "%s has no coordinator %q%s", id, name, diag.DidYouMean(name, maps.Keys(known))))
		}
	}
	return slices.DeleteFunc(members, func(member coordinator.Record) bool {
		if len(names) == 0 {
			return member.Status == coordinator.Ignored
		}
		return !slices.Contains(names, member.Name) && !slices.Contains(names, member.ID)
	}), cmp.Or(bundleErr, err)
}

// rejoin asks the period of a run, if it has one, to follow it again.
func (s *Server) rejoin(ctx context.Context, run workflow.Record) engine.Command {
	return func(id string) (coordinator.Event, error) {
		ctx := context.WithoutCancel(ctx)
		_, number, _ := coordinator.SplitPeriodID(run.ParentID)
		period, err := s.store.Period(ctx, id, number)
		if err != nil {
			return nil, err
		}
		version, err := newVersions(s.store.Reader, id).get(ctx, period.Version)
		return coordinator.Rejoin{Period: period, Version: version, RunID: run.ID}, err
	}
}

// Change is Oozie's -change, whose value is like endtime=2027-01-01T00:00Z;concurrency=2;pausetime=.
func (s *Server) Change(ctx context.Context, caller Caller, id, value string) error {
	adjust, err := parseChange(value)
	switch {
	case err != nil:
		return err
	case !IsScheduled(id):
		return Refusef("E1017", "only a coordinator or a bundle can be changed")
	case coordinator.IsBundleID(id) && (adjust.Concurrency != nil || adjust.Status != ""):
		return Refusef("E1317", "a bundle takes only pausetime and endtime")
	}
	return s.engine.CommandJob(ctx, id, func(job string) (_ coordinator.Event, err error) {
		if limit := adjust.Limit(); !limit.IsZero() {
			adjust.Later, err = s.store.Periods(context.WithoutCancel(ctx), PeriodFilter{Jobs: []string{job}, From: limit}, 0, 1<<31-1)
		}
		return adjust, err
	}, caller.audit("change "+diag.Excerpt(value)))
}

func parseChange(value string) (adjust coordinator.Adjust, err error) {
	pairs := strings.FieldsFunc(strings.ReplaceAll(value, `\;`, ";"), func(r rune) bool { return r == ';' })
	if len(pairs) == 0 {
		pairs = []string{""}
	}
	for _, pair := range pairs {
		name, text, assigns := strings.Cut(pair, "=")
		switch name, text = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(text); {
		case name == "pausetime" && assigns && (text == "" || text == "''"):
			adjust.Pause = &time.Time{}
		case name == "pausetime":
			adjust.Pause = new(time.Time)
			*adjust.Pause, err = parseTime(text)
		case name == "endtime":
			adjust.End = new(time.Time)
			*adjust.End, err = parseTime(text)
		case name == "concurrency":
			adjust.Concurrency = new(int)
			*adjust.Concurrency, err = strconv.Atoi(text)
		case name == "status" && (text == "RUNNING" || text == "IGNORED"):
			adjust.Status = coordinator.Status(text)
		default:
			err = strconv.ErrSyntax
		}
		if err != nil {
			return adjust, Refusef("E1015", "%q is none of endtime=TIME, pausetime=TIME, concurrency=NUMBER, status=RUNNING and status=IGNORED, with TIME like 2026-08-01T02:00Z", pair)
		}
	}
	return adjust, nil
}

// lookPatience is how long a question about inputs waits for their file systems.
const lookPatience = 10 * time.Second

// Missing looks for every input of some periods that wait or have timed out. Trouble in looking is an error, never a missing path.
func (s *Server) Missing(ctx context.Context, periods []*coordinator.Period) ([][]coordinator.Gap, error) {
	return within(ctx, func() ([][]coordinator.Gap, error) {
		gaps := make([][]coordinator.Gap, len(periods))
		var known versions
		for i, period := range periods {
			if period.Resolved || period.Status != coordinator.PeriodWaiting && period.Status != coordinator.PeriodTimedOut {
				continue
			}
			if known.job != period.JobID {
				known = newVersions(s.runs, period.JobID)
			}
			version, err := known.get(ctx, period.Version)
			if err != nil {
				return nil, err
			}
			masker := version.Masker()
			if gaps[i], err = period.Occasion(version).Survey(s.schedules.Look(version, nil)); err != nil {
				return nil, Refusef("E1029", "action %d: %s", period.Number, masker.Text(err.Error()))
			}
			for j := range gaps[i] {
				gaps[i][j].URI = masker.Text(gaps[i][j].URI)
			}
		}
		return gaps, nil
	})
}

// within gives up on a look that a hung file system keeps, since nothing can call that off.
func within[T any](ctx context.Context, look func() (T, error)) (none T, _ error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := look()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-time.After(lookPatience):
		return none, Refusef("E1029", "the file system has not answered in %s", lookPatience)
	}
}
