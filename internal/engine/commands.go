package engine

import (
	"context"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// Each command returns once what it changed is stored.

// Start creates a run and starts it.
func (e *Engine) Start(ctx context.Context, id string, definition *model.Workflow, inputs *workflow.Inputs) error {
	return e.introduce(ctx, workflow.New(newRecord(id, inputs), definition, inputs), workflow.Start{})
}

// Rerun starts an ended run again under its own id, keeping the steps that succeeded.
func (e *Engine) Rerun(ctx context.Context, id string, definition *model.Workflow, inputs *workflow.Inputs) error {
	state, err := e.Store.Load(ctx, id)
	if err != nil {
		return err
	}
	return e.introduce(ctx, workflow.Load(state, definition), workflow.Rerun{Inputs: inputs})
}

func (e *Engine) introduce(ctx context.Context, run *workflow.Run, first workflow.Event) error {
	return e.command(ctx, func() error {
		if e.runs[run.ID] != nil {
			return fmt.Errorf("run %s has not ended", run.ID)
		}
		e.adopt(run)
		e.send(run.ID, first)
		return nil
	})
}

// Resume carries on a run, and every sub-workflow under it, if suspended.
func (e *Engine) Resume(ctx context.Context, id string) error {
	return e.command(ctx, func() error {
		e.resume(id)
		return nil
	})
}

func (e *Engine) resume(id string) {
	run := e.runs[id]
	if run == nil {
		return
	}
	e.send(id, workflow.Resume{})
	for _, step := range run.Steps {
		if step.Type == model.SubWorkflowType && step.Status == workflow.StepRunning {
			e.resume(step.ExternalID)
		}
	}
}

// Kill ends a run and its sub-workflows. They have ended once their attempts are dead.
func (e *Engine) Kill(ctx context.Context, id, reason string) error {
	return e.command(ctx, func() error {
		e.send(id, workflow.Kill{Reason: reason})
		return nil
	})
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
		if err := do(); err != nil {
			reply <- err
		} else {
			e.batch.replies = append(e.batch.replies, reply)
		}
	})
	return e.await(ctx, reply)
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

func newRecord(id string, inputs *workflow.Inputs) workflow.Record {
	return workflow.Record{ID: id, User: inputs.Conf.Get("user.name"), Created: now()}
}
