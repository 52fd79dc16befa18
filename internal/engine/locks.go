package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// dyingTime is how long a holder that has been killed may take to die before that is worth an alert.
const dyingTime = time.Minute

// Doors keeps out of a lock those whom the engine knows nothing of: other processes, and scripts that use a control path.
// Calls for one lock never overlap.
type Doors interface {
	// Enter returns once the run has the lock to itself, in place of any run before it, or when ctx ends.
	// kept is true if it had the lock already. Whatever holds it up, or goes wrong, is told to waiting.
	Enter(ctx context.Context, claim Claim, waiting func(reason string)) (kept bool, err error)
	// Leave lets others in.
	Leave(name string)
}

// Claim is a run's place in the queue for a lock.
type Claim struct {
	model.Lock
	RunID  string
	Inputs *workflow.Inputs
	State  workflow.LockState
	// Since is when the run asked for the lock or, if it has it, got it.
	Since time.Time
	// Obstacle is what keeps the first in the queue out.
	Obstacle string
}

// lock is the runs that want one name, in order. It outlasts a reload.
type lock struct {
	name  string
	queue []*claim
	// admitted is the claim that the door was last turned for, and turned is closed when that call has returned.
	admitted *claim
	cancel   context.CancelFunc
	turned   chan struct{}
}

type claim struct {
	Claim
	lock *lock
	// entered is true once the door has let it in. A run that held the lock before a reload starts no step until then.
	entered bool
	parked  []stepKey
	// waitingSince starts the longest wait, and overdue is true once that is over.
	waitingSince time.Time
	overdue      bool
	timer        *time.Timer
}

// trackLock keeps the queues in step with a run's row.
func (e *Engine) trackLock(run *liveRun) {
	switch c := e.claims[run.ID]; {
	case c == nil && !run.LockState.Claims():
	case c == nil && e.isHeldAbove(run):
		e.send(run.ID, workflow.Waive{})
	case c == nil:
		e.addClaim(run)
	case !run.LockState.Claims():
		e.dropClaim(c)
		e.releaseParked(c)
	case c.State != run.LockState || !c.Since.Equal(run.LockSince):
		c.State, c.Since = run.LockState, run.LockSince
		e.timeClaim(c)
	}
}

// isHeldAbove is true for a sub-workflow that has been handed its parent's properties, and must not wait for its parent.
func (e *Engine) isHeldAbove(run *liveRun) bool {
	for above := e.runs[run.ParentID]; above != nil; above = e.runs[above.ParentID] {
		if above.Inputs.Conf.Get(model.LockProperty) == run.LockName {
			return true
		}
	}
	return false
}

func (e *Engine) addClaim(run *liveRun) {
	l := e.locks[run.LockName]
	if l == nil {
		l = &lock{name: run.LockName}
		e.locks[l.name] = l
	}
	// Only the first needs the rest of the inputs, and thousands may wait.
	inputs := &workflow.Inputs{File: run.Inputs.File, Mounts: run.Inputs.Mounts, Conf: props.Map{"user.name": run.Inputs.User()}}
	c := &claim{Claim: Claim{Lock: run.Inputs.Lock(), RunID: run.ID, Inputs: inputs, State: run.LockState, Since: run.LockSince}, lock: l, waitingSince: e.now()}
	if c.State == workflow.LockWaiting {
		c.waitingSince = c.Since
	}
	e.claims[run.ID], l.queue, e.batch.locks = c, append(l.queue, c), append(e.batch.locks, l)
	e.timeClaim(c)
}

func (e *Engine) dropClaim(c *claim) {
	stopTimer(c.timer)
	delete(e.claims, c.RunID)
	c.lock.queue = slices.DeleteFunc(c.lock.queue, func(other *claim) bool { return other == c })
	e.batch.locks = append(e.batch.locks, c.lock)
}

// orderClaims puts the queues back as they were before a reload.
func (e *Engine) orderClaims() {
	rank := func(c *claim) int { return map[bool]int{true: 1}[c.State == workflow.LockWaiting] }
	for _, l := range e.locks {
		slices.SortFunc(l.queue, func(a, b *claim) int {
			return cmp.Or(rank(a)-rank(b), a.Since.Compare(b.Since), strings.Compare(a.RunID, b.RunID))
		})
		e.batch.locks = append(e.batch.locks, l)
	}
}

// turnDoor lets a lock's first claim in. It is called after the commit that ended the claim before.
func (e *Engine) turnDoor(l *lock) {
	var first *claim
	if len(l.queue) > 0 {
		first = l.queue[0]
	}
	if first == l.admitted {
		if l.turned == nil {
			delete(e.locks, l.name)
		}
		return
	}
	if l.cancel != nil {
		l.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	before, turned := l.turned, make(chan struct{})
	l.admitted, l.cancel, l.turned = first, cancel, turned
	turn := e.leave(l, turned)
	if first != nil {
		turn = e.enter(ctx, first)
	}
	go func() {
		if before != nil {
			<-before
		}
		then := turn()
		close(turned)
		e.post(then)
	}()
}

func (e *Engine) leave(l *lock, turned chan struct{}) func() func() {
	return func() func() {
		e.Doors.Leave(l.name)
		return func() {
			if l.turned == turned && len(l.queue) == 0 {
				delete(e.locks, l.name)
			}
		}
	}
}

func (e *Engine) enter(ctx context.Context, c *claim) func() func() {
	copied := c.Claim
	waiting := func(reason string) {
		// The door must not wait for the loop, which may be waiting for the door.
		select {
		case e.inbox <- func() { e.obstructed(c, reason) }:
		case <-ctx.Done():
		}
	}
	return func() func() {
		kept, err := e.Doors.Enter(ctx, copied, waiting)
		return func() {
			if err != nil || e.claims[c.RunID] != c {
				return
			}
			c.entered, c.overdue, c.Obstacle = true, false, ""
			e.timeClaim(c)
			e.releaseParked(c)
			e.tellClaimant(c, workflow.Granted{Afresh: !kept})
		}
	}
}

// closeDoors waits for the calls in hand as the engine stops. It leaves no lock, since the runs that hold them have not ended.
func (e *Engine) closeDoors() {
	for _, l := range e.locks {
		if l.turned != nil {
			l.cancel()
			<-l.turned
		}
	}
}

func (e *Engine) obstructed(c *claim, reason string) {
	if e.claims[c.RunID] != c || c.entered {
		return
	}
	if c.Obstacle = reason; c.overdue {
		e.giveUp(c)
	} else if e.Waiting != nil {
		e.Waiting(fmt.Sprintf("waiting for lock %q, which %s", c.Name, reason))
	}
}

func (e *Engine) tellClaimant(c *claim, event workflow.Event) {
	if run := e.findOrBreak(c.RunID); run != nil {
		e.send(run.ID, event)
	}
}

// timeClaim sets the limit that now applies: the longest wait, or the longest hold.
func (e *Engine) timeClaim(c *claim) {
	stopTimer(c.timer)
	c.timer = nil
	switch {
	case c.State == workflow.LockStuck:
	case !c.entered && c.Wait >= 0:
		e.setClaimTimer(c, c.waitingSince.Add(c.Wait), e.giveUp)
	case c.entered && c.State == workflow.LockHeld && c.MaxHold > 0:
		e.setClaimTimer(c, c.Since.Add(c.MaxHold), e.evict)
	}
}

func (e *Engine) setClaimTimer(c *claim, at time.Time, do func(*claim)) {
	var timer *time.Timer
	timer = e.after(at, func() {
		if e.claims[c.RunID] == c && c.timer == timer {
			do(c)
		}
	})
	c.timer = timer
}

// giveUp fails a run that has waited too long. One that is first in the queue fails only if the door has turned it away.
func (e *Engine) giveUp(c *claim) {
	first := c.lock.queue[0]
	if c.overdue = true; first == c && c.Obstacle == "" {
		return
	}
	holder := cmp.Or(first.Obstacle, "is held by run "+first.RunID)
	e.tellClaimant(c, workflow.Abort{Code: workflow.CodeLockTimeout, Reason: fmt.Sprintf("lock %q %s: gave up after %s", c.Name, holder, c.Wait)})
}

// evict kills a run that has held its lock too long. The lock stays with it until it is dead.
func (e *Engine) evict(c *claim) {
	e.setClaimTimer(c, e.now().Add(dyingTime), func(c *claim) {
		if run := e.findOrBreak(c.RunID); run != nil {
			change := e.touch(run)
			change.Alerts = append(change.Alerts, workflow.Alert{
				At: e.now(), Kind: workflow.AlertLockStuck, Subject: run.ID,
				Message: fmt.Sprintf("the lock %s stays held: its run was killed %s ago, and its processes have not died", c.Name, dyingTime),
			})
		}
	})
	e.tellClaimant(c, workflow.Kill{Reason: fmt.Sprintf("it held lock %q for longer than %s", c.Name, c.MaxHold)})
}

// park holds a step back, if its run or one above it has yet to get back into its lock.
func (e *Engine) park(run *liveRun, key stepKey) bool {
	for ; run != nil && len(e.claims) > 0; run = e.runs[run.ParentID] {
		if c := e.claims[run.ID]; c != nil && !c.entered {
			c.parked = append(c.parked, key)
			return true
		}
	}
	return false
}

func (e *Engine) unpark(key stepKey) {
	for run := e.runs[key.run]; run != nil && len(e.claims) > 0; run = e.runs[run.ParentID] {
		if c := e.claims[run.ID]; c != nil {
			c.parked = slices.DeleteFunc(c.parked, func(other stepKey) bool { return other == key })
		}
	}
}

func (e *Engine) releaseParked(c *claim) {
	parked := c.parked
	c.parked = nil
	for _, key := range parked {
		if run := e.runs[key.run]; run != nil && run.Ending == "" && !run.Status.Over() {
			e.requestSlot(run, key.seq)
		}
	}
}

// Locks returns the queue of each lock that a run holds or wants.
func (e *Engine) Locks(ctx context.Context) (queues map[string][]Claim, err error) {
	err = e.command(context.WithoutCancel(ctx), func() error {
		queues = map[string][]Claim{}
		for name, l := range e.locks {
			for _, c := range l.queue {
				queues[name] = append(queues[name], c.Claim)
			}
		}
		return nil
	})
	return queues, err
}

// ReleaseLock takes a lock from the run that holds it, which goes on without it. It returns that run's id, or "".
func (e *Engine) ReleaseLock(ctx context.Context, name string, by workflow.Audit) (holder string, err error) {
	err = e.command(context.WithoutCancel(ctx), func() error {
		l := e.locks[name]
		if l == nil || len(l.queue) == 0 || l.queue[0].State == workflow.LockWaiting || l.queue[0].Obstacle != "" {
			return nil
		}
		run, err := e.find(l.queue[0].RunID, nil)
		if err == nil {
			holder = run.ID
			e.note(run, by)
			e.send(run.ID, workflow.Waive{})
		}
		return err
	})
	return holder, err
}
