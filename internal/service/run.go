package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/lock"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/runner"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/store"
)

// DefaultParallel suits steps that mostly wait for a cluster or a database, not for this machine's cores.
const DefaultParallel = 64

// maxFailedCommits is how many commits may fail in a row before `run` gives up.
const maxFailedCommits = 3

// purgePatience is how long the end of a run waits for old runs to be purged.
const purgePatience = 200 * time.Millisecond

// RunOptions are the settings of one run that are not part of its job.
type RunOptions struct {
	Parallel int
	Watcher  Watcher
}

// Watcher follows a run.
type Watcher interface {
	// Began says which run is followed. steps are those that it had before, if it is resumed.
	Began(id string, inputs *workflow.Inputs, steps []*workflow.Step)
	// Changed must not block, and must copy what it keeps.
	Changed(changes []workflow.Change)
	Notice(text string)
}

// Run runs a job until it ends or is suspended. Cancelling ctx kills it.
func (s Service) Run(ctx context.Context, job Job, options RunOptions) (*Report, error) {
	opened, err := s.open(ctx, job)
	if err == nil {
		err = s.admit(ctx, opened)
	}
	if err != nil {
		return nil, err
	}
	dir, err := s.Home.CreateRun(ctx)
	if err != nil {
		return nil, fmt.Errorf("make the run's folder: %w", err)
	}
	started := false
	report, err := s.within(ctx, dir, options, func(run *session) error {
		if err := dir.Sync(); err != nil {
			return err
		}
		err := run.drive(ctx, func(ctx context.Context, e *engine.Engine) error {
			started = true
			options.Watcher.Began(dir.ID, opened.Inputs, nil)
			return e.Submit(ctx, dir.ID, opened.Definition, opened.Inputs, true, workflow.Audit{})
		})
		if !started {
			return cmp.Or(err, context.Cause(ctx))
		}
		return err
	})
	if _, waited := errors.AsType[lockedOut](err); !started || waited {
		_ = home.RemoveTree(dir.Dir) // it holds nothing, and would be purged in time
	}
	return report, err
}

// lockedOut is a run that gave up waiting for its lock. Nothing ran, so there is nothing else to report.
type lockedOut string

func (l lockedOut) Error() string { return string(l) }

// admit refuses a job that could not be run to its end.
func (s Service) admit(ctx context.Context, opened app.App) error {
	r := runner.New(s.Home, s.site, nil)
	return append(r.CheckSharing(opened.Inputs), unsupported(ctx, r, opened, map[string]bool{})...).Err()
}

// Resume carries on a run that was interrupted or suspended, or reruns what did not succeed in one that has ended.
func (s Service) Resume(ctx context.Context, id string, job Job, options RunOptions) (*Report, error) {
	dir, err := s.Home.OpenRun(id)
	if err != nil {
		return nil, err
	}
	return s.within(ctx, dir, options, func(run *session) error {
		state, err := run.store.Load(ctx, dir.ID)
		if err != nil {
			return err
		}
		given, resolver, err := s.amend(ctx, state.Inputs, job)
		switch {
		case err != nil:
			return err
		case state.Status == workflow.Succeeded:
			options.Watcher.Notice("run " + dir.ID + " has already succeeded")
			return nil
		case state.Status.Over():
			return run.rerun(ctx, state, given, resolver)
		case !maps.Equal(given, state.Inputs.Given) || !maps.Equal(resolver.Mounts, state.Inputs.Mounts):
			return fmt.Errorf("run %s has not ended, so its properties and mounts cannot change; resume it without them", dir.ID)
		}
		options.Watcher.Began(dir.ID, state.Inputs, state.Steps)
		return run.drive(ctx, func(ctx context.Context, e *engine.Engine) error {
			return e.Tell(ctx, dir.ID, workflow.Resume{}, workflow.Audit{})
		})
	})
}

// amend lays the properties and mounts of a resume over those that the run had.
func (s Service) amend(ctx context.Context, inputs *workflow.Inputs, job Job) (props.Map, storage.Resolver, error) {
	job.Mounts = storage.Mounts(props.Merge(inputs.Mounts, props.Map(job.Mounts)))
	resolver := s.resolver(job, inputs.Conf)
	more, err := job.Properties(ctx)
	delete(more, app.PathProperty)
	if job.Path != "" && err == nil {
		var at storage.Path
		if at, err = typedPath(resolver, job.Path); err == nil && at.String() != inputs.File && at.Join(app.DefinitionFile).String() != inputs.File {
			err = fmt.Errorf("that is a run of %s, not of %s", inputs.File, job.Path)
		}
	}
	return props.Merge(inputs.Given, more), resolver, err
}

// session is one process's hold on a run's database and supervisor.
type session struct {
	Service
	RunOptions
	dir      *home.RunDir
	store    *store.Store
	executor *local.Executor
}

// within opens a run's folder, calls do, and reports how the run then stands.
func (s Service) within(ctx context.Context, dir *home.RunDir, options RunOptions, do func(*session) error) (report *Report, err error) {
	defer func() { err = errors.Join(err, dir.Release()) }()
	defer s.purgeMeanwhile(options.Watcher)()
	run := &session{Service: s, RunOptions: options, dir: dir}
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "HOWDAH_TOKEN=") })
	if run.executor, err = local.New(dir.Dir, environment); err != nil {
		return nil, err
	}
	run.executor.Warm()
	defer run.executor.Close()
	ctx = context.WithoutCancel(ctx) // a run that is killed is still reported
	if ifExists(dir.Database()) == "" {
		run.store, err = store.CreateSQLite(ctx, dir.Database(), s.Home.State())
	} else {
		run.store, err = store.OpenSQLite(ctx, dir.Database())
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, run.store.CloseQuickly(ctx)) }()
	if err := do(run); err != nil {
		return nil, err
	}
	if report, err = (reporter{s.Home, run.store.Reader}).report(ctx, dir.ID); err == nil && report.Code == workflow.CodeLockTimeout {
		return nil, lockedOut(report.Message)
	}
	return report, err
}

func (s Service) purgeMeanwhile(watcher Watcher) (wait func()) {
	done := make(chan error, 1)
	go func() { done <- s.Home.Purge(time.Now(), local.IsSupervising) }()
	return func() {
		select {
		case err := <-done:
			if err != nil {
				watcher.Notice("old runs could not be purged: " + err.Error())
			}
		case <-time.After(purgePatience):
		}
	}
}

// rerun reads the workflow afresh, so that a mend to it counts.
func (run *session) rerun(ctx context.Context, state workflow.State, given props.Map, resolver storage.Resolver) error {
	file, err := resolver.Restore(state.Inputs.File)
	if err != nil {
		return err
	}
	opened, problems := app.Open(ctx, resolver, file, given)
	if err = problems.Err(); err == nil {
		err = run.admit(ctx, opened)
	}
	if err != nil {
		return err
	}
	run.Watcher.Began(state.ID, opened.Inputs, state.Steps)
	return run.drive(ctx, func(ctx context.Context, e *engine.Engine) error {
		return e.Rerun(ctx, state.ID, opened.Definition, workflow.Rerun{Inputs: opened.Inputs}, nil, workflow.Audit{})
	})
}

// drive runs an engine from its first command until nothing is left to do.
func (run *session) drive(ctx context.Context, first func(context.Context, *engine.Engine) error) error {
	steady, stopEngine := context.WithCancel(context.WithoutCancel(ctx))
	defer stopEngine()
	lastID, err := run.store.LastID(steady)
	if err != nil {
		return err
	}
	r := runner.New(run.Home, run.site, run.executor)
	r.Waiting = run.Watcher.Notice
	doors := &lock.Doors{Home: run.Home, Remotes: run.site.Remotes, Owner: run.dir.ID, Busy: local.IsSupervising}
	e := engine.New(engine.Config{
		Store: run.store, Runner: r, Doors: doors, Parallel: run.Parallel, Observe: run.Watcher.Changed, Waiting: run.Watcher.Notice,
		Persist: func(failures int, _ error) bool { return failures < maxFailedCommits },
		NewID: func() string {
			lastID = home.NextID(max(lastID, run.dir.ID))
			return lastID
		},
	})
	stopped := make(chan error, 1)
	go func() { stopped <- e.Run(steady) }()

	if err = context.Cause(ctx); err == nil {
		err = first(steady, e)
	}
	if err == nil {
		err = e.Idle(ctx)
	}
	// A kill that could not be stored is tried again, until it is or the engine gives up.
	for killing := ctx.Err() != nil; killing; killing = errors.Is(err, engine.ErrStore) {
		if err = e.Tell(steady, run.dir.ID, workflow.Kill{Reason: context.Cause(ctx).Error()}, workflow.Audit{}); err == nil {
			err = e.Idle(steady)
		}
	}
	stopEngine()
	failure := <-stopped
	if doors.Close(failure == nil); failure != nil {
		err = fmt.Errorf("%w\nSteps that had started run on. Once the cause is mended: howdah run --resume %s", failure, run.dir.ID)
	}
	r.Close()
	run.site.Close()
	return err
}
