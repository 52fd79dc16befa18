// Package bundle rolls the states of a bundle's coordinators up into its own. The engine passes commands down to them.
package bundle

import (
	"cmp"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
)

// Member is one of a bundle's coordinators, as it is read at the kick-off.
type Member struct {
	Name     string
	Critical bool
	// Version has no schedule if the coordinator could not be read, and Err says why.
	Version *coordinator.Version
	Err     error
}

// Tell does to a bundle's own row what a command has done to its coordinators.
func Tell(b *coordinator.Record, command coordinator.Event) {
	switch command := command.(type) {
	case coordinator.Adjust:
		b.End, b.Pause = *cmp.Or(command.End, &b.End), *cmp.Or(command.Pause, &b.Pause)
	case coordinator.Suspend:
		if !b.Status.Over() {
			b.Imposed, b.Message = coordinator.Suspended, command.Reason
		}
	case coordinator.Resume:
		if b.Imposed == coordinator.Suspended {
			b.Imposed, b.Message = "", ""
		}
	case coordinator.Kill:
		if !b.Status.Over() {
			b.Imposed, b.Message = coordinator.Killed, command.Reason
		}
	}
}

// Due reports whether a bundle should now start its coordinators. If not yet, it returns when to ask again.
func Due(b coordinator.Record, members int, now time.Time) (due bool, wake time.Time) {
	switch {
	case b.Pause.After(now) && (members > 0 || b.Start.After(b.Pause)):
		return false, b.Pause
	case members > 0 || b.Imposed != "" || paused(b, now):
		return false, time.Time{}
	case b.Start.After(now):
		return false, b.Start
	}
	return true, time.Time{}
}

func paused(b coordinator.Record, now time.Time) bool {
	return !b.Pause.IsZero() && !now.Before(b.Pause)
}

// RollUp sets a bundle's status from those of its coordinators, of which it has none before the kick-off.
func RollUp(b *coordinator.Record, members []coordinator.Record, now time.Time) {
	var t tally
	for _, member := range members {
		t.add(member)
	}
	started := len(members) > 0
	if b.Imposed.Over() && t.unfinished > 0 {
		b.Imposed, b.Message = "", "" // one of its coordinators has been set going again
	}
	switch {
	case b.Imposed.Over():
		b.Status = b.Imposed
	case started && t.unfinished == 0:
		b.Status = t.ending()
	case b.Imposed == coordinator.Suspended || started && t.suspended == t.unfinished:
		b.Status = coordinator.Suspended.Form(started, t.troubled)
	case paused(*b, now) || started && t.paused == t.unfinished:
		b.Status = coordinator.Paused.Form(started, t.troubled)
	default:
		b.Status = coordinator.Running.Form(started, t.troubled)
	}
	if !b.Status.Over() || t.live > 0 {
		b.Ended = time.Time{}
	} else if b.Ended.IsZero() {
		b.Ended = now
	}
}

type tally struct {
	counted, live, unfinished, suspended, paused, killed, failed int
	troubled, criticalLost                                       bool
}

func (t *tally) add(member coordinator.Record) {
	status := member.Status
	if status == coordinator.Ignored {
		return
	}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	t.counted++
	count(&t.live, member.Ended.IsZero())
	count(&t.unfinished, !status.Over())
	count(&t.suspended, status.Is(coordinator.Suspended))
	count(&t.paused, status.Is(coordinator.Paused))
	count(&t.killed, status == coordinator.Killed)
	count(&t.failed, status == coordinator.Failed)
	t.troubled = t.troubled || status.Troubled()
	t.criticalLost = t.criticalLost || member.Critical && (status == coordinator.Failed || status == coordinator.Killed)
}

func (t *tally) ending() coordinator.Status {
	switch {
	case !t.troubled:
		return coordinator.Succeeded
	case t.killed == t.counted:
		return coordinator.Killed
	case t.failed == t.counted || t.criticalLost:
		return coordinator.Failed
	}
	return coordinator.DoneWithError
}
