package service

import (
	"context"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/store"
)

// logLines is how much of a failed step's log a report holds.
const logLines = 20

// Report is how a run stands.
type Report struct {
	workflow.State
	// Failures holds the steps that failed, whether or not the workflow then handled that.
	Failures []Failure
}

// Failure is a step that failed, in the run or in a sub-workflow.
type Failure struct {
	// Name is the step's, after those of the sub-workflow steps that it lies in: load/extract.
	Name    string `json:"step"`
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Log and Dir are empty if the step has no log or working folder.
	Log      string   `json:"log,omitempty"`
	Dir      string   `json:"folder,omitempty"`
	EndOfLog []string `json:"endOfLog,omitempty"`
}

// reporter reads runs together with their files.
type reporter struct {
	home home.Home
	runs store.Reader
}

func (r reporter) report(ctx context.Context, id string) (*Report, error) {
	state, err := r.runs.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	report := &Report{State: state}
	return report, r.addFailures(ctx, report, state, "")
}

func (r reporter) addFailures(ctx context.Context, report *Report, state workflow.State, prefix string) error {
	masker := sync.OnceValue(func() *secret.Masker { return logMasker(state) })
	for _, step := range state.Steps {
		failed := step.Status == workflow.StepError || step.Status == workflow.StepFailed || step.Status == workflow.StepStartManual
		if step.Superseded {
			continue
		}
		before := len(report.Failures)
		if step.Child() != "" && (failed || step.Status == workflow.StepRunning) {
			child, err := r.runs.Load(ctx, step.Child())
			if err == nil {
				err = r.addFailures(ctx, report, child, prefix+step.Node+"/")
			}
			if err != nil {
				return err
			}
		}
		if failed && len(report.Failures) == before {
			files := r.home.Attempt(state.ID, step.Seq, step.Node)
			report.Failures = append(report.Failures, Failure{
				Name: prefix + step.Node, Type: step.Type, Code: step.ErrorCode, Message: step.ErrorMessage,
				Log: ifExists(files.Log()), Dir: ifExists(files.Dir()), EndOfLog: lastLines(masker().Text(files.EndOfLog())),
			})
		}
	}
	return nil
}

// logMasker knows every secret that a run's steps may have been handed: in properties, in captured output, or in the definition itself.
func logMasker(state workflow.State) *secret.Masker {
	found := props.Map{}
	add := func(name, text string) {
		if !strings.Contains(text, "${") {
			found[strconv.Itoa(len(found))+"."+name] = text
		}
	}
	for _, step := range state.Steps {
		for name, value := range step.Data() {
			add(name, value)
		}
	}
	var search func(*model.Element)
	search = func(element *model.Element) {
		previous := ""
		for _, child := range element.Children {
			add(child.Name, child.Text.Source())
			if strings.HasPrefix(previous, "-") || child.Name == "value" {
				add(previous, child.Text.Source())
			}
			previous = child.Text.Source()
			search(child)
		}
	}
	if definition, err := app.Reparse(state.Inputs); err == nil {
		for _, node := range definition.Nodes {
			if node.Action != nil {
				search(node.Action.Body)
			}
		}
	}
	return state.Inputs.Masker().With(found)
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
