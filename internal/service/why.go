package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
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

// find takes a run's id, or a workflow's name for its newest run.
func (s Inspector) find(ctx context.Context, idOrName string) (string, error) {
	_, err := s.runs.Record(ctx, idOrName)
	if errors.Is(err, ErrNotFound) {
		if newest, _, listErr := s.runs.List(ctx, Filter{Names: []string{idOrName}}, 0, 1); len(newest) > 0 {
			return newest[0].ID, listErr
		}
	}
	return idOrName, err
}

// Why explains a run.
func (s Inspector) Why(ctx context.Context, idOrName string) (*Explanation, error) {
	id, err := s.find(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	report, err := s.report(ctx, id)
	if err != nil {
		return nil, err
	}
	e := &Explanation{ID: id, Name: report.Name, Status: string(report.Status), Failures: append([]Failure{}, report.Failures...)}
	if !report.Status.Over() {
		if s.server == nil {
			e.Reasons = []string{"No process is running it. To carry on: howdah run --resume " + id}
			return e, nil
		}
		if trouble := s.server.trouble(ctx); trouble != nil {
			e.Reasons = append(e.Reasons, fmt.Sprintf("Nothing can move until the server's store works again: %v.", trouble))
		}
	}
	err = s.explain(ctx, e, report.State, "")
	if more := len(e.Reasons) - maxReasons; more > 0 {
		e.Reasons = append(e.Reasons[:maxReasons], fmt.Sprintf("And %d more.", more))
	}
	return e, err
}

func (s Inspector) explain(ctx context.Context, e *Explanation, state workflow.State, prefix string) error {
	add := func(format string, args ...any) { e.Reasons = append(e.Reasons, fmt.Sprintf(format, args...)) }
	subject := "It"
	if prefix != "" {
		subject = "Sub-workflow " + prefix[:len(prefix)-1]
	}
	switch {
	case state.Status == workflow.Succeeded:
		add("It succeeded at %s.", moment(state.Ended))
	case state.Status.Over():
		add("It ended %s at %s: %s", state.Status, moment(state.Ended), state.Message)
		if s.server == nil {
			add("To repeat what did not succeed: howdah run --resume %s", state.ID)
		} else {
			add("To repeat what did not succeed: howdah job -rerun %s -D %s=true", state.ID, failNodesProperty)
		}
	case state.Queued:
		add("It waits for its turn: the server runs %d jobs at once (max_runs).", s.server.Settings.MaxRuns)
	case state.Status == workflow.Prep:
		add("It has not been started. To start it: howdah job -start %s", state.ID)
		if state.Message != "" {
			add("Note: %s.", state.Message)
		}
	case state.Ending != "":
		add("%s is ending as %s (%s), and waits for its processes to die.", subject, state.Ending, state.Message)
	case state.Status == workflow.Suspended:
		add("%s is suspended: %s. To carry on: howdah job -resume %s", subject, state.Message, state.ID)
	}
	for _, step := range state.Steps {
		name := prefix + step.Node
		switch {
		case step.Status == workflow.StepRunning && step.Child() != "":
			child, err := s.runs.Load(ctx, step.Child())
			if err == nil {
				err = s.explain(ctx, e, child, name+"/")
			}
			if err != nil {
				return err
			}
		case step.Status == workflow.StepRunning:
			add("Step %s has been running for %s.", name, time.Since(step.Started).Round(time.Second))
		case step.Status.Over() || state.Status == workflow.Suspended:
		case step.Status != workflow.StepPrep:
			add("Step %s waits until %s to be tried again, after: %s", name, moment(step.Due), step.ErrorMessage)
		default:
			add("Step %s %s.", name, s.server.whyNotStarted(ctx, step))
		}
	}
	return nil
}

func (s *Server) whyNotStarted(ctx context.Context, step *workflow.Step) string {
	load, _ := s.Load(ctx) // a failing store has been named already
	switch {
	case step.IsAction() && s.Mode() == ModeSafe:
		return "waits for the server to leave safe mode"
	case step.IsAction() && load.Waiting > 0:
		return fmt.Sprintf("waits for a slot: all %d are in use (--parallel), with %d queued", s.Settings.Parallel, load.Waiting)
	}
	return "waits for a file system to answer"
}

func moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 GMT") }
