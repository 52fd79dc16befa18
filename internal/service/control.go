package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
)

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

// killPatience is how long the reply to a kill waits for the run to end. Scripts rerun a job as soon as they have killed it.
const killPatience = 10 * time.Second

// Tell starts, suspends, resumes or kills a job. An action that does not apply to it does nothing, as in Oozie.
func (s *Server) Tell(ctx context.Context, caller Caller, id, action string) error {
	if IsScheduled(id) {
		return s.tellScheduled(ctx, caller, id, action)
	}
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
	patiently(ctx, killPatience, func() bool { return !s.isLive(ctx, id) })
	return nil
}

// patiently waits until something that is stored holds, but no longer than it is worth keeping a caller.
func patiently(ctx context.Context, longest time.Duration, holds func() bool) {
	for began, pause := time.Now(), time.Millisecond; time.Since(began) < longest && ctx.Err() == nil && !holds(); pause = min(2*pause, 50*time.Millisecond) {
		time.Sleep(pause)
	}
}

func (s *Server) isLive(ctx context.Context, id string) bool {
	run, err := s.runs.Record(ctx, id)
	return err == nil && !run.Status.Over()
}

// tellEach gives an action to some jobs at once, so that they share commits, and reads each again.
func tellEach[T any](ctx context.Context, s *Server, caller Caller, action string, jobs []T, id func(T) string, read func(context.Context, string) (T, error)) error {
	var together errgroup.Group
	together.SetLimit(256)
	for i, job := range jobs {
		together.Go(func() (err error) {
			if err = s.Tell(ctx, caller, id(job), action); err == nil {
				jobs[i], err = read(ctx, id(job))
			}
			return err
		})
	}
	return together.Wait()
}

func checkBulkAction(action string) error {
	if action != "suspend" && action != "resume" && action != "kill" {
		return Refusef("E0301", "many jobs at once can be told to suspend, resume or kill, but not to %q", action)
	}
	return nil
}

// TellAll suspends, resumes or kills those in a page of runs that it applies to, and returns them.
func (s *Server) TellAll(ctx context.Context, caller Caller, action string, filter Filter, offset, limit int) ([]workflow.Record, error) {
	page, _, err := s.runs.List(ctx, filter, offset, limit)
	if err = cmp.Or(checkBulkAction(action), err); err != nil {
		return nil, err
	}
	page = slices.DeleteFunc(page, func(run workflow.Record) bool {
		started := run.Status == workflow.Running || run.Queued || run.LockState == workflow.LockWaiting
		return run.Status.Over() || action == "suspend" && !started || action == "resume" && run.Status != workflow.Suspended
	})
	return page, tellEach(ctx, s, caller, action, page, func(run workflow.Record) string { return run.ID }, s.runs.Record)
}

// TellAllScheduled is TellAll for coordinators or bundles.
func (s *Server) TellAllScheduled(ctx context.Context, caller Caller, action string, bundles bool, filter Filter, offset, limit int) ([]coordinator.Record, error) {
	page, _, err := s.runs.ListJobs(ctx, bundles, filter, offset, limit)
	if err = cmp.Or(checkBulkAction(action), err); err != nil {
		return nil, err
	}
	page = slices.DeleteFunc(page, func(job coordinator.Record) bool {
		return job.Status.Over() || action != "kill" && job.Status.Is(coordinator.Suspended) != (action == "resume")
	})
	return page, tellEach(ctx, s, caller, action, page, func(job coordinator.Record) string { return job.ID }, s.runs.Job)
}

func (s *Server) tellScheduled(ctx context.Context, caller Caller, id, action string) error {
	by := " by " + caller.User
	if coordinator.IsBundleID(id) {
		by += ", with the bundle " + id
	}
	event, ok := map[string]coordinator.Event{
		"start":   coordinator.Woke{}, // a coordinator has started already
		"suspend": coordinator.Suspend{Reason: "suspended" + by},
		"resume":  coordinator.Resume{},
		"kill":    coordinator.Kill{Reason: "killed" + by},
	}[action]
	var err error
	switch {
	case !ok:
		err = Refusef("E0303", "%s has no action %q", id, action)
	case action == "start" && coordinator.IsBundleID(id):
		err = s.engine.StartBundle(ctx, id, caller.audit(action))
	default:
		err = s.engine.TellJob(ctx, id, event, caller.audit(action))
	}
	patiently(ctx, killPatience, func() bool {
		job, readErr := s.runs.Job(ctx, id)
		return err != nil || readErr != nil || (action != "kill" || !job.Ended.IsZero()) && (action != "start" || job.Status != coordinator.Prep || coordinator.IsID(id))
	})
	return err
}
