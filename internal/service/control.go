package service

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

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
	for began, pause := time.Now(), time.Millisecond; time.Since(began) < killPatience && s.isLive(ctx, id); pause = min(2*pause, 50*time.Millisecond) {
		time.Sleep(pause)
	}
	return nil
}

func (s *Server) isLive(ctx context.Context, id string) bool {
	run, err := s.runs.Record(ctx, id)
	return err == nil && !run.Status.Over()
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
