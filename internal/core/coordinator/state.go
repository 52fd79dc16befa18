package coordinator

import (
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// Status is the state of a coordinator or a bundle, by Oozie's name for it.
type Status string

// The states. Running, Suspended and Paused each have a form for after an error, and one for before the start.
const (
	Prep          Status = "PREP"
	Running       Status = "RUNNING"
	Suspended     Status = "SUSPENDED"
	Paused        Status = "PAUSED"
	Succeeded     Status = "SUCCEEDED"
	DoneWithError Status = "DONEWITHERROR"
	Killed        Status = "KILLED"
	Failed        Status = "FAILED"
	Ignored       Status = "IGNORED"

	withError = "WITHERROR"
)

// Statuses lists every Status.
const Statuses = "PREP RUNNING RUNNINGWITHERROR PREPSUSPENDED SUSPENDED SUSPENDEDWITHERROR PREPPAUSED PAUSED PAUSEDWITHERROR " +
	"SUCCEEDED DONEWITHERROR KILLED FAILED IGNORED"

// Over reports whether the job will start nothing more unless someone asks.
func (s Status) Over() bool {
	return s == Succeeded || s == DoneWithError || s == Killed || s == Failed || s == Ignored
}

// Is reports whether s is one of the forms of Running, Suspended or Paused.
func (s Status) Is(base Status) bool { return strings.Contains(string(s), string(base)) }

// Troubled reports whether something in the job has gone wrong.
func (s Status) Troubled() bool {
	return s == Killed || s == Failed || strings.HasSuffix(string(s), withError)
}

// Form returns the form of Running, Suspended or Paused for a job.
func (s Status) Form(started, troubled bool) Status {
	switch {
	case troubled:
		return s + withError
	case started:
		return s
	case s == Running:
		return Prep
	}
	return Prep + s
}

// Record is the row of a coordinator or a bundle.
type Record struct {
	ID, Name, User, Group, AppPath string
	Status                         Status
	// Imposed is Suspended, Killed, Failed or Ignored if the job has been put in that state, whatever its parts are doing.
	Imposed Status
	// Message says why it has.
	Message string
	// Version numbers the definition that new periods get.
	Version int
	// Start is a bundle's kick-off time. No period from Pause on is made.
	Start, End, Pause time.Time
	// Ended is set once the job is over and nothing of it runs.
	Created, Modified, Ended time.Time

	// The rest is a coordinator's.
	BundleID string
	Critical bool
	model.Controls
	Frequency, Unit, Zone string
	// Next is the first nominal time that the schedule has yet to reach.
	Next time.Time
	// Closed is true once a kill has put an end to new periods.
	Closed                   bool
	LastNumber, LastBackfill int
	Tally
}

// Tally counts the periods that have ended, but for those that are ignored.
type Tally struct{ Good, Failed, Killed, TimedOut int }

func (t *Tally) add(status PeriodStatus, n int) {
	switch status {
	case PeriodSucceeded, PeriodSkipped:
		t.Good += n
	case PeriodFailed:
		t.Failed += n
	case PeriodKilled:
		t.Killed += n
	case PeriodTimedOut:
		t.TimedOut += n
	}
}

// Bad returns how many periods went wrong.
func (t Tally) Bad() int { return t.Failed + t.Killed + t.TimedOut }

// IsID reports whether an id is a coordinator's.
func IsID(id string) bool { return strings.HasSuffix(id, "-C") }

// IsBundleID reports whether an id is a bundle's.
func IsBundleID(id string) bool { return strings.HasSuffix(id, "-B") }

// PeriodID returns Oozie's id of a period, which it calls a coordinator action.
func PeriodID(job string, number int) string { return job + "@" + strconv.Itoa(number) }

// SplitPeriodID undoes PeriodID.
func SplitPeriodID(id string) (job string, number int, ok bool) {
	job, text, _ := strings.Cut(id, "@")
	number, err := strconv.Atoi(text)
	return job, number, err == nil && IsID(job)
}

// Version is a definition with the properties that it was submitted or updated with. It never changes.
type Version struct {
	Number        int
	AppPath, File string
	Definition    []byte
	// Includes holds the files that the definition includes, by the names that it gives them.
	Includes props.Map
	// Given is the properties as submitted, and Conf the same with defaults added and variables expanded.
	Given, Conf props.Map
	// Schedule is not stored, but read again from the rest. A bundle has none.
	Schedule *model.Schedule
}

// Masker returns a masker that knows the job's secrets.
func (v *Version) Masker() *secret.Masker { return secret.NewMasker(v.Conf) }

// PeriodStatus is the state of a period, by Oozie's name for it.
type PeriodStatus string

// The states of a period.
const (
	PeriodWaiting   PeriodStatus = "WAITING"
	PeriodReady     PeriodStatus = "READY"
	PeriodSubmitted PeriodStatus = "SUBMITTED"
	PeriodRunning   PeriodStatus = "RUNNING"
	PeriodSuspended PeriodStatus = "SUSPENDED"
	PeriodSucceeded PeriodStatus = "SUCCEEDED"
	PeriodKilled    PeriodStatus = "KILLED"
	PeriodFailed    PeriodStatus = "FAILED"
	PeriodTimedOut  PeriodStatus = "TIMEDOUT"
	PeriodSkipped   PeriodStatus = "SKIPPED"
	PeriodIgnored   PeriodStatus = "IGNORED"
)

// PeriodStatuses lists every PeriodStatus.
const PeriodStatuses = "WAITING READY SUBMITTED RUNNING SUSPENDED SUCCEEDED KILLED FAILED TIMEDOUT SKIPPED IGNORED"

// Over reports whether the period has ended.
func (s PeriodStatus) Over() bool { return !s.Pending() && !s.HasRun() }

// Pending reports whether the period is yet to start its workflow.
func (s PeriodStatus) Pending() bool {
	return s == PeriodWaiting || s == PeriodReady || s == PeriodSubmitted
}

// HasRun reports whether the period's workflow is under way.
func (s PeriodStatus) HasRun() bool { return s == PeriodRunning || s == PeriodSuspended }

// Bad reports whether the period went wrong.
func (s PeriodStatus) Bad() bool {
	return s == PeriodFailed || s == PeriodKilled || s == PeriodTimedOut
}

// Period is one nominal time of a job. There is at most one for each.
type Period struct {
	JobID string
	// Number counts a job's periods from 1, in the order in which they were made.
	Number  int
	Status  PeriodStatus
	Version int
	// Since is when the period began to wait for its inputs.
	Nominal, Created, Since, Modified time.Time

	// Asked is true if a person asked for this run of the period, and Backfill numbers the backfill if that is how.
	Asked    bool
	Backfill int
	// Before is the status that the period goes back to if its backfill is called off.
	Before PeriodStatus
	// Queued is true until there is room for it to start waiting.
	Queued bool
	// Clean is true until its outputs have been deleted. Mend is true if its last run is to be mended, rather than a new one made.
	Clean, Mend bool

	// Resolved is true once the inputs have been found, and Conf evaluated with them. Extra is what a rerun adds.
	Resolved    bool
	Conf, Extra props.Map
	RunID       string
	// Missing is the paths that hold it up, with # between them.
	Missing string
	// Code and Message say what went wrong, or is going wrong.
	Code, Message string
}

// ID returns the period's id.
func (p *Period) ID() string { return PeriodID(p.JobID, p.Number) }

// Occasion returns the period as expressions see it.
func (p *Period) Occasion(version *Version) Occasion {
	return Occasion{Version: version, ID: p.ID(), Nominal: p.Nominal, Actual: p.Created}
}

// Backfill is a past range whose periods run apart from the schedule's own.
type Backfill struct {
	Number   int
	From, To time.Time
	// Missing, Failed and Rest say which periods it takes: those that never ran, those that went wrong, and all others that have ended.
	Missing, Failed, Rest bool
	Concurrency           int
	NewestFirst           bool
	User                  string
	Created               time.Time
}

// State is what is needed of a stored job to carry it on.
type State struct {
	Record
	// Versions, Periods and Backfills hold those that are in use, or have not ended.
	Versions  []*Version
	Periods   []*Period
	Backfills []*Backfill
	// Ahead holds the nominal times from Next on that have a period already.
	Ahead []time.Time
	// Members holds a bundle's coordinators.
	Members []Record
}

// Change is what one commit stores of one job.
type Change struct {
	Record    Record
	Versions  []*Version
	Backfills []*Backfill
	// Dropped holds the numbers of periods to delete, before Periods are written.
	Dropped []int
	Periods []*Period
	Audit   []workflow.Audit
	Alerts  []workflow.Alert
}
