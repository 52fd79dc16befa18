package workflow

import (
	"fmt"
	"strconv"
	"time"

	"github.com/howdah-dev/howdah/internal/model"
)

// Oozie's defaults for a transient fault, and the job properties that change them.
const (
	transientRetries          = 3
	transientRetriesProperty  = "oozie.wf.action.max.retries"
	transientSeconds          = 10
	transientIntervalProperty = "oozie.wf.action.retry.interval"
)

// fail does to a step, and to its run, what the fault's severity says.
func (r *Run) fail(a *activity, fault *model.Fault) {
	step := a.step
	step.ErrorCode, step.ErrorMessage = fault.Code, r.masker.Text(fault.Message)
	next := Step{
		Retries: step.Retries, UserRetries: step.UserRetries, UserRetryMax: step.UserRetryMax, UserRetryInterval: step.UserRetryInterval,
		ErrorCode: step.ErrorCode, ErrorMessage: step.ErrorMessage,
	}
	severity := fault.Severity
	if severity == model.SeverityError && a.node.Kind != model.KindAction {
		severity = model.SeverityFailed // only an action has an error edge
	}
	switch {
	case severity == model.SeverityFailed:
		r.finish(a, StepFailed, "")
		r.end(Failed, fault.Code, fmt.Sprintf("%s: %s", step.Node, step.ErrorMessage))
	case r.Ending != "":
		r.finish(a, StepError, "")
	case severity == model.SeverityError && step.UserRetries < a.retry.Max:
		next.Status, next.Due = StepUserRetry, r.now.Add(a.retry.Delay(step.UserRetries))
		next.Retries, next.UserRetries = 0, step.UserRetries+1
		r.tryAgain(a, next)
	case severity == model.SeverityError:
		r.lastError = step
		r.finish(a, StepError, a.node.Target(model.OnError))
	case severity == model.SeverityTransient && step.Retries < r.setting(transientRetriesProperty, transientRetries):
		next.Status, next.Retries = StepStartRetry, step.Retries+1
		next.Due = r.now.Add(time.Duration(r.setting(transientIntervalProperty, transientSeconds)) * time.Second)
		r.tryAgain(a, next)
	default:
		next.Status, next.Retries = StepStartManual, 0
		r.suspend(fault.Code, fmt.Sprintf("%s: %s", step.Node, step.ErrorMessage))
		r.tryAgain(a, next)
	}
}

// tryAgain gives the next try a step of its own, so that each attempt has its own key and history.
func (r *Run) tryAgain(a *activity, next Step) {
	r.supersede(a.step)
	r.finish(a, StepError, "")
	r.activate(r.addStep(a.node, a.scope, next))
}

func (r *Run) supersede(step *Step) {
	if r.retried == nil {
		r.retried = map[string]bool{}
	}
	step.Superseded, r.retried[step.Node] = true, true
}

func (r *Run) setting(property string, otherwise int) int {
	if value, err := strconv.ParseInt(r.Inputs.Conf.Get(property), 10, 32); err == nil {
		return int(value)
	}
	return otherwise
}
