// Package workflow is the state machine of one run. It does no I/O and reads no clock:
// an event goes in, and out come the changes to store and the effects to start.
package workflow

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/secret"
)

// Run is a stored State with the definition that it runs.
type Run struct {
	State
	definition *model.Workflow
	masker     *secret.Masker

	current   map[string]*Step // each node's latest step, unless superseded
	retried   map[string]bool  // the nodes that have a superseded step
	children  map[string]*Step // each node's latest step that started a sub-workflow
	active    map[int]*activity
	arrived   map[*model.Node]bool
	arrivals  []arrival
	outputs   map[*Step]el.Map
	lastError *Step
	// pausedAt is the first node in oozie.suspend.on.nodes that the current event has reached.
	pausedAt string
	// unstored is true until the run's inputs have been handed out to be stored.
	unstored bool
	// preview makes whatever exists only at run time stay as written.
	preview bool

	now    time.Time
	result Result
}

// New returns a run that has yet to start.
func New(record Record, definition *model.Workflow, inputs *Inputs) *Run {
	record.Status = Prep
	r := Load(State{Record: record, Inputs: inputs}, definition)
	r.unstored = true
	return r
}

// Load returns a stored run, which does nothing until it is given Start or Rerun.
func Load(state State, definition *model.Workflow) *Run {
	r := &Run{State: state, definition: definition, active: map[int]*activity{}}
	r.index()
	return r
}

func (r *Run) index() {
	r.masker = r.Inputs.Masker()
	r.current, r.children, r.outputs, r.lastError = map[string]*Step{}, map[string]*Step{}, map[*Step]el.Map{}, nil
	r.retried = nil
	for _, step := range r.Steps {
		if step.Child() != "" {
			r.children[step.Node] = step
		}
		if step.Superseded {
			r.supersede(step)
			continue
		}
		r.current[step.Node] = step
		if step.Status == StepError && (r.lastError == nil || !step.Ended.Before(r.lastError.Ended)) {
			r.lastError = step
		}
	}
}

// Apply advances the run by one event.
func (r *Run) Apply(now time.Time, event Event) Result {
	r.now, r.result = now, Result{}
	if r.unstored {
		r.unstored = false
		r.describe()
	}
	event.apply(r)
	r.advance()
	if r.pausedAt != "" {
		Suspend{Reason: fmt.Sprintf("it reached %q, which is in %s", r.pausedAt, suspendProperty)}.apply(r)
		r.pausedAt = ""
	}
	if len(r.active) == 0 && r.moving() {
		r.end(Failed, "E0709", r.describeStall())
	}
	if len(r.active) == 0 && r.Ending != "" {
		r.Status, r.Ending, r.Ended = r.Ending, "", now
		r.result.RecordChanged = true
		r.freeLock()
	}
	if r.result.RecordChanged {
		r.Modified = now
	}
	return r.result
}

// moving reports whether new steps may start.
func (r *Run) moving() bool { return r.Status == Running && r.Ending == "" }

func (Start) apply(r *Run) {
	if r.Status.Over() {
		return
	}
	if r.Queued {
		r.Queued, r.result.RecordChanged = false, true
	}
	// One that was suspended before it began asks for its lock when it is resumed.
	if (r.Status == Prep || !r.Started.IsZero()) && r.awaitsLock() {
		return
	}
	if r.Status == Prep {
		r.Status, r.Started = Running, r.now
		r.result.RecordChanged = true
	}
	for _, step := range r.Steps {
		if !step.Status.Over() && r.active[step.Seq] == nil {
			r.active[step.Seq] = &activity{step: step, node: r.definition.Node(step.Node)}
		}
	}
	r.walk()
}

func (h Hold) apply(r *Run) {
	if r.Status == Prep {
		r.Queued, r.result.RecordChanged = h.Queued, true
	}
}

func (l Link) apply(r *Run) {
	r.ParentID, r.ParentSeq, r.result.RecordChanged = l.ParentID, l.ParentSeq, true
}

func (s Suspend) apply(r *Run) {
	waiting := r.LockState == LockWaiting
	if waiting {
		r.LockState, r.Started = "", time.Time{} // it gives up its place
	}
	if r.moving() || r.Queued || waiting {
		r.Queued = false
		r.suspend("", s.Reason)
	}
}

func (Resume) apply(r *Run) {
	if r.Status != Suspended || r.Ending != "" {
		return
	}
	if r.Status, r.Code, r.Message, r.result.RecordChanged = Running, "", "", true; r.Started.IsZero() {
		r.Status = Prep
	}
	Start{}.apply(r)
}

func (k Kill) apply(r *Run) {
	if !r.Status.Over() {
		r.end(Killed, "", k.Reason)
	}
}

// describe copies into the run's own row what lists show of its inputs.
// A name that cannot be evaluated stays as written, as in Oozie.
func (r *Run) describe() {
	var unknowing *secret.Masker
	// Only what comes from a secret is masked: a password such as "hive" must not blot out a name such as hive-load.
	env := r.newEvaluator(nil).env
	env.Variable = func(name string) (string, bool) {
		value, ok := r.property(name)
		return unknowing.Value(name, value), ok
	}
	name, err := r.definition.Name.Eval(env)
	if err != nil {
		name = r.definition.Name.Source()
	}
	conf := r.Inputs.Conf
	r.Name, r.AppPath = unknowing.Text(name), unknowing.Text(r.Inputs.AppPath)
	r.User, r.Group, r.ExternalID = conf.Get("user.name"), Group(conf), conf.Get("oozie.wf.external.id")
	r.result.RecordChanged, r.result.InputsChanged = true, true
}

// end stops everything. The run takes its final status once the last attempt is dead.
func (r *Run) end(status Status, code, message string) {
	if r.Ending != "" {
		return
	}
	r.Ending, r.Queued, r.Code, r.Message = status, false, code, r.masker.Text(message)
	r.result.RecordChanged = true
	for _, a := range r.activities() {
		r.stop(a)
	}
}

// suspend lets running attempts finish, and holds back all else.
func (r *Run) suspend(code, message string) {
	if r.Status == Suspended {
		return
	}
	r.Status, r.Code, r.Message = Suspended, code, r.masker.Text(message)
	r.result.RecordChanged = true
	for _, a := range r.activities() {
		if a.phase != executing {
			r.rest(a)
		}
	}
}

// activities returns the unfinished steps in order, so that effects do not depend on a map's order.
func (r *Run) activities() []*activity {
	return slices.SortedFunc(maps.Values(r.active), func(a, b *activity) int { return a.step.Seq - b.step.Seq })
}

func (r *Run) changed(step *Step) { r.result.Steps = append(r.result.Steps, step) }

func (r *Run) want(effect Effect) { r.result.Effects = append(r.result.Effects, effect) }
