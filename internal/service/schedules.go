package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/bundle"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// dryRunPeriods is the most periods that a dry run shows. Like Oozie's, it shows the first hour.
const dryRunPeriods = 12

// IsScheduled reports whether an id is a coordinator's or a bundle's.
func IsScheduled(id string) bool { return coordinator.IsID(id) || coordinator.IsBundleID(id) }

// findJob takes the id of a coordinator or a bundle, or a name that only one that is live has.
func findJob(ctx context.Context, runs store.Reader, idOrName string) (coordinator.Record, error) {
	job, err := runs.Job(ctx, idOrName)
	if !errors.Is(err, ErrNotFound) {
		return job, err
	}
	switch named, listErr := runs.JobsNamed(ctx, idOrName); len(named) {
	case 0:
		return job, cmp.Or(listErr, err)
	case 1:
		return named[0], nil
	default:
		return job, Refusef("E0302", "%d live jobs are named %q, among them %s and %s; give an id", len(named), idOrName, named[0].ID, named[1].ID)
	}
}

// JobVersion returns a coordinator or a bundle with its current definition, which is empty for one that could not be read.
func (s *Server) JobVersion(ctx context.Context, id string) (coordinator.Record, *coordinator.Version, error) {
	job, err := s.runs.Job(ctx, id)
	if err != nil || job.Version == 0 {
		return job, &coordinator.Version{}, err
	}
	version, err := s.runs.Version(ctx, id, job.Version)
	return job, version, err
}

// versions reads a coordinator's definitions, each once, with their schedules.
type versions struct {
	runs store.Reader
	job  string
	read map[int]*coordinator.Version
}

func newVersions(runs store.Reader, job string) versions {
	return versions{runs, job, map[int]*coordinator.Version{}}
}

func (v versions) get(ctx context.Context, number int) (*coordinator.Version, error) {
	if version := v.read[number]; version != nil {
		return version, nil
	}
	version, err := v.runs.Version(ctx, v.job, number)
	if err == nil {
		err = app.ReparseCoordinator(version)
	}
	if err == nil {
		v.read[number] = version
	}
	return version, err
}

func (s *Server) newScheduledID(letter string) string {
	return strings.TrimSuffix(s.newID(), "W") + letter
}

func (s *Server) openCoordinator(ctx context.Context, given props.Map) (*coordinator.Version, error) {
	at, err := s.locateNamed(ctx, given, app.Coordinator)
	if err != nil {
		return nil, err
	}
	version, problems := app.OpenCoordinator(ctx, s.schedules.Resolver(given), at, given)
	if problems.Err() == nil {
		problems = s.schedules.CheckSharing(version)
	}
	return version, problems.Err()
}

func (s *Server) submitCoordinator(ctx context.Context, caller Caller, given props.Map) (string, error) {
	version, err := s.openCoordinator(ctx, given)
	if err != nil {
		return "", err
	}
	id := s.newScheduledID("C")
	return id, s.engine.SubmitJob(ctx, id, version, caller.audit("submit"))
}

// checkCoordinator answers in the form that Oozie's client takes apart.
func (s *Server) checkCoordinator(ctx context.Context, given props.Map) (string, error) {
	version, err := s.openCoordinator(ctx, given)
	if err != nil {
		return "", err
	}
	periods, err := plan(version, dryRunPeriods)
	var out strings.Builder
	out.WriteString(ShownDefinition(version) + "\n***actions for instance***")
	for i, period := range periods {
		if i > 0 && period.nominal.Sub(version.Schedule.Start) >= time.Hour {
			break
		}
		fmt.Fprintf(&out, "action for new instance<coordinator-app name=\"%s\" instance-number=\"%d\" action-nominal-time=\"%s\">\n",
			props.EscapeXML(version.Schedule.Name), period.Number, calendar.Format(period.nominal.In(version.Schedule.Start.Location())))
		for _, event := range version.Schedule.Inputs {
			fmt.Fprintf(&out, "<data-in name=\"%s\"><uris>%s</uris></data-in>\n", props.EscapeXML(event.Name), props.EscapeXML(strings.Join(period.Inputs[event.Name], "#")))
		}
		for _, event := range version.Schedule.Outputs {
			fmt.Fprintf(&out, "<data-out name=\"%s\"><uris>%s</uris></data-out>\n", props.EscapeXML(event.Name), props.EscapeXML(strings.Join(period.Outputs[event.Name], "#")))
		}
		out.WriteString(props.FormatXML(period.Conf) + "\n</coordinator-app>")
	}
	return out.String(), err
}

// ShownDefinition returns a coordinator's or a bundle's definition as text.
func ShownDefinition(version *coordinator.Version) string {
	return version.Masker().Values(xmltree.Text(version.Definition))
}

// openBundle tries the coordinators even of a bundle that is not due, so that a mistake is found now and not at its kick-off.
func (s *Server) openBundle(ctx context.Context, id string, given props.Map) (coordinator.Record, *coordinator.Version, []bundle.Member, error) {
	record := coordinator.Record{ID: id}
	at, err := s.locateNamed(ctx, given, app.Bundle)
	if err != nil {
		return record, nil, nil, err
	}
	version, definition, problems := app.OpenBundle(ctx, s.schedules.Resolver(given), at, given)
	if err := problems.Err(); err != nil {
		return record, nil, nil, err
	}
	version.Number, record.Name, record.Start = 1, definition.Name, definition.KickOff
	record.Describe(version)
	members, err := s.schedules.TryMembers(ctx, id, version)
	return record, version, members, err
}

func (s *Server) submitBundle(ctx context.Context, caller Caller, given props.Map) (string, error) {
	record, version, members, err := s.openBundle(ctx, s.newScheduledID("B"), given)
	if err != nil {
		return "", err
	}
	return record.ID, s.engine.SubmitBundle(ctx, record, version, members, caller.audit("submit"))
}

func (s *Server) checkBundle(ctx context.Context, given props.Map) (string, error) {
	_, version, members, err := s.openBundle(ctx, "", given)
	for _, member := range members {
		err = cmp.Or(err, member.Err)
	}
	if err != nil {
		return "", err
	}
	return ShownDefinition(version) + "\n", nil
}

// UpdateRequest says what a coordinator's properties are to be.
type UpdateRequest struct {
	// Properties take the place of all that it has, unless there are none, or Merge is true.
	Properties    props.Map
	Merge, DryRun bool
}

// Update gives a coordinator the definition that is now in its file.
// Periods that it has made keep the old one until they are rerun with refresh. It returns the difference.
func (s *Server) Update(ctx context.Context, caller Caller, id string, request UpdateRequest) (string, error) {
	given := request.Properties
	job, old, err := s.JobVersion(ctx, id)
	if err == nil && (!coordinator.IsID(id) || job.Version == 0) {
		err = Refusef("E1023", "only a coordinator that has started can be updated")
	}
	if err == nil {
		err = s.unmask(ctx, caller, given, id)
	}
	if err != nil {
		return "", err
	}
	changesConf := len(given) > 0
	if asUser(given, job.User); !changesConf || request.Merge {
		given = props.Merge(old.Given, given)
	}
	for _, kept := range []string{app.Coordinator.PathProperty, app.BundleIDProperty} {
		if given.Get(kept) == "" && old.Conf[kept] != "" {
			given[kept] = old.Conf[kept]
		}
	}
	updated, err := s.openCoordinator(ctx, given)
	if err == nil {
		_ = app.ReparseCoordinator(old) // without a schedule it is refused below
		err = coordinator.CheckUpdate(job, old, updated)
	}
	if err != nil {
		return "", err
	}
	difference := describeUpdate(old, updated, changesConf)
	if !request.DryRun {
		err = s.engine.TellJob(ctx, id, coordinator.Update{Version: updated}, caller.audit("update"))
	}
	return difference, err
}

func describeUpdate(old, updated *coordinator.Version, changesConf bool) string {
	const rule = "******************************************\n"
	hunks := func(show func(*coordinator.Version) string) string {
		text := string(diff.Diff("old", []byte(show(old)), "new", []byte(show(updated))))
		return text[max(0, strings.Index(text, "@@")):]
	}
	definition := hunks(func(v *coordinator.Version) string {
		text := strings.TrimSpace(ShownDefinition(v)) + "\n"
		for _, included := range v.Includes.Sorted() {
			text += strings.TrimSpace(v.Masker().Values(xmltree.Text([]byte(included)))) + "\n"
		}
		return text
	})
	conf := hunks(func(v *coordinator.Version) string { return props.FormatXML(v.Masker().Properties(v.Conf)) + "\n" })
	hideOld, hideNew := old.Masker(), updated.Masker()
	for name, value := range updated.Conf.Sorted() {
		if was, had := old.Conf[name]; had && was != value && hideOld.Value(name, was) == hideNew.Value(name, value) {
			conf += "The hidden value of " + name + " changes\n"
		}
	}
	if conf == "" && !changesConf {
		conf = "No conf update requested\n"
	}
	return "**********Job definition changes**********\n" + definition + rule + "**********Job conf changes****************\n" + conf + rule
}
