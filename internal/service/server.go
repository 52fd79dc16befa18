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
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/runner"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/store"
)

// Errors that callers tell apart.
var (
	ErrNotFound = store.ErrNotFound
	// ErrUnavailable means that the store is failing. What was asked for may or may not have been stored.
	ErrUnavailable = engine.ErrStore
	ErrStopping    = engine.ErrStopped
)

// Refusal is a request that is wrong, with Oozie's code for why.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return r.Code + ": " + r.Message }

// Refusef returns a Refusal.
func Refusef(code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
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

	store    *store.Store
	runs     store.Reader
	executor *local.Executor
	runner   *runner.Runner
	engine   *engine.Engine

	counter, commits atomic.Int64
	failing          atomic.Pointer[error]
	mode             atomic.Value
	purging          chan struct{}
}

// OpenServer opens the server's database. The caller must hold the home.
func OpenServer(ctx context.Context, h home.Home, config settings.Settings, log *slog.Logger) (s *Server, err error) {
	s = &Server{Service: Service{Home: h.ForServer()}, Settings: config, Started: time.Now(), log: log, purging: make(chan struct{}, 1)}
	s.mode.Store(ModeNormal)
	if s.executor, err = local.New(h.ServerDir(), stepEnvironment(config.Environment)); err != nil {
		return nil, err
	}
	if s.store, err = store.OpenSharedSQLite(ctx, h.ServerDatabase()); err != nil {
		return nil, err
	}
	newest, _, err := s.store.List(ctx, store.Filter{}, 0, 1)
	if len(newest) > 0 {
		counter, _, _ := strings.Cut(newest[0].ID, "-")
		last, _ := strconv.ParseInt(counter, 10, 64)
		s.counter.Store(last + 1)
	}
	if err = errors.Join(err, storage.SyncDir(h.ServerDir())); err == nil {
		s.runs, err = store.ReadSQLite(h.ServerDatabase())
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	s.runner = runner.New(s.Home, s.executor)
	s.runner.OutwaitFullDisk = true
	s.engine = engine.New(engine.Config{
		Store: s.store, Runner: s.runner, Parallel: config.Parallel, MaxRuns: config.MaxRuns,
		NewID: s.newID, Observe: s.observe, Persist: s.persist,
	})
	return s, nil
}

// Run drives the server's runs until ctx ends. Attempts run on, and the next server finds them again.
func (s *Server) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	retained := make(chan struct{})
	go func() {
		defer close(retained)
		s.retain(ctx)
	}()
	err := s.engine.Run(ctx)
	cancel()
	<-retained
	s.executor.Close()
	s.runner.Close()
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

// Oozie's system modes. In either of the last two, nothing can be changed through the API; in safe mode no step starts either.
const (
	ModeNormal       = "NORMAL"
	ModeNoWebService = "NOWEBSERVICE"
	ModeSafe         = "SAFEMODE"
)

// Mode returns the system mode, which is NORMAL after every start.
func (s *Server) Mode() string {
	mode, _ := s.mode.Load().(string)
	return mode
}

// SetMode sets the system mode.
func (s *Server) SetMode(ctx context.Context, caller Caller, mode string) error {
	if mode != ModeNormal && mode != ModeNoWebService && mode != ModeSafe {
		return Refusef("E0303", "the system mode %q is none of NORMAL, NOWEBSERVICE and SAFEMODE", mode)
	}
	s.mode.Store(mode)
	s.log.Info("system mode set", "mode", mode, "user", caller.User)
	return s.engine.Pause(ctx, mode == ModeSafe)
}

// killPatience is how long the reply to a kill waits for the run to end.
const killPatience = 10 * time.Second

// Tell starts, suspends, resumes or kills a run. An action that does not apply to it does nothing, as in Oozie.
func (s *Server) Tell(ctx context.Context, caller Caller, id, action string) error {
	event, ok := map[string]workflow.Event{
		"start":   workflow.Start{},
		"suspend": workflow.Suspend{Reason: "suspended by " + caller.User},
		"resume":  workflow.Resume{},
		"kill":    workflow.Kill{Reason: "killed by " + caller.User},
	}[action]
	if !ok {
		return Refusef("E0303", "a workflow has no action %q; it takes start, suspend, resume, kill and rerun", action)
	}
	if err := s.engine.Tell(ctx, id, event, caller.audit(action)); err != nil || action != "kill" {
		return err
	}
	// Scripts rerun a job as soon as they have killed it, so the reply waits for its processes to die.
	for began, pause := time.Now(), time.Millisecond; time.Since(began) < killPatience; pause = min(2*pause, 50*time.Millisecond) {
		if run, err := s.runs.Record(ctx, id); err != nil || run.Status.Over() {
			break
		}
		time.Sleep(pause)
	}
	return nil
}

// TellAll suspends, resumes or kills those in a page of runs that it applies to, and returns them.
func (s *Server) TellAll(ctx context.Context, caller Caller, action string, filter Filter, offset, limit int) ([]workflow.Record, error) {
	applies, ok := map[string][]workflow.Status{
		"suspend": {workflow.Running},
		"resume":  {workflow.Suspended},
		"kill":    {workflow.Prep, workflow.Running, workflow.Suspended},
	}[action]
	if !ok {
		return nil, Refusef("E0301", "many jobs at once can be told to suspend, resume or kill, but not to %q", action)
	}
	page, _, err := s.runs.List(ctx, filter, offset, limit)
	if err != nil {
		return nil, err
	}
	page = slices.DeleteFunc(page, func(run workflow.Record) bool {
		return !slices.Contains(applies, run.Status) && (!run.Queued || action != "suspend")
	})
	var together errgroup.Group // so that they share commits
	together.SetLimit(256)
	for i, run := range page {
		together.Go(func() (err error) {
			if err = s.Tell(ctx, caller, run.ID, action); err == nil {
				page[i], err = s.runs.Record(ctx, run.ID)
			}
			return err
		})
	}
	return page, together.Wait()
}

// Filter picks runs.
type Filter = store.Filter

// Runs reads the server's runs.
func (s *Server) Runs() store.Reader { return s.runs }
