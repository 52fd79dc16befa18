package engine_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// world is the real store, with data that arrives and processes that run on a fake clock. It outlives its engines.
// Each period's workflow is one step, and each input is named for the time of its period.
type world struct {
	engine.Runner
	engine.Schedules
	*store.Store
	t *testing.T

	mu sync.Mutex
	// luck fails commits. It is nil while they all work.
	luck *rand.Rand
	// skew is how far the wall clock has been set forward.
	skew time.Duration
	// late and takes say how long after its nominal time a period's input arrives, and how long its step runs.
	late, takes func(nominal time.Time) time.Duration
	// unreachable makes every attempt end unconfirmed.
	unreachable bool
	processes   map[string]*process
	started     []*process
	ids         int

	engine *engine.Engine
	stop   func() error
}

// process has its times on the clock that never jumps.
type process struct {
	job                 string
	backfill            bool
	nominal, began, end time.Time
}

func newWorld(t *testing.T) *world {
	db, err := sql.Open("sqlite3", "file::memory:?_pragma=foreign_keys(on)")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	never := func(time.Time) time.Duration { return 0 }
	w := &world{t: t, processes: map[string]*process{}, late: never, takes: never}
	if w.Store, err = store.Open(t.Context(), db, store.SQLite); err != nil {
		t.Fatal(err)
	}
	w.boot()
	t.Cleanup(func() {
		_, _ = w.stop(), w.Close()
		time.Sleep(100 * 24 * time.Hour) // for the processes that are left
	})
	return w
}

func (w *world) boot() {
	w.engine = engine.New(engine.Config{
		Store: w, Runner: w, Schedules: w, Doors: w, Parallel: 8, MaxRuns: 5, Clock: w.now, Persist: func(int, error) bool { return true },
		NewID: func() string { w.ids++; return fmt.Sprintf("%07d-W", w.ids) },
	})
	ctx, cancel := context.WithCancel(context.Background())
	stopped, e := make(chan error, 1), w.engine
	go func() { stopped <- e.Run(ctx) }()
	w.stop = func() error { cancel(); return <-stopped }
}

func (w *world) crash(downtime time.Duration) {
	_ = w.stop()
	time.Sleep(downtime)
	w.boot()
}

func (w *world) now() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Now().Add(w.skew)
}

func (w *world) jump(by time.Duration) {
	w.mu.Lock()
	w.skew += by
	w.mu.Unlock()
	w.engine.ClockJumped()
}

// submit takes the attributes of a coordinator, its controls, and properties for its runs.
func (w *world) submit(id, attrs, controls string, conf props.Map) *model.Schedule {
	version := &coordinator.Version{Conf: props.Merge(conf, props.Map{"job": id}), Definition: []byte(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" ` + attrs + `>
		<controls>` + controls + `</controls>
		<datasets><dataset name="d" frequency="1" initial-instance="1970-01-01T00:00Z"><uri-template>${YEAR}-${MONTH}-${DAY}T${HOUR}:${MINUTE}Z</uri-template><done-flag/></dataset></datasets>
		<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>
		<action><workflow><app-path>w</app-path></workflow></action></coordinator-app>`)}
	if err := errors.Join(app.ReparseCoordinator(version), w.engine.SubmitJob(w.t.Context(), id, version, workflow.Audit{})); err != nil {
		w.t.Fatal(err)
	}
	return version.Schedule
}

func (w *world) periods(id string, statuses ...string) []*coordinator.Period {
	periods, err := w.Periods(w.t.Context(), store.PeriodFilter{Jobs: []string{id}, Statuses: statuses}, 0, 1<<30)
	if err != nil {
		w.t.Fatal(err)
	}
	return periods
}

func (w *world) Commit(ctx context.Context, runs []workflow.Change, jobs ...coordinator.Change) error {
	w.mu.Lock()
	fails := w.luck != nil && w.luck.IntN(40) == 0
	stored := !fails || w.luck.IntN(2) == 0
	w.mu.Unlock()
	if stored {
		if err := w.Store.Commit(ctx, runs, jobs...); err != nil {
			w.t.Error(err)
		}
	}
	if fails {
		return errors.New("the disk is full")
	}
	return nil
}

func (*world) Enter(_ context.Context, claim engine.Claim, _ func(string)) (bool, error) {
	return claim.State != workflow.LockWaiting, nil
}

func (*world) Leave(string)                                  {}
func (*world) Place(*workflow.Inputs, *workflow.Step) string { return "here" }
func (*world) Discard(*workflow.Attempt, workflow.Outcome)   {}
func (*world) Produce(coordinator.Occasion) func()           { return func() {} }
func (*world) Parse(version *coordinator.Version) error      { return app.ReparseCoordinator(version) }

func (*world) Definition(inputs *workflow.Inputs) (*model.Workflow, error) {
	return app.Reparse(inputs)
}

func (w *world) OpenRun(_ context.Context, _ *coordinator.Version, given props.Map) (*model.Workflow, *workflow.Inputs, *model.Fault) {
	definition, inputs := application(w.t, `<start to="a"/><action name="a"><fs/><ok to="end"/><error to="fail"/></action>`)
	inputs.Conf = given
	return definition, inputs, nil
}

func (w *world) Watch(_ *coordinator.Version, check func(coordinator.Look)) (again, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	kicks := make(chan struct{}, 1)
	go func() {
		for ctx.Err() == nil {
			var arrival <-chan time.Time
			check(func(query coordinator.Query) (bool, error) {
				nominal, err := time.Parse("2006-01-02T15:04Z", query.URI)
				wait := nominal.Add(w.late(nominal)).Sub(w.now())
				if wait > 0 {
					arrival = time.After(wait)
				}
				return wait <= 0, err
			})
			select {
			case <-arrival:
			case <-kicks:
			case <-ctx.Done():
			}
		}
	}()
	return func() {
		select {
		case kicks <- struct{}{}:
		default:
		}
	}, stop
}

func (w *world) Execute(ctx context.Context, attempt *workflow.Attempt, _ engine.Progress) workflow.Outcome {
	key, conf := fmt.Sprint(attempt.RunID, "/", attempt.Seq), attempt.Inputs.Conf
	w.mu.Lock()
	p := w.processes[key]
	if p == nil && attempt.Task != nil {
		milliseconds, _ := strconv.ParseInt(conf["oozie.coord.action.nominal_time"], 10, 64)
		p = &process{job: conf["job"], backfill: conf[model.BackfillProperty] != "", nominal: time.UnixMilli(milliseconds), began: time.Now()}
		p.end, w.processes[key], w.started = p.began.Add(w.takes(p.nominal)), p, append(w.started, p)
	}
	w.mu.Unlock()
	if p == nil {
		return workflow.Outcome{NeverStarted: true}
	}
	killed := sleep(ctx, time.Until(p.end)) != nil
	if killed && w.unreachable {
		return workflow.Outcome{Fault: model.Faultf(model.SeveritySuspend, workflow.CodeUnknown, "it may still be running")}
	}
	return workflow.Outcome{Stopped: killed}
}

// ran returns the processes that have started and that a test is interested in, in order.
func (w *world) ran(keep func(*process) bool) (kept []*process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.started {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	return kept
}

func of(job string) func(*process) bool { return func(p *process) bool { return p.job == job } }

func mostAtOnce(processes []*process) (most int) {
	var ends []time.Time
	for _, p := range processes {
		live := []time.Time{p.end}
		for _, end := range ends {
			if end.After(p.began) {
				live = append(live, end)
			}
		}
		ends, most = live, max(most, len(live))
	}
	return most
}
