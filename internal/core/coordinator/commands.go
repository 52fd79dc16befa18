package coordinator

import (
	"cmp"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
)

// A command that takes Periods needs them as they are stored now. It changes them in place.
type (
	// Suspend starts nothing more, and suspends the workflows that are under way.
	Suspend struct{ Reason string }
	// Resume undoes Suspend.
	Resume struct{}
	// Kill ends the job and all its periods.
	Kill struct{ Reason string }
	// KillPeriods ends those of some periods that have not ended.
	KillPeriods struct {
		Periods []*Period
		Reason  string
	}
	// Ignore makes periods that went wrong count for nothing in the job's status.
	Ignore struct{ Periods []*Period }
	// Adjust is Oozie's -change. What is nil or empty stays as it is.
	Adjust struct {
		// A zero Pause lifts the pause.
		End, Pause  *time.Time
		Concurrency *int
		Status      Status
		// Later holds the periods from the earlier of End and Pause on.
		Later []*Period
	}
	// Update gives new periods a new definition.
	Update struct{ Version *Version }
	// Rerun runs ended periods again.
	Rerun struct {
		Periods []*Period
		// Versions holds the versions that the periods ran with.
		Versions []*Version
		// Refresh takes the current definition, and looks for the inputs again.
		Refresh, Clean, Mend bool
		Extra                props.Map
	}
	// Rejoin makes an ended period follow its workflow again, which is about to be rerun by itself.
	Rejoin struct {
		Period  *Period
		Version *Version
		RunID   string
	}
)

func (e Suspend) apply(j *Job) error {
	if j.Status.Over() {
		return nil
	}
	j.Imposed, j.Message = Suspended, e.Reason
	for _, p := range j.periods() {
		switch {
		case p.Status.HasRun():
			j.want(Tell{p.RunID, workflow.Suspend{Reason: "its coordinator " + j.ID + " is suspended"}})
		case p.Status == PeriodSubmitted:
			j.move(p, PeriodReady, "", "")
		case p.busy:
			j.release(p)
		}
	}
	return nil
}

func (Resume) apply(j *Job) error {
	if j.Imposed == Suspended {
		j.Imposed, j.Message = "", ""
	}
	for _, p := range j.periods() {
		if p.Status.HasRun() {
			j.want(Tell{p.RunID, workflow.Resume{}})
		}
	}
	return nil
}

func (e Kill) apply(j *Job) error {
	if j.Status.Over() && len(j.live) == 0 {
		return nil
	}
	j.Imposed, j.Closed, j.Message = Killed, true, e.Reason
	j.kill(j.periods(), e.Reason)
	return nil
}

func (e KillPeriods) apply(j *Job) error {
	var periods []*period
	for _, stored := range e.Periods {
		if p := j.live[stored.Number]; p != nil {
			periods = append(periods, p)
		}
	}
	j.kill(periods, e.Reason)
	return nil
}

func (e Ignore) apply(j *Job) error {
	if at := slices.IndexFunc(e.Periods, func(p *Period) bool { return !p.Status.Bad() }); at >= 0 {
		return Refusef("E1024", "action %d is %s; only FAILED, KILLED and TIMEDOUT actions can be ignored", e.Periods[at].Number, e.Periods[at].Status)
	}
	for _, p := range e.Periods {
		j.add(p.Status, -1)
		p.Status = PeriodIgnored
		j.touch(p)
	}
	return nil
}

// Limit returns the time from which the change wants no periods, or the zero time.
func (e Adjust) Limit() time.Time {
	var limit soonest
	for _, t := range []*time.Time{e.End, e.Pause} {
		if t != nil {
			limit.take(*t)
		}
	}
	return limit.Time
}

func (e Adjust) check(j *Job) error {
	ranLater := slices.IndexFunc(e.Later, func(p *Period) bool {
		return e.End != nil && !p.Nominal.Before(*e.End) && p.Backfill == 0 && !isUntouched(p)
	})
	switch {
	case e.Status == Ignored && (j.Status != Killed && j.Status != Failed || len(j.live) > 0):
		return Refusef("E1015", "only a KILLED or FAILED coordinator with nothing running can be ignored, and %s is %s", j.ID, j.Status)
	case e.Status == Running && (j.Status != Killed && j.Status != Failed && j.Status != Ignored && !j.Closed || j.Schedule() == nil):
		return Refusef("E1015", "only a coordinator that ran and is KILLED, FAILED or IGNORED can be set RUNNING, and %s is %s", j.ID, j.Status)
	case e.Status == "" && j.Imposed.Over():
		return Refusef("E1016", "%s is %s; set status=RUNNING to change it", j.ID, j.Status)
	case e.End != nil && j.Closed && e.Status != Running:
		return Refusef("E1016", "%s was killed, so it makes no more periods; set status=RUNNING first", j.ID)
	case e.End != nil && !e.End.After(j.Start) && j.BundleID == "":
		return Refusef("E1015", "the end must be later than the start, %s", calendar.Format(j.Start.UTC()))
	case e.Concurrency != nil && *e.Concurrency < -1:
		return Refusef("E1015", "the concurrency must be 0 or more, or -1 for no limit")
	case ranLater >= 0:
		p := e.Later[ranLater]
		return Refusef("E1022", "the end must be later than %s, the time of action %d, which is %s", calendar.Format(p.Nominal.UTC()), p.Number, p.Status)
	}
	return nil
}

// isUntouched reports whether a period can be unmade with nothing lost.
func isUntouched(p *Period) bool { return !p.Asked && p.Status.Pending() }

func (e Adjust) apply(j *Job) error {
	if err := e.check(j); err != nil {
		return err
	}
	switch e.Status {
	case Ignored:
		j.Imposed = Ignored
	case Running:
		j.Imposed, j.Closed, j.Message = "", false, ""
	}
	j.End, j.Pause, j.Concurrency = *cmp.Or(e.End, &j.End), *cmp.Or(e.Pause, &j.Pause), *cmp.Or(e.Concurrency, &j.Concurrency)
	j.unmake(e.Later)
	return nil
}

// unmake takes back the periods that have not started, so that they are made afresh when the schedule reaches them again.
func (j *Job) unmake(later []*Period) {
	next := soonest{j.Next}
	dropped := map[int]bool{}
	for _, stored := range later {
		if p := j.live[stored.Number]; p != nil && isUntouched(p.Period) {
			j.move(p, PeriodIgnored, "", "") // which no tally counts
			delete(j.changed, p.Number)
			dropped[p.Number], j.pending().Dropped = true, append(j.pending().Dropped, p.Number)
			next.take(p.Nominal)
		}
	}
	j.Next = next.Time
	for _, p := range later {
		if !dropped[p.Number] && !p.Nominal.Before(j.Next) {
			j.ahead[p.Nominal.Unix()] = true
		}
	}
	for dropped[j.LastNumber] {
		j.LastNumber--
	}
}

// CheckUpdate says why a job with the old schedule cannot take the new one.
func CheckUpdate(job Record, old, updated *Version) error {
	if old.Schedule == nil || old.Schedule.Timetable == nil {
		return Refusef("E1023", "%s never started, so it cannot be updated", job.ID)
	}
	was, now := old.Schedule, updated.Schedule
	for _, part := range []struct {
		title string
		same  bool
	}{
		{"name", was.Name == now.Name},
		{"frequency", was.Frequency == now.Frequency && was.Unit == now.Unit && was.First().Equal(now.First()) || !was.Start.Equal(now.Start)},
		{"start", calendar.Format(was.Start) == calendar.Format(now.Start) && was.Start.Equal(now.Start)},
		{"timezone", was.ZoneName == now.ZoneName},
		{"end (use -change -value endtime=...)", was.End.Equal(now.End) || job.End.Equal(now.End)},
	} {
		if !part.same {
			return Refusef("E1023", "an update cannot change a coordinator's %s", part.title)
		}
	}
	return nil
}

func (e Update) apply(j *Job) error {
	err := CheckUpdate(j.Record, cmp.Or(j.versions[j.Version], &Version{}), e.Version)
	if err == nil {
		j.install(e.Version)
	}
	return err
}

// checkRevivable says why no period of the job can be run again.
func (j *Job) checkRevivable() error {
	if j.Imposed == Ignored || j.Schedule() == nil {
		return Refusef("E1018", "%s is %s, so it runs nothing; see -change -value status=RUNNING", j.ID, j.Status)
	}
	return nil
}

// revive makes an ended period one that is asked for. The caller enlists it.
func (j *Job) revive(p *Period, refresh bool) {
	j.add(p.Status, -1)
	p.Status, p.Asked, p.Queued, p.Backfill, p.Before = PeriodWaiting, true, true, 0, ""
	if p.Missing, p.Code, p.Message = "", "", ""; refresh {
		p.Version, p.Created, p.Resolved, p.Conf, p.Extra = j.Version, j.now, false, nil, nil
	}
	if j.touch(p); j.Imposed.Over() {
		if j.Imposed, j.Closed = "", j.Closed && !j.reachedEnd(); !j.Closed {
			j.Message = ""
		}
	}
}

// CheckEnded says why periods cannot be rerun.
func CheckEnded(periods []*Period) error {
	if at := slices.IndexFunc(periods, func(p *Period) bool { return !p.Status.Over() }); at >= 0 {
		return Refusef("E1018", "%s is %s; only actions that have ended can be rerun", periods[at].ID(), periods[at].Status)
	}
	return nil
}

func (e Rerun) apply(j *Job) error {
	if err := cmp.Or(CheckEnded(e.Periods), j.checkRevivable()); err != nil {
		return err
	}
	for _, version := range e.Versions {
		j.keep(version)
	}
	if !e.Refresh && slices.ContainsFunc(e.Periods, func(p *Period) bool { return j.versions[p.Version] == nil }) {
		return Refusef("E1018", "the actions have just changed; try again")
	}
	for _, p := range e.Periods {
		j.revive(p, e.Refresh)
		if p.Clean, p.Mend = e.Clean, e.Mend; len(e.Extra) > 0 {
			p.Extra = e.Extra
		}
	}
	j.enlist(e.Periods...)
	return nil
}

func (e Rejoin) apply(j *Job) error {
	p := e.Period
	instead := "; queue it with -rerun " + j.ID + " -action " + p.ID()[len(j.ID)+1:] + " -failed"
	switch {
	case p.RunID != e.RunID || !p.Status.Over():
		return Refusef("E0805", "%s has been run again since this workflow, or is about to be", p.ID())
	case j.Imposed == Suspended:
		return Refusef("E0805", "the workflow's coordinator is suspended%s", instead)
	case j.free(j.lanes[0]) <= 0:
		return Refusef("E0805", "the workflow's coordinator is running as many actions as its concurrency allows%s", instead)
	}
	if err := j.checkRevivable(); err != nil {
		return err
	}
	j.versions[p.Version] = e.Version
	j.revive(p, false)
	p.Status, p.Queued = PeriodRunning, false
	j.enlist(p)
	return nil
}
