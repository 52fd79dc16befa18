// Package action says what an action type is: something that turns an evaluated task into a plan.
// A run carries the plan out and a dry run prints it, so the two cannot disagree.
package action

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// MaxOutput is the most that an action may capture.
const MaxOutput = 4 << 20

// Oozie's codes for the failures that all action types share.
const (
	CodeBadSetting = "JA010"
	CodeLaunch     = "JA018"
)

// Type is one kind of action.
type Type struct {
	// Plan may look at files, but changes nothing.
	Plan func(ctx context.Context, call *Call) (*Plan, error)
	// ErrorCode gives Oozie's code for a process that exited with a status other than 0.
	// It is nil for a type that starts no process.
	ErrorCode func(status int, endOfLog string) string
}

// Call is one attempt at a task.
type Call struct {
	*model.Task
	RunID, Node string
	// Job is the job's properties.
	Job   props.Map
	Paths Paths
	// Dir is the folder that a process will run in, and Output the file that its captured output belongs in.
	Dir, Output string
	// Environment is what a process inherits.
	Environment []string
	// Preview is true in a dry run, where text may still hold expressions.
	Preview bool
}

// Plan is what an attempt does, in this order.
type Plan struct {
	Files []File
	// Check, if not nil, is called before the first operation, and not again when a crash has cut them short.
	Check      func(context.Context) error
	Operations []Operation
	// Process is nil if the operations are the whole of the work.
	Process *Process
}

// File is something to put in the working folder.
type File struct {
	Source storage.Path
	Name   string
	// Unpack is true for an archive.
	Unpack bool
}

// Operation is one change to a file system.
type Operation interface {
	String() string
	// Do makes the change. again is true if a crash may have cut an earlier Do short.
	Do(ctx context.Context, again bool) error
	// Repeatable is false if it would do harm to run this operation, or those before it, a second time.
	Repeatable() bool
}

// Process is a command to run in the working folder.
type Process struct {
	Path string
	Args []string // begins with the program's name
	// Env holds the variables that the action sets, on top of the inherited ones.
	Env []string
	// Conf is written to ConfFile.
	Conf props.Map
	// CaptureStdout sends standard output to the call's Output too.
	CaptureStdout bool
}

// ConfFile is the name in the working folder of the action's configuration.
const ConfFile = "oozie-action.conf.xml"

// Classify gives an error from a file system the code and the severity that Oozie does.
func Classify(err error) *model.Fault {
	_, unmounted := errors.AsType[*storage.UnmountedError](err)
	_, tooLarge := errors.AsType[*storage.TooLargeError](err)
	switch {
	case unmounted:
		return model.AsFault(err, model.SeverityError, "E0904")
	case tooLarge:
		return model.AsFault(err, model.SeverityError, "E0736")
	case errors.Is(err, fs.ErrNotExist):
		return model.AsFault(err, model.SeverityError, "JA008")
	case errors.Is(err, fs.ErrPermission):
		return model.AsFault(err, model.SeveritySuspend, "JA002")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return model.AsFault(err, model.SeveritySuspend, "JA003")
	}
	// Only what may pass by itself is worth waiting for.
	for _, passing := range []error{syscall.EIO, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ENOTCONN, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN} {
		if errors.Is(err, passing) {
			return model.AsFault(err, model.SeverityTransient, "JA009")
		}
	}
	return model.AsFault(err, model.SeverityError, CodeLaunch)
}
