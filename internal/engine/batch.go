package engine

import (
	"context"
	"slices"
	"time"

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
	root   string
	change *workflow.Change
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

func (e *Engine) adopt(run *workflow.Run) *liveRun {
	live := &liveRun{Run: run, timers: map[int]*time.Timer{}}
	live.questions, live.dropQuestions = context.WithCancel(context.Background())
	if live.root = run.ID; e.runs[run.ParentID] != nil {
		live.root = e.runs[run.ParentID].root
	}
	e.runs[run.ID] = live
	e.families[live.root]++
	e.busy += live.load()
	e.touch(live)
	return live
}

// find returns a run, from the store if it is not in memory. A definition, if given, replaces that of an ended run.
func (e *Engine) find(ctx context.Context, id string, definition *model.Workflow) (*liveRun, error) {
	if run := e.runs[id]; run != nil {
		if definition != nil && run.Status.Over() {
			run.Run = workflow.Load(run.State, definition)
		}
		return run, nil
	}
	state, err := e.Store.Load(ctx, id)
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
	if run.Status == workflow.Running && run.ParentID == "" {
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
	e.busy -= run.load()
	delete(e.runs, run.ID)
	if e.families[run.root]--; e.families[run.root] == 0 {
		delete(e.families, run.root)
	}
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
	wasOver := run.Status.Over()
	e.busy -= run.load()
	result := run.Apply(now(), event)
	e.busy += run.load()
	if result.RecordChanged || len(result.Steps) > 0 {
		e.touch(run)
		run.change.RecordChanged = run.change.RecordChanged || result.RecordChanged
		run.change.Steps = append(run.change.Steps, result.Steps...)
		if result.InputsChanged {
			run.change.Inputs = run.Inputs
		}
	}
	for _, effect := range result.Effects {
		e.perform(run, effect)
	}
	if run.Status.Over() && (!wasOver || result.InputsChanged) {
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
	changes := make([]workflow.Change, 0, len(b.changed))
	for _, run := range b.changed {
		change := run.change
		slices.SortFunc(change.Steps, func(a, b *workflow.Step) int { return a.Seq - b.Seq })
		change.Steps, change.Record, run.change = slices.Compact(change.Steps), run.Record, nil
		if change.RecordChanged || len(change.Steps)+len(change.Audit) > 0 {
			changes = append(changes, *change)
		}
		if run.Status.Over() || run.Status == workflow.Prep {
			e.drop(run)
		}
	}
	if len(changes) > 0 {
		if err := e.Store.Commit(ctx, changes); err != nil {
			e.batch.replies = b.replies // they are told once the trouble is known
			return err
		}
		e.failures = 0
	}
	for _, effect := range b.afterCommit {
		effect()
	}
	if len(changes) > 0 && e.Observe != nil {
		e.Observe(changes)
	}
	for _, reply := range b.replies {
		reply <- nil
	}
	return nil
}
