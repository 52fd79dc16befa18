package engine

import (
	"context"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// slowFetch is how long a step may hold a slot without executing.
const slowFetch = 20 * time.Millisecond

// attempt is a goroutine that executes a step. It outlasts a reload.
type attempt struct {
	*workflow.Attempt
	engine *Engine
	key    stepKey
	cancel context.CancelFunc

	// These belong to the loop.
	began         time.Time
	externalID    string
	lending, away bool
	slotBack      chan struct{} // not nil while it waits for a slot that it lent out
}

func (e *Engine) launch(spec *workflow.Attempt) {
	key := stepKey{spec.RunID, spec.Seq}
	if a := e.attempts[key]; a != nil {
		e.rejoin(a)
		return
	}
	if spec.Type == model.SubWorkflowType {
		e.launchChild(spec)
		return
	}
	e.slots.Take(key, e.ticket(key))
	e.begin(spec, func(ctx context.Context, a *attempt) func() {
		outcome := e.Runner.Execute(ctx, spec, a)
		return func() {
			e.send(key.run, workflow.Ended{Seq: key.seq, Outcome: outcome})
			e.afterCommit(func() { e.Runner.Discard(spec, outcome) })
		}
	})
}

// begin starts work once the batch is stored. What work returns is then called on the loop.
func (e *Engine) begin(spec *workflow.Attempt, work func(context.Context, *attempt) func()) {
	e.afterCommit(func() {
		ctx, cancel := context.WithCancel(context.Background())
		a := &attempt{Attempt: spec, engine: e, key: stepKey{spec.RunID, spec.Seq}, cancel: cancel}
		e.attempts[a.key] = a
		go func() {
			finish := work(ctx, a)
			e.post(func() {
				delete(e.attempts, a.key)
				e.slots.Release(a.key)
				finish()
				cancel()
			})
		}()
	})
}

// rejoin tells a reloaded run what its attempt had told the old one.
func (e *Engine) rejoin(a *attempt) {
	switch {
	case a.slotBack != nil:
		e.slots.RequestFirst(a.key, e.ticket(a.key))
	case !a.lending && a.Type != model.SubWorkflowType:
		e.slots.Take(a.key, e.ticket(a.key))
	}
	if a.away {
		e.slots.Away(a.key)
	}
	if !a.began.IsZero() || a.externalID != "" {
		e.send(a.key.run, workflow.Began{Seq: a.key.seq, At: a.began, ExternalID: a.externalID})
	}
}

func (e *Engine) stop(run *liveRun, seq int) {
	if child := run.Steps[seq-1].Child(); child != "" {
		e.killChild(child)
		return
	}
	e.afterCommit(func() {
		if a := e.attempts[stepKey{run.ID, seq}]; a != nil {
			a.cancel()
		}
	})
}

// Began implements Progress.
func (a *attempt) Began(at time.Time) {
	a.engine.post(func() {
		a.began = at
		a.engine.send(a.key.run, workflow.Began{Seq: a.key.seq, At: at})
	})
}

// Submitted implements Progress.
func (a *attempt) Submitted(externalID string) {
	a.engine.post(func() {
		a.externalID = externalID
		a.engine.send(a.key.run, workflow.Began{Seq: a.key.seq, ExternalID: externalID})
	})
}

// Away implements Progress.
func (a *attempt) Away() {
	a.engine.post(func() {
		a.away = true
		a.engine.slots.Away(a.key)
	})
}

// Aside implements Progress.
func (a *attempt) Aside(ctx context.Context, work func() error) error {
	e := a.engine
	lent := make(chan struct{})
	timer := time.AfterFunc(slowFetch, func() {
		e.post(func() {
			a.lending = true
			e.slots.Release(a.key)
		})
		close(lent)
	})
	err := work()
	if timer.Stop() {
		return err
	}
	if <-lent; err != nil {
		return err
	}
	back := make(chan struct{})
	e.post(func() {
		a.slotBack = back
		e.slots.RequestFirst(a.key, e.ticket(a.key))
	})
	select {
	case <-back:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-e.stopped:
		return ErrStopped
	}
}

func (a *attempt) giveSlotBack() {
	close(a.slotBack)
	a.slotBack, a.lending = nil, false
}
