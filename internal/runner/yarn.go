package runner

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/executor/yarn"
	"github.com/howdah-dev/howdah/internal/props"
)

// containerOutput is the file in a container's working folder that its captured output belongs in.
const containerOutput = ".howdah-output"

// executeOnYARN is Execute for an attempt that is placed there.
func (r *Runner) executeOnYARN(ctx context.Context, attempt *workflow.Attempt, progress engine.Progress) workflow.Outcome {
	if r.site.YARN == nil {
		return r.judge(attempt, local.Exit{Fate: executor.Unknown, Reason: "it was sent to YARN, but now " + errNoYARN.Error()})
	}
	var command *yarn.Command
	err := os.MkdirAll(filepath.Dir(r.files(attempt).Log()), 0o700)
	if attempt.Task != nil && err == nil {
		err = progress.Aside(ctx, func() error {
			return r.outwait(ctx, attempt, func() (err error) {
				command, err = r.prepareContainer(ctx, attempt)
				return err
			})
		})
	}
	if err != nil {
		return unstarted(ctx, err)
	}
	if r.LendSlots {
		progress.Away()
	}
	events := yarn.Events{Submitted: progress.Submitted, Waiting: func(reason string) { r.obstruct(attempt, reason) }}
	if attempt.Timed {
		events.Began = progress.Began
	}
	defer r.obstruct(attempt, "")
	exit := r.site.YARN.Run(ctx, r.onYARN(attempt), command, events)
	outcome := r.judge(attempt, local.Exit{
		Fate: exit.Fate, Code: exit.Code, Signal: exit.Signal, Stopped: exit.Stopped, Overflowed: exit.Overflowed, Reason: exit.Reason,
	})
	if exit.Err != nil && !exit.Stopped {
		outcome.Fault = action.Classify(exit.Err)
	}
	outcome.ExternalID, outcome.ChildIDs = exit.ApplicationID, strings.Join(exit.Children, ",")
	return outcome
}

func (r *Runner) onYARN(attempt *workflow.Attempt) yarn.Attempt {
	files := r.files(attempt)
	return yarn.Attempt{Key: keyOf(attempt) + "-" + r.originOf(attempt), User: attempt.Inputs.User(), Tag: r.tagOf(attempt), Log: files.Log(), Capture: files.Output()}
}

// prepareContainer does all that comes before an attempt's process, and returns that.
func (r *Runner) prepareContainer(ctx context.Context, attempt *workflow.Attempt) (*yarn.Command, error) {
	plan, err := r.Plan(ctx, attempt)
	if err != nil {
		return nil, err
	}
	p := plan.Process
	asked, err := process.Launcher(p.Conf)
	if err != nil {
		return nil, err
	}
	command := &yarn.Command{
		Name: fmt.Sprintf("oozie:launcher:T=%s:A=%s:ID=%s", attempt.Type, attempt.Node, attempt.RunID),
		Path: p.Path, Missing: p.Missing, Args: p.Args, Env: p.Env,
		Written:       map[string][]byte{action.ConfFile: []byte(props.FormatXML(p.Conf))},
		CaptureStdout: p.CaptureStdout, CaptureFile: containerOutput, CaptureLimit: action.MaxOutput,
		Queue: asked.Queue, NodeLabel: asked.NodeLabel, MemoryMB: asked.MemoryMB, Cores: asked.Cores, Priority: asked.Priority,
		ViewACL: asked.ViewACL, ModifyACL: asked.ModifyACL, NameNodes: r.nameNodesOf(attempt),
	}
	if command.Tokens, err = r.site.Hive.Tokens(ctx, attempt.Inputs.User(), attempt.Task.Credentials); err != nil {
		return nil, err
	}
	maps.Copy(command.Written, p.Written)
	for _, file := range plan.Files {
		command.Files = append(command.Files, yarn.File(file))
		if len(plan.Operations) == 0 {
			continue
		}
		// A missing file must fail the step before <prepare> has deleted anything.
		if _, err := file.Source.Stat(ctx); err != nil {
			return nil, fmt.Errorf("fetch %s: %w", file.Source, withoutPath(err))
		}
	}
	if err := r.clearEarlier(ctx, attempt); err != nil {
		return nil, err
	}
	return command, operate(ctx, plan, r.files(attempt).Checkpoint())
}
