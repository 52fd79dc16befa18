package engine

import (
	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// queuedAtOnce bounds how long the loop spends reading queued runs before it commits.
const queuedAtOnce = 32

// start starts a run that has not been started, or leaves it on disk behind those that wait already.
func (e *Engine) start(run *liveRun) {
	switch {
	case run.Status != workflow.Prep || run.Queued || run.LockState != "":
	case e.MaxRuns > 0 && (e.backlog || e.busy >= e.MaxRuns):
		e.backlog = true
		e.send(run.ID, workflow.Hold{Queued: true})
	default:
		e.send(run.ID, workflow.Start{})
	}
}

// startQueued is called when all is stored, so the store's queue is the whole of it.
func (e *Engine) startQueued() (started bool, err error) {
	if !e.backlog || e.busy >= e.MaxRuns {
		return false, nil
	}
	room := min(e.MaxRuns-e.busy, queuedAtOnce)
	ids, err := e.Store.Queued(e.ctx, room)
	if err != nil {
		return false, err
	}
	e.backlog = len(ids) == room
	for _, id := range ids {
		if _, err := e.find(id, nil); err != nil {
			return false, err
		}
		e.send(id, workflow.Start{})
	}
	return len(ids) > 0, nil
}
