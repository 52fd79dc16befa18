package service

import (
	"context"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
)

// PlannedPeriod is what one period would be given if all its inputs were there, with secrets masked.
type PlannedPeriod struct {
	Number int `json:"number"`
	// NominalTime is in UTC, and LocalTime is the same instant in the job's timezone.
	NominalTime string              `json:"nominalTime"`
	LocalTime   string              `json:"localTime"`
	Inputs      map[string][]string `json:"inputs"`
	Outputs     map[string][]string `json:"outputs"`
	Conf        props.Map           `json:"conf"`
	nominal     time.Time
}

// Plan is a schedule's first periods.
type Plan struct {
	Name, Zone string
	Periods    []PlannedPeriod
	Warnings   diag.List
}

// Plan lists a coordinator's first periods. It looks for no input.
func (s Service) Plan(ctx context.Context, job Job, limit int) (Plan, error) {
	at, given, err := s.locate(ctx, job, app.Coordinator)
	if err != nil {
		return Plan{}, err
	}
	version, problems := app.OpenCoordinator(ctx, s.resolver(job, given), at, given)
	if err := problems.Err(); err != nil {
		return Plan{}, err
	}
	periods, err := plan(version, limit)
	return Plan{Name: version.Schedule.Name, Zone: version.Schedule.ZoneName, Periods: periods, Warnings: problems.Warnings()}, err
}

func plan(version *coordinator.Version, limit int) ([]PlannedPeriod, error) {
	schedule, masker := version.Schedule, version.Masker()
	byName := func(events []coordinator.Data) map[string][]string {
		named := map[string][]string{}
		for _, event := range events {
			named[event.Name] = make([]string, len(event.URIs))
			for i, uri := range event.URIs {
				named[event.Name][i] = masker.Text(el.StripGaps(uri))
			}
		}
		return named
	}
	periods := []PlannedPeriod{}
	for at := schedule.First(); len(periods) < limit && !at.IsZero() && at.Before(schedule.End); at = schedule.Timetable.After(at) {
		period := coordinator.Period{JobID: "ID-C", Number: len(periods) + 1, Nominal: at, Created: at}
		planned, err := period.Occasion(version).Plan()
		if err != nil {
			return nil, diag.Errorf(diag.Pos{}, "E1004", "period %d, at %s: %v", period.Number, calendar.Format(at.UTC()), err)
		}
		periods = append(periods, PlannedPeriod{
			Number: period.Number, NominalTime: calendar.Format(at.UTC()), LocalTime: calendar.Format(at.In(schedule.Zone)),
			Inputs: byName(planned.Inputs), Outputs: byName(planned.Outputs), Conf: masker.Properties(planned.Conf), nominal: at,
		})
	}
	return periods, nil
}
