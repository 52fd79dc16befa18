package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// maxReasons keeps a wide fan's answer short.
const maxReasons = 20

// Explanation says what a run waits for, or why it ended as it did.
type Explanation struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Status   string    `json:"status"`
	Reasons  []string  `json:"reasons"`
	Failures []Failure `json:"failures"`
}

// find takes a run's id, a period's for its latest run, or a workflow's name for its newest run.
func (s Inspector) find(ctx context.Context, idOrName string) (string, error) {
	if job, number, ok := coordinator.SplitPeriodID(idOrName); ok {
		period, err := s.runs.Period(ctx, job, number)
		if err == nil && period.RunID == "" {
			err = Refusef("E0605", "%s is %s, and has run no workflow; see `howdah why`", idOrName, period.Status)
		}
		return period.RunID, err
	}
	_, err := s.runs.Record(ctx, idOrName)
	if errors.Is(err, ErrNotFound) {
		if newest, _, listErr := s.runs.List(ctx, Filter{Names: []string{idOrName}}, 0, 1); len(newest) > 0 {
			return newest[0].ID, listErr
		}
		if job, findErr := findJob(ctx, s.runs, idOrName); findErr == nil {
			err = Refusef("E0605", "%s has no log of its own; name one of its actions, as in ID@%d", job.ID, max(1, job.LastNumber))
		}
	}
	return idOrName, err
}

func (e *Explanation) add(format string, args ...any) {
	e.Reasons = append(e.Reasons, fmt.Sprintf(format, args...))
}

// Why explains a run, a period, a coordinator or a bundle.
func (s Inspector) Why(ctx context.Context, idOrName string) (*Explanation, error) {
	e := &Explanation{Failures: []Failure{}}
	found, err := s.whyScheduled(ctx, e, idOrName)
	if !found {
		err = s.whyRun(ctx, e, idOrName)
	}
	if err != nil {
		return nil, err
	}
	if s.server != nil {
		if trouble := s.server.trouble(ctx); trouble != nil {
			e.Reasons = append([]string{fmt.Sprintf("Nothing can move until the server's store works again: %v.", trouble)}, e.Reasons...)
		}
	}
	if more := len(e.Reasons) - maxReasons; more > 0 {
		e.Reasons = append(e.Reasons[:maxReasons], fmt.Sprintf("And %d more.", more))
	}
	return e, nil
}

func (s Inspector) whyRun(ctx context.Context, e *Explanation, idOrName string) error {
	id, err := s.find(ctx, idOrName)
	if err != nil {
		return err
	}
	report, err := s.report(ctx, id)
	if err != nil {
		return err
	}
	e.ID, e.Name, e.Status, e.Failures = id, report.Name, string(report.Status), append(e.Failures, report.Failures...)
	if !report.Status.Over() && s.server == nil {
		e.add("No process is running it. To carry on: howdah run --resume %s", id)
		return nil
	}
	return s.explain(ctx, e, report.State, "It", "")
}

// explain says how a run stands. subject is what to call it, and prefix goes before the names of its steps.
func (s Inspector) explain(ctx context.Context, e *Explanation, state workflow.State, subject, prefix string) error {
	add := e.add
	if obstacle := s.server.whyNoLock(ctx, state.Record); obstacle != "" {
		add("%s waits for the lock %q, which %s.", subject, state.LockName, obstacle)
		return nil
	}
	switch {
	case state.Status == workflow.Succeeded:
		add("%s succeeded at %s.", subject, moment(state.Ended))
	case state.Status.Over():
		add("%s ended %s at %s: %s", subject, state.Status, moment(state.Ended), state.Message)
		if state.LockState == workflow.LockStuck {
			add("It still holds the lock %q, as one of its processes may be alive. Once none is: howdah locks --release %[1]s", state.LockName)
		}
		if job, number, ofPeriod := coordinator.SplitPeriodID(state.ParentID); ofPeriod {
			add("To repeat what did not succeed: howdah job -rerun %s -action %d -failed", job, number)
		} else if s.server == nil {
			add("To repeat what did not succeed: howdah run --resume %s", state.ID)
		} else {
			add("To repeat what did not succeed: howdah job -rerun %s -D %s=true", state.ID, failNodesProperty)
		}
	case state.Queued:
		add("%s waits for its turn: the server runs %d jobs at once (max_runs).", subject, s.server.Settings.MaxRuns)
	case state.Status == workflow.Prep:
		add("%s has not been started. To start it: howdah job -start %s", subject, state.ID)
		if state.Message != "" {
			add("Note: %s.", state.Message)
		}
	case state.Ending != "":
		add("%s is ending as %s (%s), and waits for its processes to die.", subject, state.Ending, state.Message)
	case state.Status == workflow.Suspended:
		add("%s is suspended: %s. To carry on: howdah job -resume %s", subject, state.Message, s.toResume(ctx, state.Record))
	}
	for _, step := range state.Steps {
		name := prefix + step.Node
		switch {
		case step.Status == workflow.StepRunning && s.server.runner.Obstacle(state.ID, step.Seq) != "":
			add("Step %s waits: %s.", name, s.server.runner.Obstacle(state.ID, step.Seq))
		case step.Status == workflow.StepRunning && step.Child() != "":
			child, err := s.runs.Load(ctx, step.Child())
			if err == nil {
				err = s.explain(ctx, e, child, "Sub-workflow "+name, name+"/")
			}
			if err != nil {
				return err
			}
		case step.Status == workflow.StepRunning:
			add("Step %s has been running for %s.%s", name, time.Since(step.Started).Round(time.Second), s.server.lastRemark(state, step))
		case step.Status.Over() || state.Status == workflow.Suspended:
		case step.Status != workflow.StepPrep:
			add("Step %s waits until %s to be tried again, after: %s", name, moment(step.Due), step.ErrorMessage)
		default:
			add("Step %s %s.", name, s.server.whyNotStarted(ctx, state, step))
		}
	}
	return nil
}

// lastRemark quotes a step's log if that ends with a line of ours, such as one about a server that is down.
func (s *Server) lastRemark(state workflow.State, step *workflow.Step) string {
	if remark := s.Home.Attempt(state.ID, step.Seq, step.Node).LastRemark(); remark != "" {
		return " Its log says: " + state.Inputs.Masker().Text(remark)
	}
	return ""
}

// toResume returns a suspended run's coordinator if that is suspended too, else the run.
func (s Inspector) toResume(ctx context.Context, run workflow.Record) string {
	if id, _, ok := coordinator.SplitPeriodID(run.ParentID); ok && run.Code == "" {
		if job, _ := s.runs.Job(ctx, id); job.Imposed == coordinator.Suspended {
			return id
		}
	}
	return run.ID
}

// poolOf returns the pool of a step: its own, or that of the sub-workflow step that it lies in.
func (s *Server) poolOf(ctx context.Context, state workflow.State, step *workflow.Step) string {
	pool := model.Pool(state.Inputs.Conf, step.Node)
	if pool == "" && state.IsSub() {
		if parent, err := s.runs.Load(ctx, state.ParentID); err == nil {
			return s.poolOf(ctx, parent, parent.Steps[state.ParentSeq-1])
		}
	}
	return pool
}

func (s *Server) whyNotStarted(ctx context.Context, state workflow.State, step *workflow.Step) string {
	load, _ := s.Load(ctx) // a failing store is named by the caller
	name := s.poolOf(ctx, state, step)
	switch pool := load.Pools[name]; {
	case step.IsAction() && s.Mode() == ModeSafe:
		return "waits for the server to leave safe mode"
	case step.IsAction() && pool.Waiting > 0 && pool.Held >= pool.Slots:
		return fmt.Sprintf("waits for a slot in the pool %q: all %d are in use, with %d queued", name, pool.Slots, pool.Waiting)
	case step.IsAction() && load.Waiting > 0:
		return fmt.Sprintf("waits for a slot: all %d are in use (--parallel), with %d queued", s.Settings.Parallel, load.Waiting)
	}
	return "waits for a file system to answer"
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 GMT") }
