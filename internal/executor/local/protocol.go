// Package local runs commands on this machine, each at most once, under a small detached
// supervisor. The commands and their exit statuses outlive the process that asked for them.
package local

import (
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
)

// protocolVersion is the first thing that a supervisor says, and a client answers with its environment.
// A supervisor may outlive an upgrade, so a change that either side could misread needs a new version.
const protocolVersion = 1

// SupervisorCommand is the hidden sub-command under which this binary must call Supervise.
const SupervisorCommand = "supervise"

// The supervisor's files, in the folder that it is given.
const (
	lockFile    = "supervisor.lock"
	socketFile  = "supervisor.sock"
	journalFile = "supervisor.journal"
	crashFile   = "supervisor.log"
)

// Command is a process to start.
type Command struct {
	Path string
	Args []string // begins with the program's name
	// Env is laid over the executor's environment. Of two values for one name, the later counts.
	Env []string
	Dir string
	// Log gets standard output and error. It is created when there is something to write.
	Log string
	// Capture, if set, also gets standard output, unless that is longer than CaptureLimit.
	Capture      string
	CaptureLimit int
}

// Exit is the end of a command. All its processes are dead, unless its Fate is Unknown.
type Exit struct {
	Fate   executor.Fate `json:"fate,omitzero"`
	PID    int           `json:"pid,omitzero"`
	Code   int           `json:"code,omitzero"`
	Signal int           `json:"signal,omitzero"`
	// Stopped is true if it was killed on request.
	Stopped bool `json:"stopped,omitzero"`
	// Overflowed is true if its output was longer than its CaptureLimit.
	Overflowed bool `json:"overflowed,omitzero"`
	// Reason says why it has no status, or why its output could not be kept.
	Reason string `json:"reason,omitzero"`
}

// request asks for a command to be started unless its key has been claimed, and in any case for its Exit.
type request struct {
	Key       string
	Command   *Command
	Stop      bool
	WantBegan bool
	// Forget lists keys that will never be asked about again.
	Forget []string
}

type reply struct {
	Key   string
	Began time.Time
	Exit  *Exit
}
