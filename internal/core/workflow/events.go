package workflow

import (
	"time"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Event is something that happened to a run. An event that no longer applies is ignored.
type Event interface{ apply(r *Run) }

type (
	// Start starts a new run, or picks up a stored one where it was.
	Start struct{}
	// Hold stores a new run without starting it.
	Hold struct{ Queued bool }
	// Suspend lets running attempts finish, and starts nothing more.
	Suspend struct{ Reason string }
	// Link makes a run the sub-workflow of a step.
	Link struct {
		ParentID  string
		ParentSeq int
	}
	// Resume carries on a suspended run.
	Resume struct{}
	// Rerun starts an ended run again. By default it keeps what succeeded.
	Rerun struct {
		Inputs *Inputs
		// From names a node that is repeated with all that follows it, even if it succeeded.
		From string
		// Afresh repeats everything but the nodes in Skip.
		Afresh bool
		Skip   []string
	}
	// Kill ends a run and stops its attempts.
	Kill struct{ Reason string }

	// Answered replies to Ask.
	Answered struct {
		Seq      int
		Question Question
		Answer   Answer
	}
	// Admitted replies to Request.
	Admitted struct {
		Seq   int
		Place string
	}
	// Began says that an attempt is executing, with its files fetched. With no time it only gives the attempt's id.
	Began struct {
		Seq        int
		At         time.Time
		ExternalID string
	}
	// Ended says that an attempt is dead.
	Ended struct {
		Seq     int
		Outcome Outcome
	}
	// Woke replies to Wake.
	Woke struct{ Seq int }
)

// Outcome is how an attempt ended. The zero value is success.
type Outcome struct {
	Fault *model.Fault
	// Stopped is true if the attempt ended because it was asked to.
	Stopped bool
	// NeverStarted is true if an attempt from before a crash turns out not to have begun,
	// or to be safe to carry on. It is launched again under the same key.
	NeverStarted bool
	// Unconfirmed is true for a sub-workflow that has ended though one of its attempts may be alive.
	Unconfirmed bool
	Output      []byte
	ExternalID  string
	// ChildIDs lists the YARN applications that it started, with commas between them.
	ChildIDs string
}

// Effect is something that a run wants done.
type Effect interface{ effect() }

type (
	// Ask wants a question about the outside world answered.
	Ask struct {
		Seq      int
		Question Question
	}
	// Request wants leave to start a step.
	Request struct {
		Seq  int
		Type string
	}
	// Withdraw takes a Request back.
	Withdraw struct{ Seq int }
	// Launch wants an attempt executed or, if it has no Task, found again.
	Launch struct{ Attempt *Attempt }
	// Stop wants an attempt killed. Ended follows when it is dead.
	Stop struct{ Seq int }
	// Wake wants a Woke at a time, in place of any that the step asked for before. The zero time wants none.
	Wake struct {
		Seq int
		At  time.Time
	}
)

func (Ask) effect()      {}
func (Request) effect()  {}
func (Withdraw) effect() {}
func (Launch) effect()   {}
func (Stop) effect()     {}
func (Wake) effect()     {}

// Result is what an event changed, which must be stored before any of its effects starts.
type Result struct {
	RecordChanged, InputsChanged bool
	Steps                        []*Step
	Effects                      []Effect
	Alerts                       []Alert
}

// Attempt is the work of one step. It does not change once it is handed out.
type Attempt struct {
	RunID      string
	Seq        int
	Node, Type string
	Place      string
	Started    time.Time
	Inputs     *Inputs
	// Task is nil for an attempt that was launched before a crash.
	Task *model.Task
	// Timed is true if the run wants to hear Began.
	Timed bool
	// Again is true if the node has had an attempt before.
	Again bool
	// Child is the run of a sub-workflow that is under way, and PriorChild that of one to rerun.
	Child, PriorChild string
}

// Question is something that evaluation needs to know.
type Question struct {
	// Kind is the name of the function that asks, or JobXML.
	Kind string
	Path string
	// NameNode is the workflow's global one.
	NameNode string
}

// JobXML is the kind of Question that wants a configuration file read.
const JobXML = "job-xml"

// Answer is the reply to a Question.
type Answer struct {
	Value      any
	Properties props.Map
	Fault      *model.Fault
}
