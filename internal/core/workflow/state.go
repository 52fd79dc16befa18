package workflow

import (
	"errors"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// ErrNotStored is what a store returns for an id that it does not have.
var ErrNotStored = errors.New("no such job")

// State is all that is stored of a run.
type State struct {
	Record
	Inputs *Inputs
	// Steps holds every try of every node, in the order of Seq.
	Steps []*Step
}

// Status is the state of a run, by Oozie's name for it.
type Status string

// The states of a run.
const (
	Prep      Status = "PREP"
	Running   Status = "RUNNING"
	Suspended Status = "SUSPENDED"
	Succeeded Status = "SUCCEEDED"
	Killed    Status = "KILLED"
	Failed    Status = "FAILED"
)

// Over reports whether the run has ended.
func (s Status) Over() bool { return s == Succeeded || s == Killed || s == Failed }

// Record is a run's own row.
type Record struct {
	ID, Name, User, Group, AppPath, ExternalID string
	// ParentID and ParentSeq name the step that this run is the sub-workflow of. For the run of a period, ParentID is the period's id.
	ParentID  string
	ParentSeq int
	Status    Status
	// Ending is the status that the run will have once its attempts are dead.
	Ending Status
	// Rerun counts from 0, as wf:run() does.
	Rerun int
	// Queued is true for a run that has been started, but waits on disk for its turn.
	Queued bool
	// Modified is when this row last changed, which a step's change alone does not do.
	Created, Started, Ended, Modified time.Time
	// Code and Message say why the run was killed, failed or is suspended.
	Code, Message string
	// LockSince is when the run asked for its lock or, once it has it, when it got it.
	LockName  string
	LockState LockState
	LockSince time.Time
}

// IsSub reports whether the run is a sub-workflow. Any other parent is a coordinator's period.
func (r *Record) IsSub() bool { return r.ParentID != "" && !strings.Contains(r.ParentID, "@") }

// Inputs is what a run was started with. It never changes; a rerun has inputs of its own.
type Inputs struct {
	// AppPath is the application's path as given, and File that of its definition.
	AppPath, File string
	Definition    []byte
	// Given is the job's properties as submitted, and Conf the same with defaults added and variables expanded.
	Given, Conf props.Map
	// Defaults is config-default.xml, which also reaches each action's configuration.
	Defaults props.Map
	// Mounts maps URIs to the folders that stand in for them.
	Mounts props.Map
	// Inherited is the global section of the workflow that started this one.
	Inherited model.Global
	// Secrets holds, as its values, what the workflows above this one knew to be secret.
	Secrets props.Map
}

// Masker returns a masker that knows the job's secrets.
func (in *Inputs) Masker() *secret.Masker { return secret.NewMasker(in.Secrets).With(in.Conf) }

// User returns whose job it is.
func (in *Inputs) User() string { return in.Conf.Get("user.name") }

// StepStatus is the state of a step, by Oozie's name for it.
type StepStatus string

// The states of a step.
const (
	StepPrep        StepStatus = "PREP"
	StepRunning     StepStatus = "RUNNING"
	StepUserRetry   StepStatus = "USER_RETRY"
	StepStartRetry  StepStatus = "START_RETRY"
	StepStartManual StepStatus = "START_MANUAL"
	StepOK          StepStatus = "OK"
	StepError       StepStatus = "ERROR"
	StepKilled      StepStatus = "KILLED"
	StepFailed      StepStatus = "FAILED"
)

// Over reports whether the step has ended.
func (s StepStatus) Over() bool {
	return s == StepOK || s == StepError || s == StepKilled || s == StepFailed
}

// Step is one try of one node. A retry or a rerun adds a step and supersedes the old one.
type Step struct {
	// Seq numbers a run's steps from 1. With the run's id it is the key of the step's attempt.
	Seq        int
	Node, Type string
	Status     StepStatus
	Rerun      int
	Superseded bool
	// Mendable is true if a rerun is to repeat only what failed in this step's sub-workflow, rather than start a new one.
	Mendable bool
	// Retries counts earlier tries that met a transient fault, and UserRetries those that met an error.
	Retries, UserRetries, UserRetryMax int
	UserRetryInterval                  time.Duration
	// Due is when a step that waits to be retried starts.
	Due            time.Time
	Started, Ended time.Time
	// Place says where the attempt runs. It is stored before the attempt starts.
	Place                      string
	Transition                 string
	ExternalID, ExternalStatus string
	// ChildIDs lists the YARN applications that the attempt started, with commas between them.
	ChildIDs                string
	ErrorCode, ErrorMessage string
	// Conf is the evaluated action as XML, with secrets masked.
	Conf string
	// Output is what the action captured, in Java's properties format.
	Output []byte
}

// IsAction reports whether the step does work, rather than steer the run.
func (s *Step) IsAction() bool { return s.Type != decisionType && s.Type[0] != ':' }

// IsDecision reports whether the step is a decision node's.
func (s *Step) IsDecision() bool { return s.Type == decisionType }

// Child returns the id of the sub-workflow that the step has started, or "".
func (s *Step) Child() string {
	if s.Type != model.SubWorkflowType {
		return ""
	}
	return s.ExternalID
}

// Data returns what the step captured.
func (s *Step) Data() props.Map {
	data, _ := props.Parse(string(s.Output)) // an attempt whose output is unreadable has failed
	return data
}

// Host returns the machine part of the step's place.
func (s *Step) Host() string {
	host, _, _ := strings.Cut(s.Place, "/")
	return host
}

const decisionType = "switch"

// stepType returns Oozie's name for what a node is.
func stepType(node *model.Node) string {
	switch node.Kind {
	case model.KindAction:
		return node.Action.Type
	case model.KindDecision:
		return decisionType
	}
	return ":" + strings.ToUpper(string(node.Kind)) + ":"
}

// Change is what one commit stores of one run.
type Change struct {
	Record        Record
	RecordChanged bool
	// Inputs is nil unless the run has just been started or rerun.
	Inputs *Inputs
	Steps  []*Step
	Audit  []Audit
	Alerts []Alert
}

// Alert is something that needs a person. It is stored in the commit that it arises from.
type Alert struct {
	At time.Time
	// Subject is the id of a run or a period.
	Kind, Subject, Message string
}

// The kinds of Alert.
const (
	AlertLockStuck   = "lock-stuck"
	AlertUnreachable = "storage-unreachable"
)

// Audit notes that someone asked something of a run.
type Audit struct {
	At                      time.Time
	User, Operation, Source string
}
