package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Event is something that happened to a job, or that someone asks of it. A reply that no longer applies is ignored.
type Event interface{ apply(j *Job) error }

type (
	// Woke replies to Wake, and picks up a job that has been loaded.
	Woke struct{}
	// Checked replies to Watch, each time that the inputs have been looked for.
	Checked struct {
		Number int
		Verdict
	}
	// Opened replies to Open: with the run that it has started, or with a fault.
	Opened struct {
		Number int
		RunID  string
		Fault  *model.Fault
	}
	// RunChanged says how a period's workflow stands.
	RunChanged struct {
		Number int
		Run    workflow.Record
	}
	// Cleaned replies to Clean, with what went wrong for each period.
	Cleaned struct{ Faults map[int]error }
)

// Effect is something that a job wants done. A period has one Watch, Open or Produce at a time, until its Release.
type Effect interface{ effect() }

type (
	// Watch wants a period's inputs checked now, and whenever one that is missing appears.
	Watch struct {
		Number int
		Occasion
		Since time.Time
	}
	// LookAgain wants a Watch to check once more.
	LookAgain struct{ Number int }
	// Open wants a workflow read and started. If Mend names a run, what did not succeed in that is repeated instead.
	Open struct {
		Number     int
		Version    *Version
		Properties props.Map
		Mend       string
	}
	// Produce says that a period's outputs are being written.
	Produce struct {
		Number int
		Occasion
	}
	// Release ends a Watch, an Open or a Produce.
	Release struct{ Number int }
	// Tell wants a period's workflow suspended, resumed or killed.
	Tell struct {
		RunID string
		Event workflow.Event
	}
	// Clean wants the outputs of periods deleted, by their numbers.
	Clean struct{ Periods map[int]Occasion }
	// Wake wants a Woke at a time, in place of any that the job asked for before. The zero time wants none.
	Wake struct{ At time.Time }
)

func (Watch) effect()     {}
func (LookAgain) effect() {}
func (Open) effect()      {}
func (Produce) effect()   {}
func (Release) effect()   {}
func (Tell) effect()      {}
func (Clean) effect()     {}
func (Wake) effect()      {}

// CodeUnreachable marks a period that is held up by a file system that does not answer, rather than by missing data.
const CodeUnreachable = "UNREACHABLE"

const (
	// shownMissing is how many missing paths a period's row holds.
	shownMissing = 10
	reopenAfter  = 10 * time.Second
)

func (Woke) apply(*Job) error { return nil }

func (j *Job) in(number int, status PeriodStatus) *period {
	if p := j.live[number]; p != nil && p.Status == status && p.busy {
		return p
	}
	return nil
}

func (e Checked) apply(j *Job) error {
	p := j.in(e.Number, PeriodWaiting)
	if p == nil {
		return nil
	}
	var paths []string
	for _, gap := range e.Missing[:min(len(e.Missing), shownMissing)] {
		paths = append(paths, gap.URI)
	}
	version := j.versions[p.Version]
	missing := version.Masker().Text(strings.Join(paths, "#"))
	again := soonest{e.Again}
	var deadline time.Time
	if version.Schedule.Timeout >= 0 {
		deadline = p.Since.Add(version.Schedule.Timeout)
	}
	switch p.looked = true; {
	case e.Err != nil:
		j.move(p, PeriodFailed, "E1004", e.Err.Error())
	case e.Ready:
		p.Resolved, p.Conf, p.Missing = true, e.Conf, ""
		j.move(p, PeriodReady, "", "")
	case e.Trouble != nil:
		// The data may well be there, so only a look that works can time the period out.
		j.troubled(p, e.Trouble.Error())
	case !deadline.IsZero() && !e.At.Before(deadline):
		p.Missing = missing
		j.move(p, PeriodTimedOut, "", fmt.Sprintf("its input did not arrive within %s: %s", version.Schedule.Timeout, strings.Join(paths, ", ")))
	default:
		if p.Missing != missing || p.Code != "" {
			p.Missing, p.Code, p.Message = missing, "", ""
			j.touch(p.Period)
		}
		again.take(deadline)
		p.again = again.Time
	}
	return nil
}

// troubled raises one alert for a job, however many of its periods meet the trouble.
func (j *Job) troubled(p *period, message string) {
	if message = j.versions[p.Version].Masker().Text(message); message == p.Message {
		return
	}
	if !slices.ContainsFunc(j.lanes[p.Backfill].active, func(other *period) bool { return other.Code == CodeUnreachable }) {
		j.pending().Alerts = append(j.pending().Alerts, workflow.Alert{At: j.now, Kind: workflow.AlertUnreachable, Subject: p.ID(), Message: message})
	}
	p.Missing, p.Code, p.Message = "", CodeUnreachable, message
	j.touch(p.Period)
}

// Properties returns what a period's workflow is submitted with.
func (p *Period) Properties(version *Version) props.Map {
	conf := props.Merge(version.Conf)
	for _, layer := range []props.Map{p.Conf, {"oozie.wf.application.path": version.Schedule.AppPath}, p.Extra} {
		conf.Overlay(layer)
	}
	conf["user.name"] = version.Conf["user.name"]
	conf["oozie.coord.action.nominal_time"] = strconv.FormatInt(p.Nominal.UnixMilli(), 10)
	if p.Backfill != 0 {
		conf[model.BackfillProperty] = strconv.Itoa(p.Backfill)
	}
	return conf
}

func (j *Job) open(p *period) Open {
	version := j.versions[p.Version]
	open := Open{Number: p.Number, Version: version, Properties: p.Properties(version)}
	if p.Mend {
		open.Mend = p.RunID
	}
	return open
}

func (e Opened) apply(j *Job) error {
	switch p := j.in(e.Number, PeriodSubmitted); {
	case p == nil:
	case e.Fault == nil:
		p.RunID, p.Mend = e.RunID, false
		j.move(p, PeriodRunning, "", "")
	case e.Fault.Severity == model.SeverityError:
		j.move(p, PeriodFailed, e.Fault.Code, e.Fault.Message)
	default:
		j.release(p)
		j.troubled(p, e.Fault.Message)
		p.again = j.now.Add(reopenAfter)
	}
	return nil
}

func (e RunChanged) apply(j *Job) error {
	if p := j.live[e.Number]; p != nil && p.Status.HasRun() && p.RunID == e.Run.ID {
		status := PeriodStatus(e.Run.Status)
		if e.Run.Status == workflow.Prep {
			status = PeriodRunning // it waits for its turn, or for a lock
		}
		if status != p.Status {
			j.move(p, status, e.Run.Code, e.Run.Message)
		}
	}
	return nil
}

// clean asks for all the deletions at once. Nothing that was asked for starts until they are over, since periods may share a folder.
func (j *Job) clean() {
	periods := map[int]Occasion{}
	for _, p := range j.live {
		if p.Clean && !p.cleaning {
			p.cleaning, periods[p.Number] = true, j.occasion(p)
		}
	}
	if j.dirty = false; len(periods) > 0 {
		j.cleaning++
		j.want(Clean{periods})
	}
}

func (e Cleaned) apply(j *Job) error {
	j.cleaning--
	for _, p := range j.periods() {
		switch fault, done := e.Faults[p.Number]; {
		case !done || !p.cleaning:
		case fault != nil:
			j.move(p, PeriodFailed, "E0907", "its output could not be deleted: "+fault.Error())
		default:
			p.Clean, p.cleaning, p.RunID = false, false, "" // what that run made is gone
			j.touch(p.Period)
		}
	}
	j.pruneQueues()
	return nil
}

func (j *Job) pruneQueues() {
	for _, l := range j.lanes {
		l.queued = slices.DeleteFunc(l.queued, hasEnded)
	}
}

// kill ends the periods that have no workflow yet, and asks for the workflows of the others to be killed.
// One that a backfill has not run goes back to what it was, and is no part of that backfill's progress.
func (j *Job) kill(periods []*period, reason string) {
	var regular []*Period
	for _, p := range periods {
		switch status := cmp.Or(p.Before, PeriodKilled); {
		case p.Status.HasRun():
			j.want(Tell{p.RunID, workflow.Kill{Reason: reason}})
		case p.Backfill != 0 && p.RunID == "" && j.ahead[p.Nominal.Unix()]:
			// The schedule has yet to reach it, and will now make it itself.
			p.Asked, regular = false, append(regular, p.Period)
			delete(j.ahead, p.Nominal.Unix())
		case status == PeriodKilled:
			j.move(p, status, "", reason)
		default:
			p.Backfill = 0
			j.move(p, status, "", "")
		}
	}
	j.unmake(regular)
	j.pruneQueues()
}
