package model

import (
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
)

// Schedule says when a workflow runs and which data it waits for, with one job's properties filled in.
type Schedule struct {
	Name string
	Pos  diag.Pos
	Controls

	Timetable calendar.Timetable
	// Frequency and Unit describe the timetable as Oozie does: 90 and MINUTE, or a line and CRON.
	Frequency, Unit string
	// Start is in the processing zone, in which dates are written into paths and properties. End is not included.
	Start, End time.Time
	Zone       *time.Location
	ZoneName   string

	Inputs, Outputs []*DataEvent
	// Logic says which inputs are enough. It is nil if there are none.
	Logic *Logic

	// AppPath is the workflow's, and Properties are what each period hands to it.
	AppPath    string
	Properties []Property
	SLA        *Element
}

// First returns the first nominal time, or the zero time if the timetable has none.
func (s *Schedule) First() time.Time {
	if series, ok := s.Timetable.(calendar.Series); ok {
		return series.At(0)
	}
	return calendar.From(s.Timetable, s.Start)
}

// Controls limit a schedule's periods.
type Controls struct {
	// Timeout is how long a period waits for its inputs. A negative one is for ever.
	Timeout time.Duration
	// Concurrency is how many periods may run at once. A negative one is no limit.
	Concurrency int
	// Throttle is how many periods may wait at once.
	Throttle int
	Order    Order
}

// Order says which of the periods that are ready goes first.
type Order string

// The orders. LastOnly skips a period once the next is due, and OnTimeOnly skips one that is a minute late.
const (
	OldestFirst Order = "FIFO"
	NewestFirst Order = "LIFO"
	LastOnly    Order = "LAST_ONLY"
	OnTimeOnly  Order = "NONE"
)

// Property is evaluated for each period.
type Property struct {
	Name, Value el.Template
	Pos         diag.Pos
}

// Dataset is a series of paths.
type Dataset struct {
	Name   string
	Series calendar.Series
	Zone   *time.Location
	// URI has the job's properties filled in. What is left in it are ${YEAR} and the like.
	URI el.Template
	// DoneFlag is the file that marks an instance as complete. If it is empty, the folder itself does.
	DoneFlag string
}

// DataEvent names the instances of a dataset that a period reads or writes.
type DataEvent struct {
	Name    string
	Pos     diag.Pos
	Dataset *Dataset
	// Instances are single ones or, if Range is true, a first and a last.
	Instances []el.Template
	Range     bool
	NoCleanup bool
}

// Logic is a condition on inputs.
type Logic struct {
	Name string
	// All and Any hold the parts of an "and" and of an "or".
	All, Any []*Logic
	// Inputs is one input, or several that fill each other's gaps.
	Inputs []*DataEvent
	// Min is how many instances are enough, or -1 for all. Wait is how long it is worth waiting for more.
	Min  int
	Wait time.Duration
}

// Bundle is a set of schedules that are started and stopped together.
type Bundle struct {
	Name    string
	KickOff time.Time
	Members []BundleMember
}

// BundleMember is one enabled schedule of a bundle.
type BundleMember struct {
	Name, AppPath string
	Pos           diag.Pos
	Critical      bool
	Properties    map[string]string
}
