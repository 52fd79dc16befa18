package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
)

// activity is what is known, in memory only, of a step that has not ended.
type activity struct {
	step     *Step
	node     *model.Node
	scope    *scope
	phase    phase
	answers  map[Question]Answer
	task     *model.Task
	retry    model.RetryPolicy
	timeout  time.Duration
	waking   bool
	nextCase int
}

// phase is what a step has asked of the outside and not yet had.
type phase int

const (
	resting phase = iota
	sleeping
	asking
	queued
	executing
)

// activate asks for whatever a step needs next. It does nothing to a step that already has.
func (r *Run) activate(a *activity) {
	switch {
	case a.phase != resting:
	case a.step.Status == StepRunning:
		_ = r.readLimits(a) // they were sound when the attempt was launched
		r.launch(a)
		if r.Ending != "" {
			r.stop(a)
		}
	case !r.moving():
	case a.step.Due.After(r.now):
		a.phase = sleeping
		r.wake(a, a.step.Due)
	default:
		if step := a.step; step.Status != StepPrep {
			step.Status, step.Due, step.ErrorCode, step.ErrorMessage = StepPrep, time.Time{}, "", ""
			r.changed(step)
		}
		r.evaluate(a)
	}
}

// evaluate takes a step as far as it can go with the answers that it has.
func (r *Run) evaluate(a *activity) {
	err := r.perform(a, r.newEvaluator(a.answers))
	if open, ok := errors.AsType[*openQuestion](err); ok {
		a.phase = asking
		r.want(Ask{Seq: a.step.Seq, Question: open.Question})
		return
	}
	if err == nil {
		return
	}
	code := "EL_ERROR"
	if a.node.Kind == model.KindKill {
		code = "E0756"
	}
	r.fail(a, model.AsFault(err, model.SeverityFailed, code))
}

func (r *Run) perform(a *activity, e *evaluator) (err error) {
	switch node := a.node; node.Kind {
	case model.KindAction:
		if err = r.readLimits(a); err != nil {
			return err
		}
		if a.task, err = e.task(node.Action); err != nil {
			return err
		}
		a.phase = queued
		r.want(Request{Seq: a.step.Seq, Type: a.step.Type})
	case model.KindDecision:
		if a.step.ExternalStatus, err = e.decide(node, &a.nextCase); err != nil {
			return err
		}
		r.finish(a, StepOK, a.step.ExternalStatus)
	case model.KindKill:
		message, err := node.Message.Eval(e.env)
		if err != nil {
			return e.place(node.Pos, err)
		}
		a.step.ErrorCode, a.step.ErrorMessage = "E0729", r.masker.Text(el.Trim(message))
		r.finish(a, StepOK, "")
		r.end(Killed, a.step.ErrorCode, a.step.ErrorMessage)
	case model.KindEnd:
		r.finish(a, StepOK, "")
		r.end(Succeeded, "", "")
	case model.KindFork:
		r.finish(a, StepOK, "*")
	default:
		r.finish(a, StepOK, node.Target(model.OnOK))
	}
	return nil
}

func (r *Run) readLimits(a *activity) error {
	action, env := a.node.Action, r.newEvaluator(nil).env
	var texts [4]string
	for i, template := range [...]el.Template{action.Retry.Max, action.Retry.Interval, action.Retry.Policy, action.Timeout} {
		text, err := template.Eval(env)
		if err != nil {
			return model.Faultf(model.SeverityFailed, "EL_ERROR", "%v (%s)", err, a.node.Pos)
		}
		texts[i] = el.Trim(text)
	}
	var retryErr, timeoutErr error
	a.retry, retryErr = model.ParseRetry(texts[0], texts[1], texts[2])
	a.timeout, timeoutErr = model.ParseTimeout(texts[3])
	if err := cmp.Or(retryErr, timeoutErr); err != nil {
		return model.Faultf(model.SeverityFailed, model.CodeBadAttribute, "%v (%s)", err, a.node.Pos)
	}
	a.step.UserRetryMax, a.step.UserRetryInterval = a.retry.Max, a.retry.Interval
	return nil
}

func (r *Run) launch(a *activity) {
	step := a.step
	attempt := &Attempt{
		RunID: r.ID, Seq: step.Seq, Node: step.Node, Type: step.Type, Place: step.Place, Started: step.Started,
		Inputs: r.Inputs, Task: a.task, Timed: a.timeout > 0, Again: r.retried[step.Node],
	}
	if prior := r.children[step.Node]; prior == step {
		attempt.Child = step.ExternalID
	} else if prior != nil && prior.Mendable {
		attempt.PriorChild = prior.ExternalID
	}
	a.phase, a.task, a.answers = executing, nil, nil
	r.want(Launch{attempt})
}

// stop ends a step at once, or asks for its attempt to be killed.
func (r *Run) stop(a *activity) {
	if a.phase == executing {
		r.want(Stop{a.step.Seq})
	} else if a.step.Status != StepRunning {
		r.finish(a, StepKilled, "")
	}
}

// rest takes back whatever a step has asked for.
func (r *Run) rest(a *activity) {
	if a.phase == queued {
		r.want(Withdraw{a.step.Seq})
	}
	if a.waking {
		r.wake(a, time.Time{})
	}
	a.phase, a.task, a.answers = resting, nil, nil
}

func (r *Run) wake(a *activity, at time.Time) {
	a.waking = !at.IsZero()
	r.want(Wake{Seq: a.step.Seq, At: at})
}

func (r *Run) finish(a *activity, status StepStatus, transition string) {
	r.rest(a)
	step := a.step
	step.Status, step.Transition, step.Ended, step.Due = status, transition, r.now, time.Time{}
	if step.Started.IsZero() && status != StepKilled {
		step.Started = r.now
	}
	delete(r.active, step.Seq)
	r.changed(step)
	r.depart(a.node, step, a.scope)
}

// in returns the activity of a step if it is in that phase, else nil.
func (r *Run) in(seq int, p phase) *activity {
	if a := r.active[seq]; a != nil && a.phase == p {
		return a
	}
	return nil
}

func (e Answered) apply(r *Run) {
	if a := r.in(e.Seq, asking); a != nil {
		if a.answers == nil {
			a.answers = map[Question]Answer{}
		}
		a.answers[e.Question] = e.Answer
		r.evaluate(a)
	}
}

func (e Admitted) apply(r *Run) {
	if a := r.in(e.Seq, queued); a != nil {
		step := a.step
		step.Status, step.Place, step.Started, step.Conf = StepRunning, e.Place, r.now, renderTask(a.task, r.masker)
		r.changed(step)
		r.launch(a)
	}
}

func (e Began) apply(r *Run) {
	a := r.in(e.Seq, executing)
	if a == nil {
		return
	}
	if e.ExternalID != "" && e.ExternalID != a.step.ExternalID {
		a.step.ExternalID = e.ExternalID
		if r.changed(a.step); a.step.Child() != "" {
			r.children[a.step.Node] = a.step
		}
	}
	if a.timeout > 0 && !e.At.IsZero() {
		r.wake(a, e.At.Add(a.timeout))
	}
}

func (e Woke) apply(r *Run) {
	a := r.active[e.Seq]
	if a == nil || !a.waking {
		return
	}
	a.waking = false
	if a.phase == executing {
		r.want(Stop{a.step.Seq})
		return
	}
	a.phase = resting
	r.activate(a)
}

func (e Ended) apply(r *Run) {
	a := r.in(e.Seq, executing)
	if a == nil {
		return
	}
	step, outcome := a.step, e.Outcome
	step.ExternalID, step.ChildIDs = cmp.Or(outcome.ExternalID, step.ExternalID), outcome.ChildIDs
	switch {
	case (outcome.Stopped || outcome.NeverStarted) && r.Ending != "":
		if step.ExternalStatus = "KILLED"; outcome.Unconfirmed {
			step.ErrorCode = CodeUnknown
		}
		r.finish(a, StepKilled, "")
	case outcome.NeverStarted:
		r.rest(a)
		step.Status, step.Place, step.Started = StepPrep, "", time.Time{}
		r.changed(step)
		r.activate(a)
	case outcome.Stopped:
		step.ExternalStatus = "KILLED"
		r.fail(a, &model.Fault{Code: "TIMEOUT", Message: fmt.Sprintf("killed after its timeout of %s", a.timeout)})
	case outcome.Fault != nil:
		step.ExternalStatus = "FAILED/KILLED"
		r.fail(a, outcome.Fault)
	default:
		step.ExternalStatus, step.Output = "SUCCEEDED", outcome.Output
		r.finish(a, StepOK, a.node.Target(model.OnOK))
	}
}
