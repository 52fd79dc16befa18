package service

import (
	"context"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/secret"
)

// logLines is how much of a failed step's log a report holds.
const logLines = 20

// Report is how a run stands.
type Report struct {
	workflow.State
	// Failures holds the steps that failed, whether or not the workflow then handled that.
	Failures []Failure
	// Suspended is true if the run or one of its sub-workflows is.
	Suspended bool
}

// Failure is a step that failed, in the run or in a sub-workflow.
type Failure struct {
	// Name is the step's, after those of the sub-workflow steps that it lies in: load/extract.
	Name string
	Step *workflow.Step
	// Log and Dir are empty if the step has no log or working folder.
	Log, Dir string
	EndOfLog []string
}

func (run *session) report(ctx context.Context) (*Report, error) {
	state, err := run.store.Load(ctx, run.dir.ID)
	if err != nil {
		return nil, err
	}
	report := &Report{State: state}
	return report, run.addFailures(ctx, report, state, "")
}

func (run *session) addFailures(ctx context.Context, report *Report, state workflow.State, prefix string) error {
	report.Suspended = report.Suspended || state.Status == workflow.Suspended
	masker := secret.NewMasker(state.Inputs.Conf)
	for _, step := range state.Steps {
		failed := step.Status == workflow.StepError || step.Status == workflow.StepFailed || step.Status == workflow.StepStartManual
		if step.Superseded {
			continue
		}
		before := len(report.Failures)
		if step.Type == model.SubWorkflowType && step.ExternalID != "" && (failed || step.Status == workflow.StepRunning) {
			child, err := run.store.Load(ctx, step.ExternalID)
			if err == nil {
				err = run.addFailures(ctx, report, child, prefix+step.Node+"/")
			}
			if err != nil {
				return err
			}
		}
		if failed && len(report.Failures) == before {
			files := run.Home.Attempt(state.ID, step.Seq, step.Node)
			report.Failures = append(report.Failures, Failure{
				Name: prefix + step.Node, Step: step, Log: ifExists(files.Log()), Dir: ifExists(files.Dir()),
				EndOfLog: lastLines(masker.Text(files.EndOfLog())),
			})
		}
	}
	return nil
}

func ifExists(name string) string {
	if _, err := os.Stat(name); err != nil {
		return ""
	}
	return name
}

func lastLines(text string) []string {
	if text = strings.TrimRight(text, "\r\n"); text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	return lines[max(0, len(lines)-logLines):]
}
