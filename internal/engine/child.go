package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// maxFamily stops a workflow that forks into itself, which the limit on depth does not.
const maxFamily = 10_000

// A child is created in the commit that links its parent's step to it, and ends in the commit
// that ends that step. So no crash leaves a child without a parent that knows of it.

func (e *Engine) launchChild(spec *workflow.Attempt) {
	switch {
	case spec.Child != "":
		e.send(spec.RunID, workflow.Began{Seq: spec.Seq, At: e.runs[spec.RunID].Steps[spec.Seq-1].Started})
	case spec.Task == nil:
		e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{NeverStarted: true}})
	default:
		e.begin(spec, func(ctx context.Context, _ *attempt) func() {
			definition, inputs, err := e.Runner.OpenChild(ctx, spec)
			return func() {
				parent := e.runs[spec.RunID]
				switch {
				case parent == nil: // the store is failing, and the reload will open the child again
				case ctx.Err() != nil || parent.Ending != "":
					e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{Stopped: true}})
				case e.families[parent.root] > maxFamily:
					e.send(parent.root, workflow.Kill{Reason: fmt.Sprintf("it has more sub-workflows under way than the limit of %d", maxFamily)})
					e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{Stopped: true}})
				default:
					if err == nil {
						err = e.startChild(spec, definition, inputs)
					}
					if err != nil {
						e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{Fault: model.AsFault(err, model.SeverityTransient, "JA009")}})
					}
				}
			}
		})
	}
}

// startChild starts a new run, or the one that an earlier run of the parent left,
// so that a rerun repeats only what failed in the child too.
func (e *Engine) startChild(spec *workflow.Attempt, definition *model.Workflow, inputs *workflow.Inputs) (err error) {
	var child *liveRun
	var first workflow.Event = workflow.Rerun{Inputs: inputs}
	if spec.PriorChild != "" {
		if child, err = e.find(spec.PriorChild, definition); err != nil {
			return err
		}
	}
	if child == nil || child.Inputs.File != inputs.File || child.LockState == workflow.LockStuck {
		record := workflow.Record{ID: e.NewID(), ParentID: spec.RunID, Created: e.now()}
		child, first = e.adopt(workflow.New(record, definition, inputs)), workflow.Start{}
	}
	child.killedByParent = false
	e.send(child.ID, workflow.Link{ParentID: spec.RunID, ParentSeq: spec.Seq})
	e.send(spec.RunID, workflow.Began{Seq: spec.Seq, At: e.now(), ExternalID: child.ID})
	e.send(child.ID, first)
	if parent := e.runs[spec.RunID]; parent.Status == workflow.Suspended && parent.Code == "" {
		e.send(child.ID, workflow.Suspend{Reason: parent.Message})
	}
	return nil
}

func (e *Engine) killChild(id string) {
	if child := e.runs[id]; child != nil {
		child.killedByParent = true
		e.send(id, workflow.Kill{Reason: "its parent stopped it"})
	}
}

func (e *Engine) tellParent(child *liveRun) {
	outcome := workflow.Outcome{Unconfirmed: child.Unconfirmed()}
	switch {
	case child.Status == workflow.Succeeded:
	case child.killedByParent:
		outcome.Stopped = true
	default:
		outcome.Fault = &model.Fault{
			Code:    cmp.Or(child.Code, string(child.Status)),
			Message: fmt.Sprintf("sub-workflow %s ended %s: %s", child.Name, child.Status, child.Message),
		}
		if outcome.Unconfirmed {
			outcome.Fault.Severity, outcome.Fault.Code = model.SeveritySuspend, workflow.CodeUnknown
		}
	}
	e.send(child.ParentID, workflow.Ended{Seq: child.ParentSeq, Outcome: outcome})
}
