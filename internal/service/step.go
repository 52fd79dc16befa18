package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/executor/yarn"
	"github.com/howdah-dev/howdah/internal/runner"
)

// The hidden sub-commands under which this binary must call Step and Master.
const (
	StepCommand   = action.StepCommand
	MasterCommand = yarn.MasterCommand
)

// Master is the whole process of a YARN application's master. It returns the exit status.
func Master(args []string) int { return runner.Master(args) }

// Step is the whole process of an action that runs in this binary. It returns the exit status.
func Step(actionType string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	err := runner.Step(ctx, actionType)
	if status, ok := errors.AsType[action.StepExit](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "howdah:", err)
	return 1
}
