package engine_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/model"
)

// machine is a store and an executor that outlive engines, on a fake clock.
// An action <fs><mkdir path="FETCH RUN"/></fs> takes those two durations.
type machine struct {
	engine.Store // its coordinators are never asked for

	t  *testing.T
	mu sync.Mutex

	runs              map[string]workflow.State
	commits, patience int
	// failCommit says whether a commit fails, and whether it is stored all the same.
	failCommit func() (fails, stored bool)

	endsAt        map[string]time.Time
	starts        map[string]int
	running, most int
	children      int
}

func newMachine(t *testing.T) *machine {
	return &machine{
		t: t, patience: 3, runs: map[string]workflow.State{}, endsAt: map[string]time.Time{}, starts: map[string]int{},
		failCommit: func() (bool, bool) { return false, true },
	}
}

func (m *machine) Commit(_ context.Context, changes []workflow.Change, _ ...coordinator.Change) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.commits++
	fails, stored := m.failCommit()
	for _, change := range changes {
		if !stored {
			break
		}
		state := m.runs[change.Record.ID]
		if change.RecordChanged {
			state.Record = change.Record
		}
		if change.Inputs != nil {
			state.Inputs = change.Inputs
		}
		for _, step := range change.Steps {
			if step.Seq > len(state.Steps) {
				state.Steps = append(state.Steps, nil)
			}
			state.Steps[step.Seq-1] = new(*step)
		}
		m.runs[change.Record.ID] = state
	}
	if fails {
		return errors.New("the disk is full")
	}
	return nil
}

func (m *machine) Load(_ context.Context, id string) (workflow.State, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := m.runs[id]
	state.Steps = slices.Clone(state.Steps)
	for i, step := range state.Steps {
		state.Steps[i] = new(*step)
	}
	return state, nil
}

func (m *machine) Live(context.Context) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.runs)), func(id string) bool {
		return m.runs[id].Status.Over() || m.runs[id].Status == workflow.Prep
	}), nil
}

func (m *machine) Queued(_ context.Context, limit int) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(m.runs)), func(id string) bool { return !m.runs[id].Queued })
	return ids[:min(limit, len(ids))], nil
}

func (*machine) Definition(inputs *workflow.Inputs) (*model.Workflow, error) {
	return app.Reparse(inputs)
}
func (*machine) Place(*workflow.Inputs, *workflow.Step) string { return "here" }
func (*machine) Discard(*workflow.Attempt, workflow.Outcome)   {}

func (*machine) Answer(context.Context, *workflow.Inputs, workflow.Question) workflow.Answer {
	return workflow.Answer{}
}

func (m *machine) OpenChild(context.Context, *workflow.Attempt) (*model.Workflow, *workflow.Inputs, error) {
	definition, inputs := application(m.t, fan(step("0s 1s"), step("0s 2s")))
	return definition, inputs, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *machine) Execute(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) workflow.Outcome {
	key := fmt.Sprint(attempt.RunID, "/", attempt.Seq)
	if attempt.Task != nil {
		fetchText, runText, _ := strings.Cut(attempt.Task.Body.Child("mkdir").Attr("path").Text(), " ")
		fetch, _ := time.ParseDuration(fetchText)
		run, _ := time.ParseDuration(runText)
		if progress.Aside(ctx, func() error { return sleep(ctx, fetch) }) != nil {
			return workflow.Outcome{Stopped: true}
		}
		m.start(key, attempt, run)
		defer m.count(-1)
	}
	m.mu.Lock()
	end, started := m.endsAt[key]
	m.mu.Unlock()
	if !started {
		return workflow.Outcome{NeverStarted: true}
	}
	progress.Began(time.Now())
	return workflow.Outcome{Stopped: sleep(ctx, time.Until(end)) != nil}
}

func (m *machine) start(key string, attempt *workflow.Attempt, run time.Duration) {
	m.count(1)
	m.mu.Lock()
	defer m.mu.Unlock()
	if steps := m.runs[attempt.RunID].Steps; len(steps) < attempt.Seq || steps[attempt.Seq-1].Status != workflow.StepRunning {
		m.t.Errorf("%s started before it was stored", key)
	}
	m.endsAt[key] = time.Now().Add(run)
	m.starts[attempt.RunID+"/"+attempt.Node]++
}

func (m *machine) count(change int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running += change
	m.most = max(m.most, m.running)
}

// boot starts an engine, and returns a function that stops it as a crash would.
func (m *machine) boot(parallel int) (*engine.Engine, func() error) {
	e := engine.New(engine.Config{Store: m, Runner: m, Parallel: parallel, MaxRuns: 2, Persist: func(failures int, _ error) bool { return failures < m.patience }, NewID: func() string {
		m.children++
		return fmt.Sprint("child", m.children)
	}})
	ctx, cancel := context.WithCancel(m.t.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- e.Run(ctx) }()
	return e, func() error { cancel(); return <-stopped }
}

func step(durations string) string { return `<fs><mkdir path="` + durations + `"/></fs>` }

const child = `<sub-workflow><app-path>child</app-path></sub-workflow>`

func fan(bodies ...string) string {
	paths, actions := "", ""
	for i, body := range bodies {
		paths += fmt.Sprintf(`<path start="s%d"/>`, i)
		actions += fmt.Sprintf(`<action name="s%d">%s<ok to="j"/><error to="fail"/></action>`, i, body)
	}
	return `<start to="f"/><fork name="f">` + paths + `</fork>` + actions + `<join name="j" to="end"/>`
}

func application(t *testing.T, nodes string) (*model.Workflow, *workflow.Inputs) {
	inputs := &workflow.Inputs{Definition: []byte(`<workflow-app xmlns="uri:oozie:workflow:1.0" name="w">` + nodes +
		`<kill name="fail"><message>${wf:errorCode(wf:lastErrorNode())}</message></kill><end name="end"/></workflow-app>`)}
	definition, err := app.Reparse(inputs)
	if err != nil {
		t.Error(err)
	}
	return definition, inputs
}

func (m *machine) run(parallel int, nodes string) (workflow.State, time.Duration) {
	e, stop := m.boot(parallel)
	definition, inputs := application(m.t, nodes)
	began := time.Now()
	if err := errors.Join(e.Submit(m.t.Context(), "run", definition, inputs, true, workflow.Audit{}), e.Idle(m.t.Context()), stop()); err != nil {
		m.t.Fatal(err)
	}
	return m.runs["run"], time.Since(began)
}

func TestOneCommitForEachChainedStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := `<start to="s0"/><action name="s50">` + step("0s 1s") + `<ok to="end"/><error to="fail"/></action>`
		for i := range 50 {
			nodes += fmt.Sprintf(`<action name="s%d">%s<ok to="s%d"/><error to="fail"/></action>`, i, step("0s 1s"), i+1)
		}
		m := newMachine(t)
		if state, _ := m.run(1, nodes); state.Status != workflow.Succeeded || m.commits != 52 {
			t.Errorf("%s after %d commits", state.Status, m.commits)
		}
	})
}

func TestASlowFetchLendsItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		state, took := m.run(1, fan(step("30s 1s"), step("0s 10s"), step("0s 25s")))
		if waited := state.Steps[3].Started.Sub(state.Started); waited > time.Second || m.most != 1 || took > 37*time.Second {
			t.Errorf("the second step waited %s, %d ran at once, and all took %s", waited, m.most, took)
		}
	})
}

func TestATimeoutKillsASubWorkflow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		state, took := m.run(8, fan(child+"<timeout>1500ms</timeout>", step("0s 1h")))
		if state.Message != "TIMEOUT" || m.runs["child1"].Status != workflow.Killed || took != 1500*time.Millisecond {
			t.Errorf("%s %q after %s; the child is %s", state.Status, state.Message, took, m.runs["child1"].Status)
		}
	})
}

func TestTheEngineGivesUpOnAStoreThatKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMachine(t)
		m.failCommit = func() (bool, bool) { return m.commits > 1, m.commits == 1 }
		e, stop := m.boot(8)
		definition, inputs := application(t, fan(step("0s 1s"), step("0s 1s")))
		err := errors.Join(e.Submit(t.Context(), "run", definition, inputs, true, workflow.Audit{}), e.Idle(t.Context()))
		if failure := stop(); !errors.Is(err, engine.ErrStopped) || failure == nil || !strings.Contains(failure.Error(), "disk is full") {
			t.Errorf("got %v and %v", err, failure)
		}
	})
}

func TestNoStepIsLostOrDoubledByCrashesAndDoubtfulCommits(t *testing.T) {
	for seed := range uint64(200) {
		synctest.Test(t, func(t *testing.T) {
			m, luck, timing := newMachine(t), rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2))
			e, stop := m.boot(2)
			definition, inputs := application(t, fan(child, step("0s 1s"), child, step("0s 3s"), step("0s 1s")))
			if err := e.Submit(t.Context(), "run", definition, inputs, true, workflow.Audit{}); err != nil {
				t.Fatal(err)
			}
			m.mu.Lock()
			m.failCommit = func() (bool, bool) {
				fails := luck.IntN(4) == 0
				return fails, !fails || luck.IntN(2) == 0
			}
			m.mu.Unlock()
			for live, _ := m.Live(t.Context()); len(live) > 0; live, _ = m.Live(t.Context()) {
				time.Sleep(time.Duration(timing.IntN(2000))*time.Millisecond + time.Microsecond)
				synctest.Wait()
				_ = stop()
				_, stop = m.boot(2)
			}
			_ = stop()
			synctest.Wait()
			if starts := slices.Collect(maps.Values(m.starts)); m.runs["run"].Status != workflow.Succeeded || len(starts) != 7 || slices.Max(starts) != 1 {
				t.Errorf("seed %d: the run is %s, and its steps started %v", seed, m.runs["run"].Status, m.starts)
			}
		})
	}
}

func TestAFloodWaitsOnDiskAndAStoreThatRecoversLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, began := newMachine(t), time.Now()
		m.patience = 1000
		m.failCommit = func() (bool, bool) {
			full := time.Since(began) > 1500*time.Millisecond && time.Since(began) < time.Minute
			return full, !full
		}
		e, stop := m.boot(64)
		definition, inputs := application(t, fan(step("0s 1s"), step("0s 1s")))
		submit := func(id string) error { return e.Submit(t.Context(), id, definition, inputs, true, workflow.Audit{}) }
		for i := range 10 {
			if err := submit(fmt.Sprint("run", i)); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(30 * time.Second)
		if err := submit("refused"); !errors.Is(err, engine.ErrStore) {
			t.Errorf("with the disk full: %v", err)
		}
		time.Sleep(time.Minute)
		if err := stop(); err != nil || m.most != 4 || len(m.starts) != 20 || slices.Max(slices.Collect(maps.Values(m.starts))) != 1 {
			t.Errorf("%v; %d ran at once, and the starts were %v", err, m.most, m.starts)
		}
		if last, before := m.runs["run9"], m.runs["run7"]; last.Status != workflow.Succeeded || !last.Started.After(before.Started) {
			t.Errorf("the last run is %+v", last.Record)
		}
	})
}
