package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/admission"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// liveRun is a run that is under way or has just been changed, with what the engine is doing for it.
type liveRun struct {
	*workflow.Run
	// questions ends with the run, so that nothing waits for an answer that no step wants.
	questions     context.Context
	dropQuestions context.CancelFunc
	asking        int
	timers        map[int]*time.Timer
	// killedByParent is true once the step that this run is the sub-workflow of has been stopped.
	killedByParent bool
	// root is the top-level run that this one is, or lies under.
	root string
	// ticket is what its steps ask for slots with, but for the pool.
	ticket admission.Ticket
	change *workflow.Change
}

// batch is everything since the last commit.
type batch struct {
	mail       []letter
	delivering bool
	changed    []*liveRun
	jobs       []*liveJob
	bundles    []*liveBundle
	// locks holds those whose first claim may have changed.
	locks []*lock
	// afterCommit holds the effects, which must not start before the changes are stored.
	afterCommit []func()
	replies     []chan error
}

// letter is an event for a run or, if it has a job, for that.
type letter struct {
	run      string
	event    workflow.Event
	job      *liveJob
	jobEvent coordinator.Event
}

func (e *Engine) adopt(run *workflow.Run) *liveRun {
	live := &liveRun{Run: run, timers: map[int]*time.Timer{}}
	live.questions, live.dropQuestions = context.WithCancel(context.Background())
	if live.root = run.ID; e.runs[run.ParentID] != nil {
		live.root = e.runs[run.ParentID].root
	}
	e.runs[run.ID] = live
	live.ticket = e.ticketOf(live)
	e.families[live.root]++
	e.busy += live.load()
	e.touch(live)
	return live
}

// find returns a run, from the store if it is not in memory. A definition, if given, replaces that of an ended run.
func (e *Engine) find(id string, definition *model.Workflow) (*liveRun, error) {
	if run := e.runs[id]; run != nil {
		if definition != nil && run.Status.Over() {
			run.Run = workflow.Load(run.State, definition)
		}
		return run, nil
	}
	state, err := e.Store.Load(e.ctx, id)
	if err == nil && (definition == nil || !state.Status.Over()) {
		definition, err = e.Runner.Definition(state.Inputs)
	}
	if err != nil {
		return nil, err
	}
	return e.adopt(workflow.Load(state, definition)), nil
}

// load is what a run adds to the number that MaxRuns limits.
func (run *liveRun) load() int {
	if run.Status == workflow.Running && !run.IsSub() {
		return 1
	}
	return 0
}

// touch puts a run in the batch. It stays in memory at least until that is stored.
func (e *Engine) touch(run *liveRun) *workflow.Change {
	if run.change == nil {
		run.change = &workflow.Change{}
		e.batch.changed = append(e.batch.changed, run)
	}
	return run.change
}

// findOrBreak is find for a run that must be there.
func (e *Engine) findOrBreak(id string) *liveRun {
	run, err := e.find(id, nil)
	e.broken = cmp.Or(e.broken, err)
	return run
}

func (e *Engine) dropAll() {
	for _, run := range e.runs {
		e.drop(run)
	}
	for _, c := range e.claims {
		e.dropClaim(c)
	}
	for _, job := range e.jobs {
		e.dropJob(job)
	}
	for _, b := range e.bundles {
		e.dropBundle(b)
	}
}

func (e *Engine) drop(run *liveRun) {
	run.dropQuestions()
	for _, timer := range run.timers {
		timer.Stop()
	}
	e.busy -= run.load()
	delete(e.runs, run.ID)
	if e.families[run.root]--; e.families[run.root] == 0 {
		delete(e.families, run.root)
	}
}

// send applies an event to a run, after any that are already on their way.
func (e *Engine) send(id string, event workflow.Event) { e.mail(letter{run: id, event: event}) }

func (e *Engine) mail(l letter) {
	e.batch.mail = append(e.batch.mail, l)
	if !e.batch.delivering {
		e.deliver()
	}
}

func (e *Engine) deliver() {
	b := &e.batch
	b.delivering = true
	for i := 0; i < len(b.mail); i++ {
		if l := b.mail[i]; l.job != nil {
			_ = e.applyJob(l.job, l.jobEvent) // only a command can be refused
		} else if run := e.runs[l.run]; run != nil {
			e.apply(run, l.event)
		}
	}
	b.mail, b.delivering = b.mail[:0], false
}

func (e *Engine) apply(run *liveRun, event workflow.Event) {
	was := run.Status
	e.busy -= run.load()
	result := run.Apply(e.now(), event)
	e.busy += run.load()
	if result.RecordChanged || len(result.Steps) > 0 {
		e.touch(run)
		run.change.RecordChanged = run.change.RecordChanged || result.RecordChanged
		run.change.Steps = append(run.change.Steps, result.Steps...)
		if result.InputsChanged {
			run.change.Inputs, run.ticket = run.Inputs, e.ticketOf(run)
		}
		run.change.Alerts = append(run.change.Alerts, result.Alerts...)
	}
	e.trackLock(run)
	for _, effect := range result.Effects {
		e.perform(run, effect)
	}
	switch {
	case run.ParentID == "" || run.Status == was && !result.InputsChanged:
	case !run.IsSub():
		e.tellPeriod(run)
	case run.Status.Over():
		e.tellParent(run)
	}
}

// now is as precise as the store, so that a run behaves the same after it is reloaded.
func (e *Engine) now() time.Time {
	if e.Clock != nil {
		return e.Clock().Truncate(time.Millisecond)
	}
	return time.Now().Truncate(time.Millisecond)
}

// after calls do on the loop at a time. do must see for itself whether it is still wanted.
func (e *Engine) after(at time.Time, do func()) *time.Timer {
	return time.AfterFunc(at.Sub(e.now()), func() { e.post(do) })
}

func stopTimer(timer *time.Timer) {
	if timer != nil {
		timer.Stop()
	}
}

func (e *Engine) afterCommit(effect func()) {
	e.batch.afterCommit = append(e.batch.afterCommit, effect)
}

// commit fills the free slots first, so that one step's end and the next one's start share a commit.
func (e *Engine) commit() error {
	if e.broken != nil {
		return e.broken
	}
	e.admit()
	b := e.batch
	e.batch = batch{mail: b.mail}
	runs, jobs := e.takeRuns(b.changed), append(e.takeBundles(b.bundles), e.takeJobs(b.jobs)...)
	if len(runs)+len(jobs) > 0 {
		if err := e.Store.Commit(e.ctx, runs, jobs...); err != nil {
			e.batch.replies, e.broken = b.replies, err // they are told once the trouble is known
			return err
		}
		e.failures = 0
	}
	for _, effect := range b.afterCommit {
		effect()
	}
	for _, l := range b.locks {
		e.turnDoor(l)
	}
	e.report(runs, jobs)
	for _, reply := range b.replies {
		reply <- nil
	}
	return nil
}

// takeRuns returns what has changed in runs, and lets go of those that have nothing more to do in memory.
func (e *Engine) takeRuns(runs []*liveRun) []workflow.Change {
	changes := make([]workflow.Change, 0, len(runs))
	for _, run := range runs {
		change := run.change
		slices.SortFunc(change.Steps, func(a, b *workflow.Step) int { return a.Seq - b.Seq })
		change.Steps, change.Record, run.change = slices.Compact(change.Steps), run.Record, nil
		if change.RecordChanged || len(change.Steps)+len(change.Audit)+len(change.Alerts) > 0 {
			changes = append(changes, *change)
		}
		if run.Status.Over() || run.Status == workflow.Prep && !run.IsSub() {
			e.drop(run)
		}
	}
	return changes
}

func (e *Engine) report(runs []workflow.Change, jobs []coordinator.Change) {
	if len(runs)+len(jobs) > 0 && e.Observe != nil {
		e.Observe(runs)
	}
	var alerts []workflow.Alert
	for i := range runs {
		alerts = append(alerts, runs[i].Alerts...)
	}
	for i := range jobs {
		alerts = append(alerts, jobs[i].Alerts...)
	}
	for i := 0; i < len(alerts) && e.Alert != nil; i++ {
		e.Alert(alerts[i])
	}
}
