// Package coordinator is the state machine of one schedule and its periods. It does no I/O and reads no clock:
// an event goes in, and out come the effects to start. The changes to store gather until they are taken.
package coordinator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// Job is a coordinator that is in memory.
type Job struct {
	Record
	// MaxConcurrency bounds what the definition or a backfill asks for.
	MaxConcurrency int

	versions map[int]*Version
	// live holds the periods that have not ended, by number, and each of them is in one lane.
	live  map[int]*period
	lanes map[int]*lane
	ahead map[int64]bool
	// dirty is true if a period's outputs are to be deleted, and cleaning counts the clean-ups that are under way.
	dirty    bool
	cleaning int

	now     time.Time
	effects []Effect
	stored  Record
	change  *Change // nil until there is more to store than the row
	changed map[int]*Period
}

// lane is the periods that share a concurrency: the schedule's own with their reruns, or those of one backfill.
type lane struct {
	*Backfill
	// Both are in the order of nominal time.
	queued, active []*period
}

// period is a Period with what has been asked of the outside for it.
type period struct {
	*Period
	// busy is true from a Watch, Open or Produce until its Release.
	busy bool
	// looked is true once there has been a verdict on its inputs.
	looked   bool
	cleaning bool
	// again is when to look for the inputs again, or to try again to open the workflow.
	again time.Time
}

// New returns a job that has yet to be stored.
func New(record Record, version *Version) *Job {
	s := version.Schedule
	record.Start, record.End, record.Next = s.Start, cmp.Or(record.End, s.End), s.First()
	record.Name, record.Frequency, record.Unit, record.Zone = cmp.Or(record.Name, s.Name), s.Frequency, s.Unit, s.ZoneName
	j := Load(State{Record: record})
	j.stored = Record{}
	j.install(version)
	return j
}

// Stillborn returns a bundle's coordinator that could not be read, so that the bundle has it to show.
func Stillborn(record Record, version *Version, cause error) *Job {
	record.Describe(version)
	record.Imposed, record.Message, record.Unit, record.Order = Failed, version.Masker().Text(cause.Error()), "NONE", model.OldestFirst
	j := Load(State{Record: record})
	j.stored = Record{}
	return j
}

// Load returns a stored job, which does nothing until it is given an event.
func Load(state State) *Job {
	j := &Job{
		Record: state.Record, stored: state.Record,
		versions: map[int]*Version{}, live: map[int]*period{}, lanes: map[int]*lane{0: {}}, ahead: map[int64]bool{},
	}
	for _, version := range state.Versions {
		j.keep(version)
	}
	for _, backfill := range state.Backfills {
		j.lanes[backfill.Number] = &lane{Backfill: backfill}
	}
	for _, at := range state.Ahead {
		j.ahead[at.Unix()] = true
	}
	j.enlist(state.Periods...)
	return j
}

// Describe copies into a job's row what lists show of a version.
func (r *Record) Describe(version *Version) {
	r.Version, r.AppPath = version.Number, version.Masker().Value("", version.AppPath)
	r.User, r.Group = version.Conf.Get("user.name"), workflow.Group(version.Conf)
}

func (j *Job) install(version *Version) {
	version.Number = j.Version + 1
	j.Describe(version)
	j.Controls = version.Schedule.Controls
	j.pending().Versions = append(j.pending().Versions, version)
	j.keep(version)
}

// keep holds on to as much of a version as periods need.
func (j *Job) keep(version *Version) {
	j.versions[version.Number] = &Version{Number: version.Number, File: version.File, Conf: version.Conf, Schedule: version.Schedule}
}

func (j *Job) pending() *Change {
	if j.change == nil {
		j.change = &Change{}
	}
	return j.change
}

// Schedule returns the job's current schedule. It is nil for one that could not be read.
func (j *Job) Schedule() *model.Schedule {
	if version := j.versions[j.Version]; version != nil && version.Schedule.Timetable != nil {
		return version.Schedule
	}
	return nil
}

// Apply advances the job by one event. An event that is refused changes nothing.
func (j *Job) Apply(now time.Time, event Event) ([]Effect, error) {
	j.now = now
	err := event.apply(j)
	if j.dirty {
		j.clean()
	}
	wake := j.advance()
	if j.Closed && !j.Imposed.Over() && len(j.live) == 0 {
		j.Imposed = Killed // what was rerun after a kill has ended
	}
	j.Status = j.status()
	if over := j.Status.Over() && len(j.live) == 0; !over {
		j.Ended = time.Time{}
	} else if j.Ended.IsZero() {
		j.Ended = now
	}
	if j.Record != j.stored {
		j.Modified = now
	}
	j.want(Wake{wake})
	effects := j.effects
	j.effects = nil
	return effects, err
}

// Note adds to what will be stored that someone has asked something of the job.
func (j *Job) Note(audit workflow.Audit) { j.pending().Audit = append(j.pending().Audit, audit) }

// TakeChange returns what has changed since it was last called, which must be stored before the effects start.
func (j *Job) TakeChange() (change Change, changed bool) {
	change, j.change = *j.pending(), nil
	change.Record = j.Record
	for _, number := range slices.Sorted(maps.Keys(j.changed)) {
		change.Periods = append(change.Periods, j.changed[number])
	}
	changed = j.Record != j.stored || len(change.Periods)+len(change.Dropped)+len(change.Audit) > 0
	j.stored, j.changed = j.Record, nil
	return change, changed
}

func (j *Job) status() Status {
	bad := j.Bad()
	switch {
	case j.Imposed.Over():
		return j.Imposed
	case j.exhausted() && len(j.live) == 0 && bad == 0:
		return Succeeded
	case j.exhausted() && len(j.live) == 0 && j.Good+j.TimedOut+j.Failed == 0:
		return Killed
	case j.exhausted() && len(j.live) == 0 && j.Good+j.TimedOut+j.Killed == 0:
		return Failed
	case j.exhausted() && len(j.live) == 0:
		return DoneWithError
	}
	started := j.LastNumber > 0 || !j.now.Before(j.Start)
	switch {
	case j.Imposed == Suspended || j.exhausted() && j.allSuspended():
		return Suspended.Form(started, bad > 0)
	case !j.Pause.IsZero() && !j.now.Before(j.Pause):
		return Paused.Form(started, bad > 0)
	}
	return Running.Form(started, bad > 0)
}

// exhausted reports whether the schedule has no more periods to make.
func (j *Job) exhausted() bool { return j.Closed || j.reachedEnd() }

func (j *Job) reachedEnd() bool { return j.Next.IsZero() || !j.Next.Before(j.End) }

func (j *Job) allSuspended() bool {
	for _, p := range j.live {
		if p.Status != PeriodSuspended {
			return false
		}
	}
	return true
}

func byNominal(a, b *period) int { return a.Nominal.Compare(b.Nominal) }

// enlist makes periods live.
func (j *Job) enlist(periods ...*Period) {
	for _, stored := range periods {
		p, l := &period{Period: stored}, j.lanes[stored.Backfill]
		j.live[p.Number], j.dirty = p, j.dirty || p.Clean
		if p.Queued {
			l.queued = append(l.queued, p)
		} else {
			l.activate(p)
		}
	}
	if slices.ContainsFunc(periods, func(p *Period) bool { return p.Queued }) {
		for _, l := range j.lanes {
			slices.SortFunc(l.queued, byNominal)
		}
	}
}

func (l *lane) activate(p *period) {
	at, _ := slices.BinarySearchFunc(l.active, p, byNominal)
	l.active = slices.Insert(l.active, at, p)
}

func (j *Job) touch(p *Period) {
	if j.changed == nil {
		j.changed = map[int]*Period{}
	}
	p.Modified, j.changed[p.Number] = j.now, p
}

// move changes the status of a live period. One that ends stays in its lane until the next advance.
func (j *Job) move(p *period, status PeriodStatus, code, message string) {
	if p.busy && (!p.Status.HasRun() || !status.HasRun()) {
		j.release(p)
	}
	if message != "" {
		message = j.versions[p.Version].Masker().Text(message)
	}
	if p.Status.Pending() && status.Bad() && (p.Clean || !p.Mend && status != p.Before) {
		p.RunID = "" // it is an earlier try's, and mending that would not mend this one
	}
	p.Status, p.Code, p.Message, p.again = status, code, message, time.Time{}
	if j.touch(p.Period); status.Over() {
		j.add(status, 1)
		p.Queued, p.Clean, p.Mend = false, false, false
		delete(j.live, p.Number)
	}
}

func (j *Job) release(p *period) {
	p.busy, p.looked = false, false
	j.want(Release{p.Number})
}

func (j *Job) want(effect Effect) { j.effects = append(j.effects, effect) }

func (j *Job) occasion(p *period) Occasion { return p.Occasion(j.versions[p.Version]) }

// periods returns the live periods by number, so that effects do not depend on a map's order.
func (j *Job) periods() []*period {
	return slices.SortedFunc(maps.Values(j.live), func(a, b *period) int { return a.Number - b.Number })
}

// Refusal is a command that does not apply, with Oozie's code for why.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return r.Code + ": " + r.Message }

// Refusef returns a Refusal.
func Refusef(code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}
