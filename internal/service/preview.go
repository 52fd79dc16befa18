package service

import (
	"context"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/subworkflow"
	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/runner"
	"github.com/howdah-dev/howdah/internal/secret"
)

// Planned is what one action would do, with secrets masked.
type Planned struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Files      []string `json:"files,omitempty"`
	Operations []string `json:"operations,omitempty"`
	Env        []string `json:"env,omitempty"`
	Command    []string `json:"command,omitempty"`
	// Workflow is the application that a sub-workflow action starts, and Actions are its actions.
	Workflow string    `json:"workflow,omitempty"`
	Actions  []Planned `json:"actions,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// DryRun returns what each action that a run could reach would do. It changes nothing.
func (s Service) DryRun(ctx context.Context, job Job) ([]Planned, error) {
	opened, err := s.open(ctx, job)
	if err != nil {
		return nil, err
	}
	return dryRun(ctx, runner.New(s.Home, s.site, nil), opened, nil), ctx.Err()
}

// actionsInOrder lists the reachable actions so that each comes after all that lead to it.
func actionsInOrder(definition *model.Workflow) []*model.Node {
	return slices.DeleteFunc(definition.InOrder(), func(node *model.Node) bool { return node.Action == nil })
}

// dryRun plans an application. outer holds the files of the workflows that it lies in, to stop one that calls itself.
func dryRun(ctx context.Context, r *runner.Runner, opened app.App, outer []string) []Planned {
	preview := workflow.NewPreview(opened.Definition, opened.Inputs, answerer(ctx, r, opened.Inputs))
	masker := opened.Inputs.Masker()
	all := []Planned{}
	for _, node := range actionsInOrder(opened.Definition) {
		planned := Planned{Name: node.Name, Type: node.Action.Type}
		attempt, err := previewAttempt(preview, opened, node)
		switch {
		case ctx.Err() != nil:
			return all
		case !r.Supports(planned.Type):
			err = r.Refuse(node)
		case err != nil:
		case planned.Type == model.SubWorkflowType:
			err = planned.describeChild(ctx, r, attempt, append(slices.Clone(outer), opened.Inputs.File))
		default:
			var plan *action.Plan
			if plan, err = r.Plan(ctx, attempt); err == nil {
				planned.describe(plan, masker.With(attempt.Task.Conf))
			}
		}
		if err != nil {
			planned.Error = masker.Text(err.Error())
		}
		all = append(all, planned)
	}
	return all
}

func previewAttempt(preview workflow.Preview, opened app.App, node *model.Node) (*workflow.Attempt, error) {
	task, err := preview.Task(node.Action)
	return &workflow.Attempt{Node: node.Name, Type: node.Action.Type, Inputs: opened.Inputs, Task: task}, err
}

func (p *Planned) describe(plan *action.Plan, masker *secret.Masker) {
	for _, file := range plan.Files {
		p.Files = append(p.Files, masker.Text(file.Source.OnDisk()+" as "+file.Name))
	}
	for _, operation := range plan.Operations {
		p.Operations = append(p.Operations, masker.Text(operation.String()))
	}
	if plan.Process == nil {
		return
	}
	for _, variable := range plan.Process.Env {
		if !strings.HasPrefix(variable, "PATH=.:") && !strings.HasPrefix(variable, "OOZIE_ACTION_CONF_XML=") { // every step has these
			p.Env = append(p.Env, action.Shown(masker.Argument("", variable)))
		}
	}
	previous := ""
	for _, argument := range plan.Process.Args {
		p.Command, previous = append(p.Command, action.Shown(masker.Argument(previous, argument))), argument
	}
}

func (p *Planned) describeChild(ctx context.Context, r *runner.Runner, attempt *workflow.Attempt, outer []string) error {
	if p.Workflow = attempt.Task.Body.Child("app-path").Text(); strings.Contains(p.Workflow, "${") {
		return nil
	}
	child, err := r.Child(ctx, attempt)
	if err != nil {
		return err
	}
	p.Workflow = child.App.OnDisk()
	opened, problems := r.Open(ctx, attempt.Inputs, child)
	if len(problems) == 0 && !slices.Contains(outer, opened.Inputs.File) {
		p.Actions = dryRun(ctx, r, opened, outer)
	}
	return problems.Err()
}

// unsupported names every action that cannot be run, in an application and in the sub-workflows
// that can be found before it starts. Any other trouble with those is left to their steps' error edges.
func unsupported(ctx context.Context, r *runner.Runner, opened app.App, seen map[string]bool) diag.List {
	problems := r.Unsupported(opened.Definition)
	if !slices.ContainsFunc(opened.Definition.Nodes, isSubWorkflow) {
		return problems
	}
	preview := workflow.NewPreview(opened.Definition, opened.Inputs, answerer(ctx, r, opened.Inputs))
	for _, node := range actionsInOrder(opened.Definition) {
		if !isSubWorkflow(node) {
			continue
		}
		attempt, err := previewAttempt(preview, opened, node)
		if err != nil {
			continue
		}
		child, err := r.Child(ctx, attempt)
		if err != nil || seen[child.App.String()] || !isPlainFile(ctx, child) {
			continue
		}
		seen[child.App.String()] = true
		if inner, found := r.Open(ctx, opened.Inputs, child); len(found) == 0 {
			problems = append(problems, unsupported(ctx, r, inner, seen)...)
		}
	}
	return problems
}

func isSubWorkflow(node *model.Node) bool {
	return node.Action != nil && node.Action.Type == model.SubWorkflowType
}

// isPlainFile is false for a definition that is a stream, which can be read only once.
func isPlainFile(ctx context.Context, child *subworkflow.Child) bool {
	info, err := child.App.Stat(ctx)
	if err == nil && info.IsDir() {
		info, err = child.App.Join(app.DefinitionFile).Stat(ctx)
	}
	return err == nil && info.Mode().IsRegular()
}
