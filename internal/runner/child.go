package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/subworkflow"
	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/lock"
	"github.com/howdah-dev/howdah/internal/model"
)

// Child returns the job that a sub-workflow action would start.
func (r *Runner) Child(ctx context.Context, attempt *workflow.Attempt) (*subworkflow.Child, error) {
	call, err := r.call(attempt)
	if err != nil {
		return nil, err
	}
	return subworkflow.Plan(ctx, call)
}

// Open reads a child's application.
func (r *Runner) Open(ctx context.Context, parent *workflow.Inputs, child *subworkflow.Child) (app.App, diag.List) {
	opened, problems := app.Open(ctx, r.resolver(parent), child.App, child.Properties)
	if problems.Err() == nil {
		opened.Inputs.Inherited, opened.Inputs.Secrets = child.Inherited, parent.Masker().Known()
	}
	return opened, problems.Errors()
}

// OpenChild implements engine.Runner.
func (r *Runner) OpenChild(ctx context.Context, attempt *workflow.Attempt) (*model.Workflow, *workflow.Inputs, error) {
	var opened app.App
	var problems diag.List
	err := r.outwait(ctx, attempt, func() error {
		child, err := r.Child(ctx, attempt)
		if problems = nil; err != nil {
			return err
		}
		opened, problems = r.Open(ctx, attempt.Inputs, child)
		return problems.Err()
	})
	if err != nil && len(problems) == 0 {
		return nil, nil, action.Classify(err)
	}
	if len(problems) == 0 {
		problems = append(r.Unsupported(opened.Definition), r.CheckSharing(opened.Inputs)...)
	}
	if len(problems) > 0 {
		return nil, nil, model.Faultf(model.SeverityError, problems[0].Code, "%v", problems)
	}
	return opened.Definition, opened.Inputs, nil
}

// Unsupported names the actions that a run could reach and that cannot be run.
func (r *Runner) Unsupported(definition *model.Workflow) diag.List {
	var problems diag.List
	var reachable map[*model.Node]bool
	for _, node := range definition.Nodes {
		if node.Action == nil || r.Supports(node.Action.Type) {
			continue
		}
		if reachable == nil {
			reachable = definition.Reachable()
		}
		if reachable[node] {
			problems = append(problems, r.Refuse(node)...)
		}
	}
	return problems
}

// CheckSharing says what is wrong with a job's lock, pools, priority and executor.
func (r *Runner) CheckSharing(inputs *workflow.Inputs) (problems diag.List) {
	report := func(err error) {
		if err != nil {
			problems.Errorf(diag.Pos{}, "E0307", "%v", err)
		}
	}
	wanted, lockErr := model.ReadLock(inputs.Conf)
	_, priorityErr := model.ReadPriority(inputs.Conf)
	report(lockErr)
	report(priorityErr)
	if wanted.Path != "" {
		if _, err := lock.Marker(r.resolver(inputs), inputs.File, wanted.Path); err != nil {
			report(fmt.Errorf("%s.path cannot be %s: %w", model.LockProperty, wanted.Path, err))
		}
	}
	for name := range inputs.Conf {
		report(r.checkExecutor(inputs, name))
		if pool := inputs.Conf.Get(name); r.Pools != nil && pool != "" && strings.HasPrefix(name+".", model.PoolProperty+".") && r.Pools[pool] == 0 {
			report(fmt.Errorf("%s: the server's howdah.yaml has no pool %q%s", name, pool, diag.DidYouMean(pool, maps.Keys(r.Pools))))
		}
	}
	return problems
}

// Refuse says that an action's type cannot be run.
func (r *Runner) Refuse(node *model.Node) diag.List {
	return diag.Errorf(node.Action.Body.Pos, "E0723", "action %q is of type %s, which this release cannot run; it runs %s and %s",
		node.Name, node.Action.Type, strings.Join(slices.Sorted(maps.Keys(r.types)), ", "), model.SubWorkflowType)
}
