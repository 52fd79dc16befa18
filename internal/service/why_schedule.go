package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
)

// periodsExplained is how many of a coordinator's periods its explanation goes into.
const periodsExplained = 12

// whyScheduled reports false if what is asked about is no period, coordinator or bundle.
func (s Inspector) whyScheduled(ctx context.Context, e *Explanation, idOrName string) (found bool, err error) {
	if s.server == nil {
		return false, nil
	}
	id, number, isPeriod := coordinator.SplitPeriodID(idOrName)
	if !isPeriod {
		id = idOrName
	}
	job, err := findJob(ctx, s.runs, id)
	if err != nil {
		return !errors.Is(err, ErrNotFound), err
	}
	e.ID, e.Name, e.Status = job.ID, job.Name, string(job.Status)
	switch {
	case isPeriod:
		period, err := s.runs.Period(ctx, id, number)
		if err != nil {
			return true, err
		}
		e.ID, e.Status = period.ID(), string(period.Status)
		return true, s.explainPeriod(ctx, e, job, period, newVersions(s.runs, id))
	case coordinator.IsBundleID(job.ID):
		return true, s.explainBundle(ctx, e, job)
	}
	return true, s.explainCoordinator(ctx, e, job)
}

// explainImposed says what a person, or a fault, has done to a job.
func explainImposed(e *Explanation, job coordinator.Record) {
	switch {
	case job.Imposed == coordinator.Suspended:
		e.add("It is suspended, and starts nothing: %s. To carry on: howdah job -resume %s", job.Message, job.ID)
	case job.Imposed != "":
		e.add("It is %s: %s.", job.Imposed, job.Message)
	case job.Closed:
		e.add("It was killed, and makes no new periods. To carry on: howdah job -change %s -value status=RUNNING", job.ID)
	case !job.Pause.IsZero() && !job.Status.Over():
		e.add("It pauses from %s on. To lift that: howdah job -change %s -value pausetime=", calendar.Format(job.Pause), job.ID)
	}
}

func (s Inspector) explainBundle(ctx context.Context, e *Explanation, job coordinator.Record) error {
	explainImposed(e, job)
	members, err := s.runs.Members(ctx, job.ID)
	if len(members) == 0 && !job.Status.Over() && job.Start.After(time.Now()) {
		e.add("It kicks off at %s. To start it now: howdah job -start %s", calendar.Format(job.Start), job.ID)
	}
	for i := 0; i < len(members) && i <= maxReasons && err == nil; i++ {
		var own Explanation
		err = s.explainCoordinator(ctx, &own, members[i])
		e.add("Coordinator %s (%s) is %s. %s", members[i].Name, members[i].ID, members[i].Status, append(own.Reasons, "")[0])
	}
	return err
}

func (s Inspector) explainCoordinator(ctx context.Context, e *Explanation, job coordinator.Record) error {
	explainImposed(e, job)
	known := newVersions(s.runs, job.ID)
	explain := func(filter PeriodFilter, most int) (total int, err error) {
		filter.Jobs = []string{job.ID}
		periods, err := s.runs.Periods(ctx, filter, 0, most)
		for i := 0; i < len(periods) && err == nil; i++ {
			err = s.explainPeriod(ctx, e, job, periods[i], known)
		}
		if total = len(periods); total == most && err == nil {
			total, err = s.runs.CountPeriods(ctx, filter)
		}
		return total, err
	}
	_, runningErr := explain(PeriodFilter{Statuses: strings.Fields("SUBMITTED RUNNING SUSPENDED")}, periodsExplained/2)
	waiting, waitingErr := explain(PeriodFilter{Statuses: strings.Fields("WAITING READY"), Active: true}, periodsExplained)
	queued, queuedErr := s.runs.CountPeriods(ctx, PeriodFilter{Jobs: []string{job.ID}, Statuses: []string{"WAITING"}, Queued: true})
	if more := max(0, waiting-periodsExplained) + queued; more > 0 {
		e.add("%d more wait behind these.", more)
	}
	switch {
	case job.Imposed != "" || job.Closed || job.Next.IsZero() || !job.Next.Before(job.End) || !job.Pause.IsZero() && !job.Next.Before(job.Pause):
	case job.Next.After(time.Now()):
		e.add("Its next period is at %s.", calendar.Format(job.Next))
	default:
		e.add("The periods from %s on are due, and follow as room is made (throttle %d).", calendar.Format(job.Next), job.Throttle)
	}
	var badErr error
	if job.Bad() > 0 {
		e.add("Of its actions, %d went well and %d did not. The latest that did not:", job.Good, job.Bad())
		_, badErr = explain(PeriodFilter{Statuses: strings.Fields("FAILED KILLED TIMEDOUT"), NewestFirst: true}, 1)
	} else if job.Status == coordinator.Succeeded {
		e.add("It reached its end, %s, and none of its %d actions went wrong.", calendar.Format(job.End), job.Good)
	}
	return errors.Join(runningErr, waitingErr, queuedErr, badErr)
}

func (s Inspector) explainPeriod(ctx context.Context, e *Explanation, job coordinator.Record, p *coordinator.Period, known versions) error {
	subject := fmt.Sprintf("Action %d (%s)", p.Number, calendar.Format(p.Nominal))
	if p.RunID != "" && (p.Status.HasRun() || p.Status.Over()) {
		switch report, err := s.report(ctx, p.RunID); {
		case errors.Is(err, ErrNotFound):
		case err != nil:
			return err
		case p.Status.HasRun() || string(report.Status) == string(p.Status) && report.Message == p.Message:
			if report.Status == "RUNNING" {
				e.add("%s is running as %s.", subject, p.RunID)
			}
			e.Failures = append(e.Failures, report.Failures...)
			return s.explain(ctx, e, report.State, subject+", as "+p.RunID+",", "")
		}
	}
	switch {
	case p.Status == coordinator.PeriodSkipped:
		e.add("%s was skipped: it could not start in time for the order %s, or its backfill was cancelled.", subject, job.Order)
	case p.Status.Over():
		e.add("%s", strings.TrimSuffix(fmt.Sprintf("%s ended %s at %s: %s", subject, p.Status, moment(p.Modified), p.Message), ": "))
	case p.Clean:
		e.add("%s waits for its old output to be deleted.", subject)
	case job.Imposed == coordinator.Suspended:
		e.add("%s waits for its coordinator %s, which is suspended: %s.", subject, job.ID, job.Message)
	case p.Queued:
		e.add("%s waits for its turn behind the other periods that were asked for with it.", subject)
	case p.Code == coordinator.CodeUnreachable:
		e.add("%s is held up by a storage error, and will not time out while that lasts: %s", subject, p.Message)
	case p.Status == coordinator.PeriodReady && p.Backfill != 0:
		e.add("%s has its input, and waits for the concurrency of backfill %d.", subject, p.Backfill)
	case p.Status == coordinator.PeriodReady && job.Concurrency == 0:
		e.add("%s has its input, but the concurrency is 0. To raise it: howdah job -change %s -value concurrency=1", subject, job.ID)
	case p.Status == coordinator.PeriodReady:
		e.add("%s has its input, and waits for a running action to end (concurrency %d).", subject, job.Concurrency)
	case p.Status == coordinator.PeriodSubmitted:
		e.add("%s is reading its workflow.", subject)
	default:
		version, err := known.get(ctx, p.Version)
		if err != nil {
			return err
		}
		e.add("%s %s", subject, version.Masker().Text(s.server.whyNoInput(ctx, p, version)))
	}
	return nil
}

// whyNoInput looks afresh, so that what it says is true now.
func (s *Server) whyNoInput(ctx context.Context, p *coordinator.Period, version *coordinator.Version) string {
	look := s.schedules.Look(version, nil)
	text, err := within(ctx, func() (string, error) {
		verdict := p.Occasion(version).Check(time.Now(), p.Since, look)
		if len(verdict.Missing) == 0 || verdict.Trouble != nil {
			return "is about to start", errors.Join(verdict.Trouble, verdict.Err)
		}
		first := verdict.Missing[0]
		text := fmt.Sprintf("waits for %s (input %q)", first.URI, first.Input)
		if there, _ := look(coordinator.Query{URI: first.URI}); there {
			text += ", which a running action is still writing"
		}
		if more := len(verdict.Missing) - 1; more == 1 {
			text += ", or for " + verdict.Missing[1].URI
		} else if more > 1 {
			text += fmt.Sprintf(", or for some of %d more (howdah job -missingdeps %s)", more, p.ID())
		}
		if timeout := version.Schedule.Timeout; timeout >= 0 {
			text += "; it times out at " + moment(p.Since.Add(timeout))
		}
		return text, nil
	})
	if err != nil {
		return "is held up by an error: " + err.Error()
	}
	return text + "."
}
