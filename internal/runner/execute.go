package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Execute implements engine.Runner.
func (r *Runner) Execute(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) workflow.Outcome {
	switch {
	case isOnYARN(attempt):
		return r.executeOnYARN(ctx, attempt, progress)
	case r.types[attempt.Type].ErrorCode == nil:
		return r.executeOperations(ctx, attempt, progress)
	case r.usesCluster(attempt):
		return r.executeBesideCluster(ctx, attempt, progress)
	}
	return r.executeProcess(ctx, attempt, progress)
}

func (r *Runner) executeOperations(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) workflow.Outcome {
	if attempt.Task == nil {
		return workflow.Outcome{NeverStarted: true} // its checkpoint says where to go on from
	}
	plan, err := r.prepare(ctx, attempt, progress)
	if err == nil {
		if attempt.Timed {
			progress.Began(time.Now())
		}
		if r.LendSlots && r.usesCluster(attempt) {
			progress.Away() // a NameNode that hangs must not take up the slots
		}
		work := func() error { return operate(ctx, plan, r.files(attempt).Checkpoint()) }
		if err = work(); errors.Is(err, storage.ErrUnavailable) {
			err = progress.Aside(ctx, func() error { return r.outwait(ctx, attempt, work) })
		}
	}
	if err != nil {
		return unstarted(ctx, err)
	}
	return workflow.Outcome{}
}

func (r *Runner) executeProcess(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) workflow.Outcome {
	var began func(time.Time)
	if attempt.Timed {
		began = progress.Began
	}
	if attempt.Task == nil {
		return r.judge(attempt, r.executor.Attach(ctx, keyOf(attempt), attempt.Place, began))
	}
	plan, err := r.prepare(ctx, attempt, progress)
	if err != nil {
		return unstarted(ctx, err)
	}
	exit := r.executor.Run(ctx, keyOf(attempt), r.command(attempt, plan.Process), began)
	if exit.Fate == executor.NeverStarted {
		return workflow.Outcome{Stopped: true}
	}
	return r.judge(attempt, exit)
}

// unstarted is the outcome of an attempt that met an error before it had a process.
func unstarted(ctx context.Context, err error) workflow.Outcome {
	if ctx.Err() != nil {
		return workflow.Outcome{Stopped: true}
	}
	return workflow.Outcome{Fault: action.Classify(err)}
}

// prepare makes an attempt's plan. If that has a process, it also does all that comes before it.
func (r *Runner) prepare(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) (plan *action.Plan, err error) {
	files := r.files(attempt)
	work := func() (err error) {
		if plan, err = r.Plan(ctx, attempt); err != nil || plan.Process == nil {
			return err
		}
		// The files come first, so that a missing one fails the step before <prepare> has deleted anything.
		for err = r.stage(ctx, plan, files.Dir()); r.OutwaitFullDisk && local.IsDiskFull(err) && ctx.Err() == nil; err = r.stage(ctx, plan, files.Dir()) {
			_ = home.RemoveTree(files.Dir()) // half a copy would only keep the disk full
			time.Sleep(time.Second)
		}
		if err == nil && r.usesCluster(attempt) {
			err = r.joinCluster(ctx, attempt)
		}
		if err != nil {
			return err
		}
		return operate(ctx, plan, files.Checkpoint())
	}
	err = progress.Aside(ctx, func() error { return r.outwait(ctx, attempt, work) })
	return plan, err
}

func mayBeAlive(outcome workflow.Outcome) bool {
	return outcome.Fault != nil && outcome.Fault.Code == workflow.CodeUnknown
}

func keyOf(attempt *workflow.Attempt) string { return attempt.RunID + "/" + strconv.Itoa(attempt.Seq) }

func (r *Runner) command(attempt *workflow.Attempt, process *action.Process) *local.Command {
	files := r.files(attempt)
	command := &local.Command{Path: process.Path, Args: process.Args, Dir: files.Dir(), Log: files.Log(), Env: []string{"PWD=" + files.Dir()}}
	if r.usesCluster(attempt) {
		command.Env = append(command.Env, r.clusterEnvironment(attempt)...)
	}
	command.Env = append(command.Env, process.Env...)
	if process.CaptureStdout {
		command.Capture, command.CaptureLimit = files.Output(), action.MaxOutput
	}
	return command
}

// judge turns the end of a process into the outcome of its step.
func (r *Runner) judge(attempt *workflow.Attempt, exit local.Exit) (outcome workflow.Outcome) {
	files := r.files(attempt)
	if exit.PID != 0 {
		outcome.ExternalID = strconv.Itoa(exit.PID)
	}
	fail := func(severity model.Severity, code, message string) {
		outcome.Fault = &model.Fault{Severity: severity, Code: code, Message: message}
	}
	switch {
	case exit.Stopped:
		outcome.Stopped = true
	case exit.Fate == executor.NeverStarted:
		outcome.NeverStarted = true
	case exit.Fate == executor.Unstartable:
		fail(model.SeverityError, action.CodeLaunch, "the command could not be started: "+exit.Reason)
	case exit.Fate == executor.Lost:
		fail(model.SeverityError, "LOST", "the attempt is lost: "+exit.Reason)
	case exit.Fate == executor.Unknown:
		fail(model.SeveritySuspend, workflow.CodeUnknown, "the attempt may still be running: "+exit.Reason+"; make sure that it is not before you resume")
	case exit.Signal != 0:
		fail(model.SeverityError, r.types[attempt.Type].ErrorCode(128+exit.Signal, ""),
			fmt.Sprintf("the command was ended by signal %d (%s)", exit.Signal, syscall.Signal(exit.Signal)))
	case exit.Code != 0:
		fail(model.SeverityError, r.types[attempt.Type].ErrorCode(exit.Code, files.EndOfLog()),
			strings.TrimSuffix(fmt.Sprintf("the command exited with status %d; %s", exit.Code, cmp.Or(exit.Reason, files.LastRemark())), "; "))
	case attempt.Task == nil || r.types[attempt.Type].Outputs || attempt.Task.Body.Child("capture-output") != nil:
		var err error
		if outcome.Output, err = readOutput(files.Output(), exit.Overflowed); err != nil {
			fail(model.SeverityError, action.CodeLaunch, err.Error())
		}
	}
	return outcome
}

func readOutput(name string, overflowed bool) ([]byte, error) {
	output, err := storage.LocalPath(name).ReadAll(context.Background(), action.MaxOutput)
	if _, tooLarge := errors.AsType[*storage.TooLargeError](err); tooLarge || overflowed {
		return nil, fmt.Errorf("the captured output is larger than the limit of %d MiB; send the rest to standard error or a file", action.MaxOutput>>20)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		_, err = props.Parse(string(output))
	}
	if err != nil {
		return nil, fmt.Errorf("the captured output cannot be read as Java properties: %w", err)
	}
	return output, nil
}

// Discard implements engine.Runner. The folder of a step that failed stays, to be looked into.
func (r *Runner) Discard(attempt *workflow.Attempt, outcome workflow.Outcome) {
	if outcome.NeverStarted || r.types[attempt.Type].ErrorCode == nil {
		return
	}
	if isOnYARN(attempt) {
		// An attempt that may be alive still writes to its folder.
		if r.site.YARN != nil && !mayBeAlive(outcome) {
			r.site.YARN.Forget(r.onYARN(attempt))
		}
		_ = os.Remove(r.files(attempt).Output())
		return
	}
	files := r.files(attempt)
	if r.executor.Forget(keyOf(attempt)); outcome.Fault != nil || outcome.Stopped {
		if !mayBeAlive(outcome) { // these may hold a password, or the site's keys
			_, _ = os.Remove(filepath.Join(files.Dir(), action.StepFile)), os.RemoveAll(filepath.Join(files.Dir(), process.ConfDir))
		}
		return
	}
	if outcome.Output != nil {
		_ = os.Remove(files.Output()) // else it goes when the run is purged
	}
	r.folders.discard(files.Dir())
}
