package workflow

import (
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/model"
)

// LockState is where a run stands with its lock. It is part of the run's row, so the commit that ends the run frees the lock.
type LockState string

// The states of a run's lock. It has none before it asks for it, and after it has let it go.
const (
	LockWaiting LockState = "waiting"
	LockHeld    LockState = "held"
	// LockStuck is held by a run that has ended, since one of its processes may live on.
	LockStuck LockState = "stuck"
	// LockWaived is for a run that goes on without its lock: a person released it, or a run above this one holds it.
	LockWaived LockState = "waived"
)

// Claims reports whether the run has a place in its lock's queue.
func (s LockState) Claims() bool { return s != "" && s != LockWaived }

// CodeUnknown marks a step whose attempt could not be confirmed dead, and CodeLockTimeout a run that gave up waiting for its lock.
const (
	CodeUnknown     = "UNKNOWN"
	CodeLockTimeout = "LOCK_TIMEOUT"
)

type (
	// Granted gives a run its lock. Afresh is true unless it has had it without a break since it was first granted.
	Granted struct{ Afresh bool }
	// Waive lets a run go on without its lock.
	Waive struct{}
	// Abort ends a run as FAILED.
	Abort struct{ Code, Reason string }
)

// Lock returns the lock that the run's properties ask for.
func (in *Inputs) Lock() model.Lock {
	lock, _ := model.ReadLock(in.Conf) // an error has refused the submission
	return lock
}

// awaitsLock asks for the run's lock if it has not yet, and reports whether the run must wait for it.
func (r *Run) awaitsLock() bool {
	if name := r.Inputs.Conf.Get(model.LockProperty); name != "" && r.LockState == "" {
		r.LockName, r.LockState, r.LockSince, r.result.RecordChanged = name, LockWaiting, r.now, true
		if r.Status != Prep {
			r.LockState = LockHeld // it was under way in a home that did not store locks
		}
	}
	return r.LockState == LockWaiting
}

func (g Granted) apply(r *Run) {
	if r.LockState == LockWaiting || r.LockState == LockHeld && g.Afresh {
		r.LockState, r.LockSince, r.result.RecordChanged = LockHeld, r.now, true
	}
	if r.Status == Prep {
		Start{}.apply(r)
	}
}

func (Waive) apply(r *Run) {
	if !r.LockState.Claims() {
		return
	}
	if r.LockState, r.result.RecordChanged = LockWaived, true; r.Status.Over() {
		r.LockState = ""
	} else if r.Status == Prep {
		Start{}.apply(r)
	}
}

func (a Abort) apply(r *Run) {
	if !r.Status.Over() {
		r.end(Failed, a.Code, a.Reason)
	}
}

// Unconfirmed reports whether one of the run's attempts may be alive though nothing can see it.
func (s *State) Unconfirmed() bool {
	return slices.ContainsFunc(s.Steps, func(step *Step) bool {
		return step.ErrorCode == CodeUnknown && !step.Superseded && step.Rerun == s.Rerun
	})
}

// freeLock is called as the run ends.
func (r *Run) freeLock() {
	if r.LockState != LockHeld || !r.Unconfirmed() {
		r.LockState, r.LockSince = "", time.Time{}
		return
	}
	r.LockState = LockStuck
	r.result.Alerts = append(r.result.Alerts, Alert{
		At: r.now, Kind: AlertLockStuck, Subject: r.ID,
		Message: "the lock " + r.LockName + " stays held: its run has ended, but one of its processes could not be confirmed dead",
	})
}
