package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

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
			child, first, err := e.openChild(ctx, spec)
			return func() {
				switch {
				case ctx.Err() != nil || e.runs[spec.RunID].Ending != "":
					e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{Stopped: true}})
				case err != nil:
					e.send(spec.RunID, workflow.Ended{Seq: spec.Seq, Outcome: workflow.Outcome{Fault: model.AsFault(err, model.SeverityTransient, "JA009")}})
				default:
					e.startChild(spec, child, first)
				}
			}
		})
	}
}

// openChild returns the run to start and its first event: a new run, or the one that an earlier
// run of the parent left, so that a rerun repeats only what failed in the child too.
func (e *Engine) openChild(ctx context.Context, spec *workflow.Attempt) (*workflow.Run, workflow.Event, error) {
	definition, inputs, err := e.Runner.OpenChild(ctx, spec)
	if err != nil {
		return nil, nil, err
	}
	if spec.PriorChild != "" {
		prior, err := e.Store.Load(ctx, spec.PriorChild)
		if err != nil {
			return nil, nil, err
		}
		if prior.Inputs.File == inputs.File {
			return workflow.Load(prior, definition), workflow.Rerun{Inputs: inputs}, nil
		}
	}
	return workflow.New(newRecord("", inputs), definition, inputs), workflow.Start{}, nil
}

func (e *Engine) startChild(spec *workflow.Attempt, child *workflow.Run, first workflow.Event) {
	if child.ID == "" {
		child.ID = e.NewID()
	}
	child.ParentID, child.ParentSeq = spec.RunID, spec.Seq
	e.adopt(child)
	e.send(spec.RunID, workflow.Began{Seq: spec.Seq, At: now(), ExternalID: child.ID})
	e.send(child.ID, first)
}

func (e *Engine) killChild(id string) {
	if child := e.runs[id]; child != nil {
		child.killedByParent = true
		e.send(id, workflow.Kill{Reason: "its parent stopped it"})
	}
}

func (e *Engine) tellParent(child *liveRun) {
	if child.ParentID == "" {
		return
	}
	var outcome workflow.Outcome
	switch {
	case child.Status == workflow.Succeeded:
	case child.killedByParent:
		outcome.Stopped = true
	default:
		outcome.Fault = &model.Fault{
			Code:    cmp.Or(child.Code, string(child.Status)),
			Message: fmt.Sprintf("sub-workflow %s ended %s: %s", child.Name, child.Status, child.Message),
		}
	}
	e.send(child.ParentID, workflow.Ended{Seq: child.ParentSeq, Outcome: outcome})
}
