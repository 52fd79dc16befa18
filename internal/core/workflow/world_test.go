package workflow_test

import (
	"maps"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	_ "github.com/howdah-dev/howdah/internal/seeded"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// world plays the engine, the store and the executor for one run.
type world struct {
	t          failer
	definition *model.Workflow
	run        *workflow.Run
	now        time.Time

	// What a crash leaves: the stored rows, and the attempts with their tasks.
	record   workflow.Record
	inputs   *workflow.Inputs
	rows     []workflow.Step
	alive    map[int]*model.Task
	launches map[int]int

	// What a crash loses.
	asked     map[int]workflow.Question
	requested map[int]bool
	watched   map[int]bool
	stopping  map[int]bool
	timers    map[int]time.Time
}

func parse(t failer, nodes string, checkForks bool) *model.Workflow {
	t.Helper()
	definition, problems := oozie.ReadWorkflow("w.xml", []byte(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="w">`+nodes+
		`<kill name="fail"><message>${wf:lastErrorNode()}: ${wf:errorCode(wf:lastErrorNode())}</message></kill><end name="end"/></workflow-app>`), checkForks)
	if err := problems.Err(); err != nil {
		t.Fatalf("%v\n%s", err, nodes)
	}
	return definition
}

func newWorld(t failer, definition *model.Workflow, conf props.Map) *world {
	w := &world{t: t, definition: definition, now: time.Date(2026, 8, 1, 2, 0, 0, 0, time.UTC), alive: map[int]*model.Task{}, launches: map[int]int{}}
	w.forget()
	w.run = workflow.New(workflow.Record{ID: "run"}, definition, &workflow.Inputs{Conf: conf})
	w.apply(workflow.Start{})
	return w
}

func (w *world) forget() {
	w.asked, w.requested, w.watched = map[int]workflow.Question{}, map[int]bool{}, map[int]bool{}
	w.stopping, w.timers = map[int]bool{}, map[int]time.Time{}
}

func (w *world) apply(event workflow.Event) {
	w.t.Helper()
	result := w.run.Apply(w.now, event)
	if result.RecordChanged {
		w.record = w.run.Record
	}
	if result.InputsChanged {
		w.inputs = w.run.Inputs
	}
	for _, step := range result.Steps {
		if step.Seq > len(w.rows) {
			w.rows = append(w.rows, workflow.Step{})
		}
		w.rows[step.Seq-1] = *step
	}
	for _, effect := range result.Effects {
		w.perform(effect)
	}
}

func (w *world) perform(effect workflow.Effect) {
	switch effect := effect.(type) {
	case workflow.Ask:
		w.asked[effect.Seq] = effect.Question
	case workflow.Request:
		w.requested[effect.Seq] = true
	case workflow.Withdraw:
		delete(w.requested, effect.Seq)
	case workflow.Stop:
		w.stopping[effect.Seq] = true
	case workflow.Wake:
		if w.timers[effect.Seq] = effect.At; effect.At.IsZero() {
			delete(w.timers, effect.Seq)
		}
	case workflow.Launch:
		seq := effect.Attempt.Seq
		if w.rows[seq-1].Status != workflow.StepRunning || w.rows[seq-1].Place == "" {
			w.t.Fatalf("step %d was launched before it was stored as running", seq)
		}
		tried := slices.ContainsFunc(w.rows[:seq-1], func(row workflow.Step) bool { return row.Node == effect.Attempt.Node })
		if tried != effect.Attempt.Again {
			w.t.Fatalf("step %d has had an earlier try: %v; its attempt is told otherwise", seq, tried)
		}
		w.watched[seq] = true
		if effect.Attempt.Task != nil {
			w.alive[seq] = effect.Attempt.Task
			w.launches[seq]++
		}
	}
}

func (w *world) load() {
	state := workflow.State{Record: w.record, Inputs: w.inputs}
	for _, row := range w.rows {
		state.Steps = append(state.Steps, &row)
	}
	w.forget()
	w.run = workflow.Load(state, w.definition)
}

func (w *world) crash() {
	w.load()
	w.apply(workflow.Start{})
}

func (w *world) rerun() {
	w.load()
	w.apply(workflow.Rerun{Inputs: w.inputs})
}

func (w *world) admit(seq int) {
	delete(w.requested, seq)
	w.apply(workflow.Admitted{Seq: seq, Place: "here"})
}

func (w *world) end(seq int, outcome workflow.Outcome) {
	delete(w.alive, seq)
	delete(w.watched, seq)
	delete(w.stopping, seq)
	w.apply(workflow.Ended{Seq: seq, Outcome: outcome})
}

func (w *world) wake(seq int) {
	if due := w.timers[seq]; due.After(w.now) {
		w.now = due
	}
	delete(w.timers, seq)
	w.apply(workflow.Woke{Seq: seq})
}

func (w *world) answer(seq int, answer workflow.Answer) {
	question := w.asked[seq]
	delete(w.asked, seq)
	w.apply(workflow.Answered{Seq: seq, Question: question, Answer: answer})
}

// latest returns the newest step of a node.
func (w *world) latest(node string) *workflow.Step {
	w.t.Helper()
	for i := range slices.Backward(w.rows) {
		if w.rows[i].Node == node {
			return &w.rows[i]
		}
	}
	w.t.Fatalf("%s has no step", node)
	return nil
}

// start admits a node's step and returns its task.
func (w *world) start(node string) *model.Task {
	w.t.Helper()
	seq := w.latest(node).Seq
	if !w.requested[seq] {
		w.t.Fatalf("%s is not waiting to start: %+v", node, w.latest(node))
	}
	w.admit(seq)
	return w.alive[seq]
}

func (w *world) finish(node string, outcome workflow.Outcome) {
	w.t.Helper()
	if w.requested[w.latest(node).Seq] {
		w.start(node)
	}
	w.end(w.latest(node).Seq, outcome)
}

func (w *world) expect(status workflow.Status, message string) {
	w.t.Helper()
	if w.record.Status != status || w.record.Message != message {
		w.t.Fatalf("the run is %s %q, want %s %q", w.record.Status, w.record.Message, status, message)
	}
}

func keys[V any](m map[int]V) []int { return slices.Sorted(maps.Keys(m)) }
