package runner

import (
	"context"
	"errors"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 15 * time.Second
	// worthTelling is longer than a container usually takes to start.
	worthTelling = 5 * time.Second
)

// outwait repeats work for as long as a system that it needs is down. That is done within one attempt, since
// a new one would start from the top, and could delete what this one had already moved into place.
func (r *Runner) outwait(ctx context.Context, attempt *workflow.Attempt, work func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := work()
		if !errors.Is(err, storage.ErrUnavailable) || r.executor == nil {
			if pause > firstPause {
				r.obstruct(attempt, "")
			}
			return err
		}
		r.obstruct(attempt, err.Error())
		select {
		case <-ctx.Done():
			r.obstruct(attempt, "")
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// obstruct notes what holds an attempt up, or with "" that nothing does. Work that belongs to no attempt passes nil.
func (r *Runner) obstruct(attempt *workflow.Attempt, reason string) {
	if attempt == nil {
		return
	}
	if reason == "" {
		r.obstacles.Delete(keyOf(attempt))
		return
	}
	if _, known := r.obstacles.Swap(keyOf(attempt), attempt.Inputs.Masker().Text(reason)); known || r.Waiting == nil {
		return
	}
	time.AfterFunc(worthTelling, func() {
		if reason := r.Obstacle(attempt.RunID, attempt.Seq); reason != "" {
			r.Waiting(attempt.Node + " waits: " + reason)
		}
	})
}

// Obstacle returns what holds up the attempt of a step, or "".
func (r *Runner) Obstacle(runID string, seq int) string {
	found, _ := r.obstacles.Load(keyOf(&workflow.Attempt{RunID: runID, Seq: seq}))
	reason, _ := found.(string)
	return reason
}
