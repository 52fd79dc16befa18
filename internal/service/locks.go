package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/lock"
)

// tidyEvery is how soon the control folder that a crashed `howdah run` has left is cleared.
const tidyEvery = time.Minute

// Lock is a named lock that is held or wanted.
type Lock struct {
	Name string `json:"name"`
	// State is held, stuck, or blocked if the first in the queue is kept out by something that is no run.
	State  string `json:"state"`
	Holder string `json:"holder"`
	// Since is known for the server's runs.
	Since   time.Time `json:"since,omitzero"`
	Note    string    `json:"note,omitempty"`
	Waiting []string  `json:"waiting"`
}

func (s Service) doors() *lock.Doors {
	return &lock.Doors{Home: s.Home, Remotes: s.site.Remotes, Busy: local.IsSupervising}
}

// Locks lists the locks of a home whose server is not running.
func (s Service) Locks() ([]Lock, error) {
	outside, err := s.doors().Queues()
	return mergeLocks(nil, outside), err
}

// ReleaseLock takes a lock from its holder, in a home whose server is not running. It returns the holder.
func (s Service) ReleaseLock(name string) (string, error) {
	holder, err := s.doors().Break(name)
	return holder, cmp.Or(err, checkReleased(name, holder))
}

func checkReleased(name, holder string) error {
	if holder == "" {
		return Refusef("E0302", "no run holds a lock named %q", name)
	}
	return nil
}

// Locks lists those of the server's runs and of the home's `howdah run`s.
func (s *Server) Locks(ctx context.Context) ([]Lock, error) {
	own, engineErr := s.engine.Locks(ctx)
	outside, err := s.doors.Queues()
	return mergeLocks(own, outside), cmp.Or(engineErr, err)
}

func mergeLocks(own map[string][]engine.Claim, outside map[string][]string) []Lock {
	locks := []Lock{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(outside))))) {
		l, queue, claims := Lock{Name: name, State: "held"}, outside[name], own[name]
		for i, claim := range claims {
			if i > 0 || !slices.Contains(queue, claim.RunID) {
				queue = append(queue, claim.RunID)
			}
		}
		l.Holder, l.Waiting = queue[0], queue[1:]
		switch {
		case len(claims) == 0 || claims[0].RunID != l.Holder:
		case claims[0].Obstacle != "":
			l.State, l.Holder, l.Waiting, l.Note = "blocked", "", queue, "it "+claims[0].Obstacle
		case claims[0].State == workflow.LockStuck:
			l.State, l.Since, l.Note = "stuck", claims[0].Since, "its run has ended, but one of its processes may be alive"
		default:
			l.Since = claims[0].Since
		}
		locks = append(locks, l)
	}
	return locks
}

// ReleaseLock takes a lock from its holder, which runs on without it. It returns the holder.
func (s *Server) ReleaseLock(ctx context.Context, caller Caller, name string) (string, error) {
	holder, err := s.engine.ReleaseLock(ctx, name, caller.audit("release lock"))
	if holder == "" && err == nil {
		holder, err = s.doors.Break(name)
	}
	if err = cmp.Or(err, checkReleased(name, holder)); err == nil {
		s.log.Warn("lock released by hand", "lock", name, "holder", holder, "user", caller.User)
	}
	return holder, err
}

// whyNoLock says what keeps a run from its lock, if anything does.
func (s *Server) whyNoLock(ctx context.Context, run workflow.Record) string {
	if s == nil || run.LockState != workflow.LockWaiting && run.LockState != workflow.LockHeld {
		return ""
	}
	queues, _ := s.engine.Locks(ctx) // a failing store is named by the caller
	queue := queues[run.LockName]
	at := slices.IndexFunc(queue, func(claim engine.Claim) bool { return claim.RunID == run.ID })
	if at < 0 || at == 0 && queue[0].Obstacle == "" {
		return map[bool]string{true: "it is being given"}[run.LockState == workflow.LockWaiting]
	}
	text := queue[0].Obstacle
	if text == "" {
		holder, _ := s.runs.Record(ctx, queue[0].RunID) // without its name, its id still says who
		text = fmt.Sprintf("has been held by run %s (%s, %s) since %s", queue[0].RunID, holder.Name, holder.Status, moment(queue[0].Since))
		at--
	}
	if at > 0 {
		text += fmt.Sprintf(", with %d more ahead of it", at)
	}
	return text
}

// tidyLocks clears away what crashes have left, at the start and then every so often.
func (s *Server) tidyLocks(ctx context.Context) {
	for {
		queues, err := s.engine.Locks(ctx)
		if err == nil {
			err = s.doors.Tidy(slices.Collect(maps.Keys(queues)))
		}
		if err != nil && !errors.Is(err, ErrStopping) && !errors.Is(err, ErrUnavailable) {
			s.log.Error("a lock could not be tidied away", "cause", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(tidyEvery):
		}
	}
}
