// Package engine drives runs and schedules: one loop feeds events to the core, commits what they changed,
// and only then starts their effects.
package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/core/admission"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// Store keeps runs and the jobs that start them.
type Store interface {
	// Commit stores all the changes or none, durably. After an error either may have happened.
	Commit(ctx context.Context, runs []workflow.Change, jobs ...coordinator.Change) error
	Load(ctx context.Context, id string) (workflow.State, error)
	// Live returns the ids of the runs that have started and not ended, and of those that have a place in a lock's queue.
	Live(ctx context.Context) ([]string, error)
	// Queued returns the ids of the runs that have waited longest for their turn.
	Queued(ctx context.Context, limit int) ([]string, error)
	// LiveJobs returns the coordinators and bundles that have not ended.
	LiveJobs(ctx context.Context) ([]coordinator.State, error)
	LoadJob(ctx context.Context, id string) (coordinator.State, error)
}

// Runner does what runs want done. Place and Definition must be quick; the rest is called off the loop.
type Runner interface {
	// Definition parses a stored run's definition.
	Definition(inputs *workflow.Inputs) (*model.Workflow, error)
	// Place says where an attempt of this type would run.
	Place(inputs *workflow.Inputs, step *workflow.Step) string
	Answer(ctx context.Context, inputs *workflow.Inputs, question workflow.Question) workflow.Answer
	// Execute runs an attempt, or finds it again, and returns once it is dead. Cancelling ctx kills it.
	Execute(ctx context.Context, attempt *workflow.Attempt, progress Progress) workflow.Outcome
	// Discard says that an attempt's outcome is stored, so what it kept for a recovery can go.
	Discard(attempt *workflow.Attempt, outcome workflow.Outcome)
	// OpenChild reads the application that a sub-workflow action names.
	OpenChild(ctx context.Context, attempt *workflow.Attempt) (*model.Workflow, *workflow.Inputs, error)
}

// Progress is how an attempt tells the engine what it is doing.
type Progress interface {
	// Began says that the attempt is executing, which starts its timeout.
	Began(at time.Time)
	// Aside runs work that leads up to execution. If it is slow, another step may use the slot meanwhile.
	Aside(ctx context.Context, work func() error) error
	// Submitted gives the id by which a cluster knows the attempt.
	Submitted(externalID string)
	// Away says that the attempt takes nothing of this machine, so that it needs a slot only in its pool.
	Away()
}

// Config is what an engine is made of.
type Config struct {
	Store  Store
	Runner Runner
	Doors  Doors
	// Schedules is nil for an engine that runs only workflows.
	Schedules Schedules
	// Parallel is how many attempts may execute at once, and Pools how many of those that name each pool.
	Parallel int
	Pools    map[string]int
	// MaxRuns is how many runs may be under way at once. The rest wait on disk. With 0 there is no limit.
	MaxRuns int
	// Persist decides whether to try again when the store has failed so many times in a row.
	Persist func(failures int, err error) bool
	// NewID names a run that the engine starts by itself. The id ends in -W.
	NewID func() string
	// Observe hears of each commit. It is called on the loop, so it must not block, and must copy what it keeps.
	Observe func([]workflow.Change)
	// Alert hears of each alert once it is stored, and Waiting of what keeps a run from its lock. They must not block either.
	Alert   func(workflow.Alert)
	Waiting func(reason string)
	// Clock is the wall clock, if that is not time.Now.
	Clock func() time.Time
}

// retryPause is how long the engine leaves a failing store alone.
const retryPause = 250 * time.Millisecond

// maxBatch keeps a flood of events from putting off the commit that the first of them waits for.
const maxBatch = 1024

// gatherTime is the longest that a commit is put off for more steps to share it.
const gatherTime = 2 * time.Millisecond

// ErrStopped is returned to a caller whose request came after the loop had ended.
var ErrStopped = errors.New("the engine has stopped")

// ErrStore is returned while the store is failing. The command may or may not have been stored.
var ErrStore = errors.New("the run's state cannot be stored")

// Engine runs the runs of one database. All its fields belong to the loop.
type Engine struct {
	Config
	inbox   chan func()
	stopped chan struct{}

	runs     map[string]*liveRun
	attempts map[stepKey]*attempt
	families map[string]int // how many runs are in memory under each top-level one
	slots    *admission.Slots[stepKey]
	locks    map[string]*lock
	claims   map[string]*claim // by run
	jobs     map[string]*liveJob
	bundles  map[string]*liveBundle
	// cleanups holds the end of each job's latest clean-up, which the next one waits for.
	cleanups map[string]chan struct{}
	// ctx is for reading the store, and broken is how that failed where no caller could be told. It forces a reload.
	ctx    context.Context
	broken error
	batch  batch
	idlers []chan error
	// busy counts the runs that MaxRuns limits, and backlog is true if the store may hold queued ones.
	busy    int
	backlog bool
	paused  bool
	// trouble is the store's last error, until memory has been reloaded from it.
	trouble  error
	failures int
}

type stepKey struct {
	run string
	seq int
}

// New returns an engine, which does nothing until Run is called.
func New(config Config) *Engine {
	return &Engine{
		Config:   config,
		inbox:    make(chan func(), maxBatch),
		stopped:  make(chan struct{}),
		runs:     map[string]*liveRun{},
		families: map[string]int{},
		attempts: map[stepKey]*attempt{},
		locks:    map[string]*lock{},
		claims:   map[string]*claim{},
		jobs:     map[string]*liveJob{},
		bundles:  map[string]*liveBundle{},
		cleanups: map[string]chan struct{}{},
	}
}

// Run picks up the store's live runs and drives all runs until ctx ends or the store fails for good.
// It leaves attempts running: the next engine finds them again.
func (e *Engine) Run(ctx context.Context) error {
	defer close(e.stopped)
	defer e.closeDoors()
	defer e.dropAll()
	e.ctx = context.WithoutCancel(ctx) // a commit is never cut short
	for err := e.reload(); ; err = e.reload() {
		for e.trouble = nil; err == nil && ctx.Err() == nil; {
			err = e.turn(ctx)
		}
		if err == nil || ctx.Err() != nil {
			return nil
		}
		e.trouble = fmt.Errorf("%w: %w", ErrStore, err)
		if e.failures++; !e.Persist(e.failures, err) {
			return e.trouble
		}
		e.forget()
		e.sitOut(ctx)
	}
}

// turn commits what has gathered, and then waits for more.
func (e *Engine) turn(ctx context.Context) error {
	if err := e.commit(); err != nil {
		return err
	}
	started, err := e.startQueued()
	if err != nil {
		return err
	}
	if !started {
		e.tellIdlers()
		select {
		case <-ctx.Done():
			return nil
		case handle := <-e.inbox:
			handle()
		}
	}
	for range len(e.inbox) {
		(<-e.inbox)()
	}
	e.gather()
	return nil
}

// gather waits a moment for more events while steps are queueing and most slots are still busy.
// The machine has work enough then, and a commit that several steps share leaves it more time for that.
// A caller that waits for its reply is never kept.
func (e *Engine) gather() {
	worthIt := func() bool { return e.slots.Saturated() && len(e.batch.replies) == 0 }
	if !worthIt() {
		return
	}
	for enough := time.After(gatherTime); worthIt(); {
		select {
		case handle := <-e.inbox:
			handle()
		case <-enough:
			return
		}
	}
}

// sitOut refuses commands for a while. Attempts that end meanwhile are found again by the reload.
func (e *Engine) sitOut(ctx context.Context) {
	for over := time.After(retryPause); ; {
		select {
		case handle := <-e.inbox:
			handle()
		case <-over:
			return
		case <-ctx.Done():
			return
		}
	}
}

// forget drops all that has not been stored.
func (e *Engine) forget() {
	e.dropAll()
	for _, reply := range e.batch.replies {
		reply <- e.trouble
	}
	e.batch, e.backlog, e.broken = batch{}, e.MaxRuns > 0, nil
	e.slots = admission.NewSlots[stepKey](e.Parallel, e.Pools)
}

// reload throws away what is in memory and goes by the store. Attempts in flight carry on.
func (e *Engine) reload() error {
	e.forget()
	ids, err := e.Store.Live(e.ctx)
	if err != nil {
		return fmt.Errorf("list the live runs: %w", err)
	}
	for _, id := range ids {
		if _, err := e.find(id, nil); err != nil {
			return fmt.Errorf("load run %s: %w", id, err)
		}
	}
	// All are started before any hears from another, since a parent's kill reaches its children.
	e.batch.delivering = true
	for _, id := range ids {
		e.send(id, workflow.Start{})
	}
	if err := e.reloadJobs(); err != nil {
		return fmt.Errorf("load the coordinators: %w", err)
	}
	e.deliver()
	e.orderClaims()
	return nil
}

// post hands work to the loop.
func (e *Engine) post(work func()) {
	select {
	case e.inbox <- work:
	case <-e.stopped:
	}
}
