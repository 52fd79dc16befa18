// Package runner does for the engine what runs want done: it answers their questions,
// and carries out the plans of their actions.
package runner

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/cache"
)

// Runner implements engine.Runner on this machine.
type Runner struct {
	// OutwaitFullDisk makes a step wait for room for its working folder, rather than suspend its run.
	OutwaitFullDisk bool
	// Pools holds the pools that a job may name. If it is nil, any name will do, and none is heeded.
	Pools map[string]int
	// LendSlots lets another step have the slot of one that runs on YARN.
	LendSlots bool
	// Waiting, if not nil, is told what holds a step up.
	Waiting func(text string)

	home              home.Home
	site              Site
	executor          *local.Executor
	types             map[string]action.Type
	cache             cache.Cache
	environment       []string
	folders           folders
	classPath, origin func() string
	obstacles         sync.Map // by key
}

// New returns a runner. Without an executor it can plan and answer, but not execute.
func New(h home.Home, site Site, executor *local.Executor) *Runner {
	environment := os.Environ()
	if executor != nil {
		environment = executor.Environment()
	}
	r := &Runner{home: h, site: site, executor: executor, types: actionTypes(site), cache: cache.Cache{Dir: h.Cache()}, environment: environment}
	r.classPath, r.origin = sync.OnceValue(r.askClassPath), sync.OnceValue(r.findOrigin)
	return r
}

// Close waits for the working folders of finished steps to be removed.
func (r *Runner) Close() { r.folders.close() }

// Definition implements engine.Runner.
func (*Runner) Definition(inputs *workflow.Inputs) (*model.Workflow, error) {
	return app.Reparse(inputs)
}

// Supports reports whether actions of a type can be run.
func (r *Runner) Supports(actionType string) bool {
	_, ok := r.types[actionType]
	return ok || actionType == model.SubWorkflowType
}

// Plan returns what an attempt would do, without doing it.
func (r *Runner) Plan(ctx context.Context, attempt *workflow.Attempt) (*action.Plan, error) {
	call, err := r.call(attempt)
	if err != nil {
		return nil, err
	}
	return r.types[attempt.Type].Plan(ctx, call)
}

// call describes an attempt to its action type. One that belongs to no run is a dry run's.
func (r *Runner) call(attempt *workflow.Attempt) (*action.Call, error) {
	task := attempt.Task
	remote := isOnYARN(attempt) || attempt.RunID == "" && r.goesToYARN(attempt.Inputs, attempt.Node, attempt.Type)
	paths, err := r.paths(attempt.Inputs, cmp.Or(task.NameNode, task.Global.NameNode), "")
	call := &action.Call{
		Task: task, RunID: attempt.RunID, Node: attempt.Node, Job: attempt.Inputs.Conf, Paths: paths, Environment: r.environment,
		Programs: r.site.Settings.Programs,
	}
	if call.Preview = attempt.RunID == ""; call.Preview {
		call.RunID, call.Dir, call.Output = "ID", ".", "OUTPUT"
	} else {
		files := r.files(attempt)
		call.Dir, call.Output = files.Dir(), files.Output()
	}
	if remote {
		call.Remote, call.Environment = true, nil
		call.Dir, call.Output = action.Deferred("PWD"), action.Deferred("PWD")+"/"+containerOutput
	} else if r.usesCluster(attempt) && r.types[attempt.Type].ErrorCode != nil {
		call.Environment = slices.Concat(r.environment, r.clusterEnvironment(attempt))
	}
	if r.usesCluster(attempt) && r.site.YARN != nil && !call.Preview {
		call.Tag = r.tagOf(attempt)
	}
	return call, err
}

func (r *Runner) files(attempt *workflow.Attempt) home.Attempt {
	return r.home.Attempt(attempt.RunID, attempt.Seq, attempt.Node)
}

func (r *Runner) resolver(inputs *workflow.Inputs) storage.Resolver {
	return storage.Resolver{Mounts: storage.Mounts(inputs.Mounts), Home: r.home.Dir, Remotes: r.site.Remotes, User: inputs.User()}
}

// paths puts a path with no scheme on nameNode, else beside the application, else on otherwise, else on the job's default.
func (r *Runner) paths(inputs *workflow.Inputs, nameNode, otherwise string) (action.Paths, error) {
	resolver := r.resolver(inputs)
	file, err := resolver.Restore(inputs.File)
	resolver.Default = cmp.Or(nameNode, file.Root(), otherwise, r.defaultFileSystem(inputs))
	return action.Paths{Resolver: resolver, App: file.Dir()}, err
}
