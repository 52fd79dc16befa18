package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/bundle"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/sensor"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Schedules implements engine.Schedules. A schedule outlives many settings, so it uses the mounts of the day.
type Schedules struct {
	Runner *Runner
	Mounts storage.Mounts
	Sensor *sensor.Sensor
	Log    *slog.Logger
}

// Resolver finds the server's files as a job's user.
func (s Schedules) Resolver(job props.Map) storage.Resolver {
	return s.Runner.resolver(&workflow.Inputs{Mounts: props.Map(s.Mounts), Conf: job})
}

// Parse implements engine.Schedules.
func (Schedules) Parse(version *coordinator.Version) error { return app.ReparseCoordinator(version) }

func (s Schedules) data(version *coordinator.Version, uri string) (storage.Path, error) {
	paths, err := app.Paths(s.Resolver(version.Conf), version)
	if err != nil {
		return storage.Path{}, err
	}
	return paths.Data(uri)
}

// Look returns what tells whether a job's inputs are there. With a watch, it also waits for those that ask for that.
func (s Schedules) Look(version *coordinator.Version, watch *sensor.Watch) coordinator.Look {
	return func(query coordinator.Query) (bool, error) {
		path, err := s.data(version, query.URI)
		switch {
		case err != nil:
			return false, err
		case query.Watch && watch != nil:
			return watch.Await(path, query.Unflagged)
		}
		return s.Sensor.Exists(path, query.Unflagged)
	}
}

// Watch implements engine.Schedules.
func (s Schedules) Watch(version *coordinator.Version, check func(coordinator.Look)) (again, stop func()) {
	watch := s.Sensor.Watch(func(watch *sensor.Watch) { check(s.Look(version, watch)) })
	return watch.Again, watch.Stop
}

// Produce implements engine.Schedules.
func (s Schedules) Produce(period coordinator.Occasion) (done func()) {
	var paths []storage.Path
	outputs, _ := period.Outputs() // they were evaluated before the period started
	for _, output := range outputs {
		for _, uri := range output.URIs {
			if path, err := s.data(period.Version, el.StripGaps(uri)); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return s.Sensor.Produce(paths)
}

// OpenRun implements engine.Schedules.
func (s Schedules) OpenRun(ctx context.Context, version *coordinator.Version, given props.Map) (*model.Workflow, *workflow.Inputs, *model.Fault) {
	var at storage.Path
	paths, err := app.Paths(s.Resolver(version.Conf), version)
	if err == nil {
		at, err = paths.Resource(ctx, given.Get(app.PathProperty))
	}
	if err != nil {
		return nil, nil, action.Classify(err)
	}
	given[app.PathProperty] = at.String()
	opened, problems := app.Open(ctx, s.Resolver(version.Conf), at, given)
	if problems.Err() == nil {
		problems = append(s.Runner.Unsupported(opened.Definition), s.Runner.CheckSharing(opened.Inputs)...)
	}
	if problems = problems.Errors(); len(problems) == 0 {
		return opened.Definition, opened.Inputs, nil
	}
	// A file system that is out must not fail every period that falls due meanwhile.
	if _, err := s.Sensor.Exists(at, false); err != nil || problems[0].Code == "E0710" {
		return nil, nil, model.Faultf(model.SeverityTransient, "E0710", "its workflow cannot be read: %v", cmp.Or(err, problems.Err()))
	}
	return nil, nil, model.Faultf(model.SeverityError, problems[0].Code, "%v", problems)
}

// Deletions returns the paths that cleaning up after a period deletes, or says why one of them must not be deleted.
// A template that is no absolute path only formats a date, and names nothing.
func (s Schedules) Deletions(period coordinator.Occasion) (paths []storage.Path, err error) {
	outputs, err := period.Outputs()
	for _, output := range outputs {
		for _, uri := range output.URIs {
			if output.NoCleanup || storage.IsRelative(el.StripGaps(uri)) {
				continue
			}
			path, err := s.data(period.Version, el.StripGaps(uri))
			if strings.Contains(uri, el.Gap) {
				err = errors.New("an expression in it came out empty, so a part of the path is missing")
			} else if err == nil {
				err = s.Resolver(period.Conf).CheckRemovable(path)
			}
			if err != nil {
				return nil, fmt.Errorf("refusing to delete %s: %w", strings.ReplaceAll(uri, el.Gap, "<empty>"), err)
			}
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Clean implements engine.Schedules.
func (s Schedules) Clean(ctx context.Context, period coordinator.Occasion) error {
	defer s.Sensor.Forget()
	paths, err := s.Deletions(period)
	for _, path := range paths {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			s.Log.Info("deleting an output", "id", period.ID, "path", period.Masker().Text(path.String()))
			err = s.Runner.outwait(ctx, nil, func() error { return path.FS.RemoveAll(ctx, path.Name) })
		}
	}
	return err
}

// OpenMembers implements engine.Schedules.
func (s Schedules) OpenMembers(ctx context.Context, id string, version *coordinator.Version) (members []bundle.Member, err error) {
	err = s.Runner.outwait(ctx, nil, func() (err error) {
		members, err = s.TryMembers(ctx, id, version)
		return err
	})
	return members, err
}

// TryMembers is OpenMembers for a caller that cannot wait for a file system that is down.
func (s Schedules) TryMembers(ctx context.Context, id string, version *coordinator.Version) ([]bundle.Member, error) {
	definition, err := app.ReparseBundle(version)
	if err != nil {
		return nil, err
	}
	members, sound := make([]bundle.Member, len(definition.Members)), false
	for i, member := range definition.Members {
		opened, problems := app.OpenMember(ctx, s.Resolver(version.Conf), id, version, member)
		if errors.Is(problems.Err(), storage.ErrUnavailable) {
			return nil, problems
		} else if problems.Err() == nil {
			problems = s.CheckSharing(opened)
		}
		members[i] = bundle.Member{Name: member.Name, Critical: member.Critical, Version: opened, Err: problems.Err()}
		if sound = sound || members[i].Err == nil; member.Critical && members[i].Err != nil {
			return nil, coordinator.Refusef("E1310", "the critical coordinator %q cannot start: %v", member.Name, members[i].Err)
		}
	}
	if !sound {
		return nil, coordinator.Refusef("E1310", "none of the bundle's coordinators can start; %q: %v", members[0].Name, members[0].Err)
	}
	return members, nil
}

// CheckSharing says what would be wrong with the lock, pools or priority of a coordinator's first run.
func (s Schedules) CheckSharing(version *coordinator.Version) diag.List {
	first := coordinator.Period{Nominal: version.Schedule.First(), Created: version.Schedule.First()}
	plan, _ := first.Occasion(version).Plan() // opening the coordinator has tried it
	first.Conf = plan.Conf
	return s.Runner.CheckSharing(&workflow.Inputs{File: version.File, Mounts: props.Map(s.Mounts), Conf: first.Properties(version)})
}
