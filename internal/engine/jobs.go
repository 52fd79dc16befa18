package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/howdah-dev/howdah/internal/core/bundle"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Schedules does what coordinators and bundles want done. Parse, Watch and Produce must be quick; the rest is called off the loop.
type Schedules interface {
	// Parse gives a stored version its schedule.
	Parse(version *coordinator.Version) error
	// Watch calls check off the loop: soon, then whenever a path that it watches appears or again is called, until stop is.
	Watch(version *coordinator.Version, check func(coordinator.Look)) (again, stop func())
	// Produce says that a period's outputs are being written, until done is called.
	Produce(period coordinator.Occasion) (done func())
	// OpenRun reads the workflow that a period's properties name. A fault of another severity than error is worth another try.
	OpenRun(ctx context.Context, version *coordinator.Version, given props.Map) (*model.Workflow, *workflow.Inputs, *model.Fault)
	// Clean deletes a period's outputs.
	Clean(ctx context.Context, period coordinator.Occasion) error
	// OpenMembers reads a bundle's coordinators. It fails if the bundle must not start.
	OpenMembers(ctx context.Context, id string, version *coordinator.Version) ([]bundle.Member, error)
}

// Command makes an event for a job. It is called on the loop while the store is up to date, so it may read the job's periods.
type Command func(jobID string) (coordinator.Event, error)

// minShare is how many runs one schedule may have under way, unless a quarter of MaxRuns is more. The rest is for its neighbours.
const minShare = 250

// liveJob is a coordinator that has not ended or has just been changed, with what the engine is doing for it.
type liveJob struct {
	*coordinator.Job
	tasks   map[int]*task
	alarm   alarm
	touched bool
	// opened is closed once the workflow that was last asked for has been handed to the loop.
	opened chan struct{}
	// stopCleaning is nil unless the job has asked for a clean-up.
	cleaning     context.Context
	stopCleaning context.CancelFunc
}

// alarm is a timer that is set again and again, mostly to the same time.
type alarm struct {
	at    time.Time
	timer *time.Timer
}

func (e *Engine) setAlarm(a *alarm, at time.Time, do func()) {
	if at.Equal(a.at) {
		return
	}
	stopTimer(a.timer)
	if *a = (alarm{at: at}); at.IsZero() {
		return
	}
	var timer *time.Timer
	timer = e.after(at, func() {
		if a.timer == timer {
			*a = alarm{}
			do()
		}
	})
	a.timer = timer
}

func (e *Engine) reloadJobs() error {
	if e.Schedules == nil {
		return nil
	}
	states, err := e.Store.LiveJobs(e.ctx)
	for _, state := range states {
		if coordinator.IsBundleID(state.ID) {
			e.rollUp(e.adoptBundle(state))
		} else {
			e.loadJob(state)
		}
	}
	return err
}

func (e *Engine) loadJob(state coordinator.State) *liveJob {
	var first coordinator.Event = coordinator.Woke{}
	for _, version := range state.Versions {
		// One definition that can no longer be read must not stop the server.
		if err := e.Schedules.Parse(version); err != nil {
			version.Schedule, first = &model.Schedule{}, coordinator.Suspend{Reason: "its definition can no longer be read: " + err.Error()}
		}
	}
	job := e.adoptJob(coordinator.Load(state))
	e.sendJob(job, first)
	return job
}

func (e *Engine) adoptJob(core *coordinator.Job) *liveJob {
	core.MaxConcurrency = max(minShare, e.MaxRuns/4)
	job := &liveJob{Job: core, tasks: map[int]*task{}}
	e.jobs[job.ID] = job
	return job
}

func (e *Engine) findJob(id string) (*liveJob, error) {
	if job := e.jobs[id]; job != nil {
		return job, nil
	}
	state, err := e.Store.LoadJob(e.ctx, id)
	if err != nil {
		return nil, err
	}
	return e.loadJob(state), nil
}

func (e *Engine) dropJob(job *liveJob) {
	for number := range job.tasks {
		job.release(number)
	}
	if job.stopCleaning != nil {
		job.stopCleaning()
	}
	e.setAlarm(&job.alarm, time.Time{}, nil)
	delete(e.jobs, job.ID)
}

func (e *Engine) sendJob(job *liveJob, event coordinator.Event) {
	e.mail(letter{job: job, jobEvent: event})
}

// applyJob must be called while mail is being delivered, so that what its effects send waits until all have been performed.
func (e *Engine) applyJob(job *liveJob, event coordinator.Event) error {
	if e.jobs[job.ID] != job {
		return nil
	}
	was := job.Record
	effects, err := job.Apply(e.now(), event)
	if !job.touched {
		job.touched, e.batch.jobs = true, append(e.batch.jobs, job)
	}
	for _, effect := range effects {
		e.performForJob(job, effect)
	}
	if job.BundleID != "" && (job.Status != was.Status || !job.Ended.Equal(was.Ended)) {
		e.tellBundleOf(job)
	}
	return err
}

// commandJob applies a command at once, so that a refusal can be returned.
func (e *Engine) commandJob(id string, command Command, by workflow.Audit) error {
	job, err := e.findJob(id)
	if err != nil {
		return err
	}
	event, err := command(id)
	if err != nil {
		return err
	}
	e.batch.delivering = true
	if err = e.applyJob(job, event); err == nil && by.Operation != "" {
		by.At = e.now()
		job.Note(by)
	}
	e.deliver()
	return cmp.Or(err, e.broken)
}

func (e *Engine) takeJobs(jobs []*liveJob) (changes []coordinator.Change) {
	for _, job := range jobs {
		if change, changed := job.TakeChange(); changed {
			changes = append(changes, change)
		}
		if job.touched = false; !job.Ended.IsZero() {
			e.dropJob(job)
		}
	}
	return changes
}

// SubmitJob creates a coordinator.
func (e *Engine) SubmitJob(ctx context.Context, id string, version *coordinator.Version, by workflow.Audit) error {
	return e.command(ctx, func() error {
		e.adoptJob(coordinator.New(coordinator.Record{ID: id, Created: e.now()}, version))
		return e.commandJob(id, Just(coordinator.Woke{}), by)
	})
}

// Just is the Command for an event that needs nothing from the store.
func Just(event coordinator.Event) Command {
	return func(string) (coordinator.Event, error) { return event, nil }
}

// TellJob gives a coordinator, or a bundle and all its coordinators, an event that needs nothing from the store.
func (e *Engine) TellJob(ctx context.Context, id string, event coordinator.Event, by workflow.Audit) error {
	return e.command(ctx, func() error { return e.commandAny(id, Just(event), by) })
}

// CommandJob is TellJob for an event that is made from what is stored.
func (e *Engine) CommandJob(ctx context.Context, id string, command Command, by workflow.Audit) error {
	return e.settledCommand(ctx, func() error { return e.commandAny(id, command, by) })
}

func (e *Engine) commandAny(id string, command Command, by workflow.Audit) error {
	if coordinator.IsBundleID(id) {
		return e.commandBundle(id, command, by)
	}
	return e.commandJob(id, command, by)
}

// ClockJumped sets every schedule's timer again. Timers count elapsed time, so they miss a change of the wall clock.
func (e *Engine) ClockJumped() {
	e.post(func() {
		for _, job := range e.jobs {
			e.setAlarm(&job.alarm, time.Time{}, nil)
			e.sendJob(job, coordinator.Woke{})
		}
		for _, b := range e.bundles {
			e.setAlarm(&b.alarm, time.Time{}, nil)
			e.rollUp(b)
		}
	})
}
