// Package action says what an action type is: something that turns an evaluated task into a plan.
// A run carries the plan out and a dry run prints it, so the two cannot disagree.
package action

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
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
	// Step is the process of a type that does its own work in this binary. It gets what the plan gave to process.Self,
	// and runs in the working folder. Its context ends on SIGTERM, a few seconds before it is killed.
	// An error that is a StepExit gives the process's exit status.
	Step func(ctx context.Context, request []byte) error
	// Check, if not nil, tries the system that the type's settings name, with a call that has no task.
	// It says what it found, or returns "" if none is named.
	Check func(ctx context.Context, call *Call) (string, error)
	// Outputs is true if the type has action data without a <capture-output/>.
	Outputs bool
	// Local is true if its process never runs on the cluster.
	Local bool
}

// StepCommand is the hidden sub-command that calls a type's Step, and StepFile the file in the working folder with its request.
const (
	StepCommand = "step"
	StepFile    = ".howdah-step.json"
)

// StepExit is an exit status.
type StepExit int

func (e StepExit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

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
	// Remote is true if the process will run in a YARN container. Nothing of that machine is known yet,
	// so Dir, Output and inherited variables hold the marks that Deferred makes, and Environment is empty.
	Remote bool
	// Tag is the YARN tag for every application that the process submits. It is empty if there is no cluster.
	Tag string
	// Programs gives the client programs that the settings locate.
	Programs map[string]string
	// Preview is true in a dry run, where text may still hold expressions.
	Preview bool
}

// Deferred stands for the value that a variable has in a container. PWD is the working folder, and HOWDAH this binary.
func Deferred(variable string) string { return "\x00" + variable + "\x00" }

// Expand replaces each Deferred in text with the value of its variable.
func Expand(text string, value func(variable string) string) string {
	parts := strings.Split(text, "\x00")
	if len(parts)%2 == 0 {
		return text // a user's own NUL, which no program takes
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = value(parts[i])
	}
	return strings.Join(parts, "")
}

// Shown spells out each Deferred in text, for a person.
func Shown(text string) string {
	return Expand(text, func(variable string) string { return "$" + variable })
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
	// Path is looked up in a container's PATH if it has no slash. Missing says what to do if it is not found there.
	Path, Missing string
	Args          []string // begins with the program's name
	// Env holds the variables that the action sets, on top of the inherited ones.
	Env []string
	// Conf is written to ConfFile.
	Conf props.Map
	// Written holds more small files for the working folder, by name.
	Written map[string][]byte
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
	for _, passing := range []error{storage.ErrUnavailable, syscall.EIO, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ENOTCONN, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN} {
		if errors.Is(err, passing) {
			return model.AsFault(err, model.SeverityTransient, "JA009")
		}
	}
	return model.AsFault(err, model.SeverityError, CodeLaunch)
}
