package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/admission"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// Each command returns once what it changed is stored, with a note of who asked for it.

// ErrNotEnded is returned by Rerun for a run that has not ended.
var ErrNotEnded = errors.New("the run has not ended")

// Submit creates a run, and starts it if asked to.
func (e *Engine) Submit(ctx context.Context, id string, definition *model.Workflow, inputs *workflow.Inputs, start bool, by workflow.Audit) error {
	return e.command(ctx, func() error {
		run := e.adopt(workflow.New(workflow.Record{ID: id, Created: e.now()}, definition, inputs))
		if e.note(run, by); start {
			e.start(run)
		} else {
			e.send(id, workflow.Hold{})
		}
		return nil
	})
}

// Tell gives a run a Start, Suspend, Resume or Kill. One that does not apply does nothing, as in Oozie.
// A killed run has ended once its attempts are dead.
func (e *Engine) Tell(ctx context.Context, id string, event workflow.Event, by workflow.Audit) error {
	return e.command(ctx, func() error {
		run, err := e.find(id, nil)
		if err != nil {
			return err
		}
		switch e.note(run, by); event.(type) {
		case workflow.Start:
			e.start(run)
		case workflow.Kill:
			e.send(id, event)
		default:
			e.tellFamily(id, event)
		}
		return nil
	})
}

// Rerun starts an ended run again under its own id. For the run of a period, rejoin returns the Rejoin that asks its job.
func (e *Engine) Rerun(ctx context.Context, id string, definition *model.Workflow, rerun workflow.Rerun, rejoin Command, by workflow.Audit) error {
	return e.settledCommand(ctx, func() error {
		run, err := e.find(id, definition)
		switch {
		case err != nil:
			return err
		case !run.Status.Over():
			return fmt.Errorf("%w: it is %s", ErrNotEnded, run.Status)
		case run.LockState == workflow.LockStuck:
			return errStuck(run)
		}
		if job, _, ok := coordinator.SplitPeriodID(run.ParentID); ok {
			if err := e.commandJob(job, rejoin, workflow.Audit{}); err != nil && !errors.Is(err, workflow.ErrNotStored) { // it may have been purged
				return err
			}
		}
		e.note(run, by)
		e.send(id, rerun)
		return nil
	})
}

func errStuck(run *liveRun) error {
	return coordinator.Refusef("E0805", "a process of %s may still be running; make sure that none is, then: howdah locks --release %s", run.ID, run.LockName)
}

func (e *Engine) note(run *liveRun, by workflow.Audit) {
	if by.At = e.now(); by.Operation != "" {
		change := e.touch(run)
		change.Audit = append(change.Audit, by)
	}
}

func (e *Engine) tellFamily(id string, event workflow.Event) {
	run := e.runs[id]
	if run == nil {
		return
	}
	e.send(id, event)
	for _, step := range run.Steps {
		if step.Status == workflow.StepRunning {
			e.tellFamily(step.Child(), event)
		}
	}
}

// Pause stops or restarts the admission of steps.
func (e *Engine) Pause(ctx context.Context, paused bool) error {
	return e.command(ctx, func() error {
		e.paused = paused
		return nil
	})
}

// BetweenCommits calls do while nothing waits to be stored, so that it may delete ended runs. It holds up every run.
func (e *Engine) BetweenCommits(ctx context.Context, do func() error) (err error) {
	if refused := e.command(context.WithoutCancel(ctx), func() error {
		e.afterCommit(func() { err = do() })
		return nil
	}); refused != nil {
		return refused
	}
	return err
}

// Load is how busy an engine is.
type Load struct {
	Runs, Executing, Waiting, Schedules int
	Pools                               map[string]admission.Use
}

// Load returns how busy the engine is.
func (e *Engine) Load(ctx context.Context) (load Load, err error) {
	err = e.command(context.WithoutCancel(ctx), func() error {
		load.Runs, load.Schedules, load.Pools = e.busy, len(e.jobs), e.slots.Pools()
		load.Executing, load.Waiting = e.slots.Counts()
		return nil
	})
	return load, err
}

// Idle waits until every run has ended, or can go no further without a person.
func (e *Engine) Idle(ctx context.Context) error {
	reply := make(chan error, 1)
	e.post(func() { e.idlers = append(e.idlers, reply) })
	return e.await(ctx, reply)
}

func (e *Engine) tellIdlers() {
	if len(e.idlers) == 0 || len(e.attempts) > 0 {
		return
	}
	for _, c := range e.claims {
		if !c.entered && c.State != workflow.LockStuck {
			return
		}
	}
	for _, run := range e.runs {
		if run.asking > 0 || len(run.timers) > 0 {
			return
		}
	}
	for _, reply := range e.idlers {
		reply <- nil
	}
	e.idlers = nil
}

func (e *Engine) command(ctx context.Context, do func() error) error {
	reply := make(chan error, 1)
	e.post(func() {
		if e.trouble != nil {
			reply <- e.trouble
		} else if err := do(); err != nil {
			reply <- err
		} else {
			e.batch.replies = append(e.batch.replies, reply)
		}
	})
	return e.await(ctx, reply)
}

// settledCommand is a command that may read the store, because nothing is waiting to be written to it.
func (e *Engine) settledCommand(ctx context.Context, do func() error) error {
	return e.command(ctx, func() error {
		if err := e.commit(); err != nil {
			return fmt.Errorf("%w: %w", ErrStore, err)
		}
		return do()
	})
}

func (e *Engine) await(ctx context.Context, reply chan error) error {
	select {
	case err := <-reply:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-e.stopped:
		return ErrStopped
	}
}
