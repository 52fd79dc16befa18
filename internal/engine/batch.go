package engine

import (
	"context"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// liveRun is a run that has not ended, with what the engine is doing for it.
type liveRun struct {
	*workflow.Run
	// questions ends with the run, so that nothing waits for an answer that no step wants.
	questions     context.Context
	dropQuestions context.CancelFunc
	asking        int
	timers        map[int]*time.Timer
	// killedByParent is true once the step that this run is the sub-workflow of has been stopped.
	killedByParent bool
	change         *workflow.Change
}

// batch is everything since the last commit.
type batch struct {
	mail       []letter
	delivering bool
	changed    []*liveRun
	// afterCommit holds the effects, which must not start before the changes are stored.
	afterCommit []func()
	replies     []chan error
}

type letter struct {
	run   string
	event workflow.Event
}

func (e *Engine) adopt(run *workflow.Run) {
	live := &liveRun{Run: run, timers: map[int]*time.Timer{}}
	live.questions, live.dropQuestions = context.WithCancel(context.Background())
	e.runs[run.ID] = live
}

func (e *Engine) dropRuns() {
	for _, run := range e.runs {
		e.drop(run)
	}
}

func (e *Engine) drop(run *liveRun) {
	run.dropQuestions()
	for _, timer := range run.timers {
		timer.Stop()
	}
	delete(e.runs, run.ID)
}

// send applies an event to a run, after any that are already on their way.
func (e *Engine) send(id string, event workflow.Event) {
	e.batch.mail = append(e.batch.mail, letter{id, event})
	if !e.batch.delivering {
		e.deliver()
	}
}

func (e *Engine) deliver() {
	b := &e.batch
	b.delivering = true
	for i := 0; i < len(b.mail); i++ {
		if run := e.runs[b.mail[i].run]; run != nil {
			e.apply(run, b.mail[i].event)
		}
	}
	b.mail, b.delivering = b.mail[:0], false
}

func (e *Engine) apply(run *liveRun, event workflow.Event) {
	result := run.Apply(now(), event)
	if result.RecordChanged || len(result.Steps) > 0 {
		if run.change == nil {
			run.change = &workflow.Change{}
			e.batch.changed = append(e.batch.changed, run)
		}
		run.change.RecordChanged = run.change.RecordChanged || result.RecordChanged
		run.change.Steps = append(run.change.Steps, result.Steps...)
		if result.InputsChanged {
			run.change.Inputs = run.Inputs
		}
	}
	for _, effect := range result.Effects {
		e.perform(run, effect)
	}
	if run.Status.Over() {
		e.drop(run)
		e.tellParent(run)
	}
}

// now is as precise as the store, so that a run behaves the same after it is reloaded.
func now() time.Time { return time.Now().Truncate(time.Millisecond) }

func (e *Engine) afterCommit(effect func()) {
	e.batch.afterCommit = append(e.batch.afterCommit, effect)
}

// commit fills the free slots first, so that one step's end and the next one's start share a commit.
func (e *Engine) commit(ctx context.Context) error {
	e.admit()
	b := e.batch
	e.batch = batch{mail: b.mail}
	changes := make([]workflow.Change, len(b.changed))
	for i, run := range b.changed {
		slices.SortFunc(run.change.Steps, func(a, b *workflow.Step) int { return a.Seq - b.Seq })
		run.change.Steps, run.change.Record = slices.Compact(run.change.Steps), run.Record
		changes[i], run.change = *run.change, nil
	}
	var err error
	if len(changes) > 0 {
		e.failedCommits++
		if err = e.Store.Commit(ctx, changes); err == nil {
			e.failedCommits = 0
		}
	}
	if err == nil {
		for _, effect := range b.afterCommit {
			effect()
		}
		if len(changes) > 0 && e.Observe != nil {
			e.Observe(changes)
		}
	}
	for _, reply := range b.replies {
		reply <- err
	}
	return err
}
