package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/bundle"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// liveBundle is a bundle that has not ended or has just been changed.
type liveBundle struct {
	coordinator.Record
	stored  coordinator.Record
	version *coordinator.Version
	members []coordinator.Record
	change  *coordinator.Change
	alarm   alarm
	opening bool
	// commanding is true while a command goes down to its coordinators, so that they are rolled up once.
	commanding bool
}

func (e *Engine) adoptBundle(state coordinator.State) *liveBundle {
	b := &liveBundle{Record: state.Record, stored: state.Record, version: state.Versions[0], members: state.Members}
	e.bundles[b.ID] = b
	e.touchBundle(b)
	return b
}

func (e *Engine) findBundle(id string) (*liveBundle, error) {
	if b := e.bundles[id]; b != nil {
		return b, nil
	}
	state, err := e.Store.LoadJob(e.ctx, id)
	if err != nil {
		return nil, err
	}
	return e.adoptBundle(state), nil
}

func (e *Engine) dropBundle(b *liveBundle) {
	e.setAlarm(&b.alarm, time.Time{}, nil)
	delete(e.bundles, b.ID)
}

func (e *Engine) touchBundle(b *liveBundle) *coordinator.Change {
	if b.change == nil {
		b.change, e.batch.bundles = &coordinator.Change{}, append(e.batch.bundles, b)
	}
	return b.change
}

func (e *Engine) noteBundle(b *liveBundle, by workflow.Audit) {
	by.At = e.now()
	change := e.touchBundle(b)
	change.Audit = append(change.Audit, by)
}

func (e *Engine) takeBundles(bundles []*liveBundle) (changes []coordinator.Change) {
	for _, b := range bundles {
		if b.Record != b.stored || len(b.change.Audit) > 0 {
			b.Modified = e.now()
			b.change.Record = b.Record
			changes = append(changes, *b.change)
		}
		if b.stored, b.change = b.Record, nil; !b.Ended.IsZero() {
			e.dropBundle(b)
		}
	}
	return changes
}

func (e *Engine) tellBundleOf(job *liveJob) {
	b, err := e.findBundle(job.BundleID)
	if e.broken = cmp.Or(e.broken, err); err != nil {
		return
	}
	if at := slices.IndexFunc(b.members, func(member coordinator.Record) bool { return member.ID == job.ID }); at >= 0 {
		b.members[at] = job.Record
	}
	if !b.commanding {
		e.rollUp(b)
	}
}

// rollUp brings a bundle's status up to date, and kicks it off if that is due.
func (e *Engine) rollUp(b *liveBundle) {
	e.touchBundle(b)
	bundle.RollUp(&b.Record, b.members, e.now())
	due, wake := bundle.Due(b.Record, len(b.members), e.now())
	e.setAlarm(&b.alarm, wake, func() { e.rollUp(b) })
	if !due || b.opening {
		return
	}
	b.opening = true
	id, version := b.ID, b.version
	go func() {
		members, err := e.Schedules.OpenMembers(context.Background(), id, version)
		e.post(func() {
			if b.opening = false; e.bundles[id] == b {
				e.kickOff(b, members, err)
			}
		})
	}()
}

// kickOff creates all of a bundle's coordinators in one commit, if it is still due to.
func (e *Engine) kickOff(b *liveBundle, members []bundle.Member, err error) {
	if due, _ := bundle.Due(b.Record, len(b.members), e.now()); !due {
		members = nil
	} else if err != nil {
		b.Imposed, b.Message = coordinator.Failed, b.version.Masker().Text(err.Error())
	}
	b.commanding = true
	for _, member := range members {
		record := coordinator.Record{
			ID: strings.TrimSuffix(e.NewID(), "W") + "C", Name: member.Name, Created: e.now(),
			BundleID: b.ID, Critical: member.Critical, End: b.End, Pause: b.Pause,
		}
		b.members = append(b.members, record)
		if member.Err != nil {
			e.sendJob(e.adoptJob(coordinator.Stillborn(record, member.Version, member.Err)), coordinator.Woke{})
		} else {
			e.sendJob(e.adoptJob(coordinator.New(record, member.Version)), coordinator.Woke{})
		}
	}
	b.commanding = false
	e.rollUp(b)
}

// SubmitBundle creates a bundle. Its coordinators are those given if it is due, and are otherwise read when it is.
func (e *Engine) SubmitBundle(ctx context.Context, record coordinator.Record, version *coordinator.Version, members []bundle.Member, by workflow.Audit) error {
	return e.command(ctx, func() error {
		b := e.adoptBundle(coordinator.State{Versions: []*coordinator.Version{version}, Record: coordinator.Record{ID: record.ID}})
		b.Record, b.change.Versions = record, []*coordinator.Version{version}
		b.Created = e.now()
		e.noteBundle(b, by)
		e.kickOff(b, members, nil)
		return nil
	})
}

// StartBundle kicks a bundle off now, whatever its kick-off time.
func (e *Engine) StartBundle(ctx context.Context, id string, by workflow.Audit) error {
	return e.command(ctx, func() error {
		b, err := e.findBundle(id)
		if err == nil && b.Status == coordinator.Prep && b.Start.After(e.now()) {
			b.Start = e.now()
			e.noteBundle(b, by)
			e.rollUp(b)
		}
		return err
	})
}

// commandBundle gives a command to every coordinator that was not put out of action. It reports those that refuse, and leaves the rest changed.
func (e *Engine) commandBundle(id string, command Command, by workflow.Audit) error {
	b, err := e.findBundle(id)
	if err != nil {
		return err
	}
	own, err := command(id)
	if err != nil {
		return err
	}
	if adjust, changes := own.(coordinator.Adjust); changes && adjust.Status == "" && b.Imposed.Over() {
		return coordinator.Refusef("E1320", "%s is %s, so it cannot be changed", id, b.Status)
	}
	var refusals []string
	b.commanding = true
	for _, member := range b.members {
		if member.Imposed.Over() {
			continue
		}
		refused := e.commandJob(member.ID, command, by)
		if refusal, ok := errors.AsType[*coordinator.Refusal](refused); ok {
			refusals = append(refusals, member.Name+": "+refusal.Message)
		} else {
			err = cmp.Or(err, refused)
		}
	}
	b.commanding = false
	bundle.Tell(&b.Record, own)
	e.noteBundle(b, by)
	if e.rollUp(b); err == nil && refusals != nil {
		err = coordinator.Refusef("E1320", "the other coordinators are changed, but not %s", strings.Join(refusals, "; "))
	}
	return err
}
