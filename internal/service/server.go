package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/lock"
	"github.com/howdah-dev/howdah/internal/runner"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/sensor"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/store"
)

// sweepEvery is how often a local path is looked for though no event has come.
const sweepEvery = 20 * time.Second

// Errors that callers tell apart.
var (
	ErrNotFound = store.ErrNotFound
	// ErrUnavailable means that the store is failing. What was asked for may or may not have been stored.
	ErrUnavailable = engine.ErrStore
	// ErrUnreachable means that a file system or another of the cluster's services is down.
	ErrUnreachable = storage.ErrUnavailable
	ErrStopping    = engine.ErrStopped
)

// Refusal is a request that is wrong, with Oozie's code for why.
type Refusal = coordinator.Refusal

// Refusef returns a Refusal.
func Refusef(code, format string, args ...any) error {
	return coordinator.Refusef(code, format, args...)
}

// Caller is who asks for something.
type Caller struct {
	// User is who has proved who they are, and As is the user that they act for, which is mostly the same.
	User, As string
	Source   string
}

func (c Caller) audit(operation string) workflow.Audit {
	if c.As != c.User {
		return workflow.Audit{User: c.User + " as " + c.As, Operation: operation, Source: c.Source}
	}
	return workflow.Audit{User: c.User, Operation: operation, Source: c.Source}
}

// Server does the operations of a home's server.
type Server struct {
	Service
	Settings settings.Settings
	Started  time.Time
	log      *slog.Logger

	store     *store.Store
	runs      store.Reader
	executor  *local.Executor
	runner    *runner.Runner
	schedules runner.Schedules
	doors     *lock.Doors
	engine    *engine.Engine

	counter, commits atomic.Int64
	failing          atomic.Pointer[error]
	mode             atomic.Value
	purging          chan struct{}
}

// OpenServer opens the server's database. The caller must hold the home.
func OpenServer(ctx context.Context, h home.Home, config settings.Settings, log *slog.Logger) (s *Server, err error) {
	s = &Server{Service: Service{Home: h.ForServer()}, Settings: config, Started: time.Now(), log: log, purging: make(chan struct{}, 1)}
	s.mode.Store(ModeNormal)
	if s.site, err = runner.OpenSite(config.Site); err != nil {
		return nil, err
	}
	if s.executor, err = local.New(h.ServerDir(), stepEnvironment(config.Environment)); err != nil {
		return nil, err
	}
	if s.store, err = store.OpenSharedSQLite(ctx, h.ServerDatabase()); err != nil {
		return nil, err
	}
	err = s.findCounter(ctx)
	if err = errors.Join(err, storage.SyncDir(h.ServerDir())); err == nil {
		s.runs, err = store.ReadSQLite(h.ServerDatabase())
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	s.runner = runner.New(s.Home, s.site, s.executor)
	s.runner.OutwaitFullDisk, s.runner.LendSlots, s.runner.Pools = true, true, config.Pools
	s.doors = &lock.Doors{Home: s.Home, Remotes: s.site.Remotes, Owner: home.ServerOwner, Busy: local.IsSupervising}
	s.schedules = runner.Schedules{
		Runner: s.runner, Mounts: config.Mounts, Log: log,
		Sensor: sensor.New(sensor.Config{Poll: config.Inputs.Poll, CallsPerSecond: config.Inputs.CallsPerSecond, Sweep: sweepEvery}),
	}
	s.engine = engine.New(engine.Config{
		Store: s.store, Runner: s.runner, Doors: s.doors, Schedules: s.schedules,
		Parallel: config.Parallel, Pools: config.Pools, MaxRuns: config.MaxRuns,
		NewID: s.newID, Observe: s.observe, Persist: s.persist,
		Alert: func(alert workflow.Alert) { log.Error(alert.Kind, "id", alert.Subject, "cause", alert.Message) },
	})
	return s, nil
}

// findCounter carries on from the newest id. Ids hold the time of the server's start too, so they differ whatever it finds.
func (s *Server) findCounter(ctx context.Context) error {
	ids, err := s.store.NewestIDs(ctx)
	for _, id := range ids {
		counter, _, _ := strings.Cut(id, "-")
		last, _ := strconv.ParseInt(counter, 10, 64)
		s.counter.Store(max(s.counter.Load(), last+1))
	}
	return err
}

// Run drives the server's runs until ctx ends. Attempts run on, and the next server finds them again.
func (s *Server) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var chores sync.WaitGroup
	for _, chore := range []func(context.Context){s.retain, s.tidyLocks, s.watchProcess} {
		chores.Go(func() { chore(ctx) })
	}
	err := s.engine.Run(ctx)
	cancel()
	chores.Wait()
	s.schedules.Sensor.Close()
	s.doors.Close(false)
	s.executor.Close()
	s.runner.Close()
	s.site.Close()
	return errors.Join(err, s.runs.Close(), s.store.Close())
}

// stepEnvironment is an allow-list: a server's own environment is no business of its jobs.
func stepEnvironment(extra []string) []string {
	usual := strings.Fields("PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TMPDIR JAVA_HOME KRB5_CONFIG " +
		"HADOOP_HOME HADOOP_CONF_DIR HADOOP_MAPRED_HOME YARN_CONF_DIR HIVE_HOME HIVE_CONF_DIR SPARK_HOME SPARK_CONF_DIR")
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(usual, name) && !slices.Contains(extra, name) && (!strings.HasPrefix(name, "LC_") || secret.IsName(name))
	})
}

func (s *Server) newID() string { return home.ServerID(int(s.counter.Add(1)-1), s.Started) }

func (s *Server) observe(changes []workflow.Change) {
	s.commits.Add(1)
	s.recovered()
	for _, change := range changes {
		if run := change.Record; change.RecordChanged && run.Code != "" && run.Ending == "" {
			s.log.Warn("run "+strings.ToLower(string(run.Status)), "id", run.ID, "name", run.Name, "code", run.Code, "cause", run.Message)
		}
	}
}

func (s *Server) persist(_ int, err error) bool {
	if s.failing.Swap(&err) == nil {
		s.log.Error("the store is failing; running steps go on, and nothing new starts until it works", "cause", err)
	}
	return !errors.Is(err, store.ErrFenced)
}

// Load says how busy the server is. It fails until the server has picked up its runs, and while its store is failing.
func (s *Server) Load(ctx context.Context) (engine.Load, error) {
	if err := s.trouble(ctx); err != nil {
		return engine.Load{}, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return s.engine.Load(ctx)
}

// trouble returns why the store is failing, if it is. With no commit to go by since it last failed, it tries a write.
func (s *Server) trouble(ctx context.Context) error {
	if s.failing.Load() == nil {
		return nil
	}
	err := s.store.Probe(ctx)
	if err == nil {
		s.recovered()
	}
	return err
}

func (s *Server) recovered() {
	if s.failing.Swap(nil) != nil {
		s.log.Info("the store works again")
	}
}

// Filter picks jobs.
type Filter = store.Filter

// PeriodFilter picks periods.
type PeriodFilter = store.PeriodFilter

// Runs reads the server's runs.
func (s *Server) Runs() store.Reader { return s.runs }
