package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

// scheduleFlags are those of `job` that pick or steer a coordinator's actions.
func scheduleFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.StringFlag{Name: "action", Usage: "pick a coordinator's `ACTIONS`, as 1,3-5; or rerun a workflow from the action with this name or number"},
		&urfave.StringFlag{Name: "date", Usage: "pick a coordinator's actions by nominal `TIME`, as T1,T2::T3"},
		&urfave.StringFlag{Name: "coordinator", Usage: "rerun only the coordinators of a bundle with these `NAMES`"},
		&urfave.BoolFlag{Name: "refresh", Usage: "rerun with the current definition, and look for the inputs again"},
		&urfave.BoolFlag{Name: "nocleanup", Usage: "rerun without deleting the outputs"},
		&urfave.BoolFlag{Name: "failed", Usage: "rerun only the steps that did not succeed, without deleting the outputs"},
		&urfave.StringFlag{Name: "value", Usage: "change `name=value;...`: endtime, pausetime, concurrency, status"},
		&urfave.StringFlag{Name: "diff", Usage: "with `false`, update without showing the difference"},
		&urfave.BoolFlag{Name: "allruns", Usage: "with -info ID@N, list every workflow that the action has run"},
		&urfave.StringFlag{Name: "filter", Usage: "with -info, pick a coordinator's actions by `status=FAILED;nominaltime>=TIME`"},
		&urfave.StringFlag{Name: "order", Usage: "with -info, list the newest actions first if this is `desc`"},
	}
}

func isScheduled(id string) bool {
	job, _, _ := strings.Cut(id, "@")
	return service.IsScheduled(job)
}

// scope adds -action or -date to a query. An empty one, as from an unset variable, never comes to mean the whole job.
func (r remote) scope(query url.Values) (url.Values, error) {
	for _, kind := range []string{"action", "date"} {
		switch {
		case !r.IsSet(kind):
			continue
		case query.Has("type"):
			return nil, usagef(r.Command, "-action does not go with -date")
		case strings.TrimSpace(r.String(kind)) == "":
			return nil, usagef(r.Command, "-%s is empty", kind)
		}
		query.Set("type", kind)
		query.Set("scope", r.String(kind))
	}
	return query, nil
}

// onPeriods changes the periods that the flags pick.
func (r remote) onPeriods(id string, query url.Values, xml string, describe func(api.Periods) string) error {
	query, err := r.scope(query)
	if err != nil {
		return err
	}
	return fetch(r, client.Request{Method: http.MethodPut, Path: jobPath(id), Query: query, XML: xml}, func(reply api.Periods) string {
		warnOfDeletions(reply.Deleted)
		return describe(reply)
	})
}

func kill(r remote, id string) error {
	if !isScheduled(id) || !r.IsSet("action") && !r.IsSet("date") && !strings.Contains(id, "@") {
		return tell("kill")(r, id)
	}
	return r.onPeriods(id, url.Values{"action": {"kill"}}, "", describePeriods)
}

func ignore(r remote, id string) error {
	return r.onPeriods(id, url.Values{"action": {"ignore"}}, "", describeStatuses)
}

// optionalProperties is empty unless the command line gives some.
func (r remote) optionalProperties() (string, error) {
	if !r.IsSet("config") && !r.IsSet("D") {
		return "", nil
	}
	given, err := r.properties()
	return props.FormatXML(given), err
}

func rerunScheduled(r remote, id string) error {
	query := url.Values{"action": {"coord-rerun"}}
	for _, name := range []string{"refresh", "nocleanup", "failed"} {
		query.Set(name, strconv.FormatBool(r.Bool(name)))
	}
	if coordinator.IsBundleID(id) {
		return rerunBundle(r, id, query)
	}
	if !r.IsSet("action") && !r.IsSet("date") && !strings.Contains(id, "@") {
		return usagef(r.Command, "say which actions to rerun, with -action or -date")
	}
	xml, err := r.optionalProperties()
	if err != nil {
		return err
	}
	return r.onPeriods(id, query, xml, describePeriods)
}

func rerunBundle(r remote, id string, query url.Values) error {
	names, dates := r.String("coordinator"), r.String("date")
	if r.IsSet("action") || r.IsSet("date") && dates == "" || r.IsSet("coordinator") && names == "" {
		return usagef(r.Command, "a bundle is rerun by -coordinator and -date, and neither may be empty")
	}
	query["action"], query["coord-scope"], query["date-scope"] = []string{"bundle-rerun"}, []string{names}, []string{dates}
	return fetch(r, client.Request{Method: http.MethodPut, Path: jobPath(id), Query: query}, func(reply api.Periods) string {
		warnOfDeletions(reply.Deleted)
		if names == "" {
			return fmt.Sprintf("All coordinators of bundle %s are scheduled to rerun on the date ranges [%s].", id, dates)
		}
		return fmt.Sprintf("Coordinators [%s] of bundle %s are scheduled to rerun on date ranges [%s].", names, id, cmp.Or(dates, "null"))
	})
}

// warnOfDeletions writes to standard error, since scripts read the rest.
func warnOfDeletions(paths []string) {
	if len(paths) > 0 {
		printLines(os.Stderr, "Deleting "+strings.Join(paths, "\nDeleting "))
	}
}

func changeValue(r remote, id string) error {
	if r.String("value") == "" {
		return usagef(r.Command, "say what to change, as in -value 'concurrency=2;pausetime=2026-08-01T00:00Z'")
	}
	if err := r.Call(r.ctx, client.Request{Method: http.MethodPut, Path: jobPath(id), Query: url.Values{"action": {"change"}, "value": {r.String("value")}}}, nil); err != nil {
		return err
	}
	return show(r.Command, map[string]string{"id": id}, "")
}

func update(r remote, id string) error {
	xml, err := r.optionalProperties()
	if err != nil {
		return err
	}
	query := url.Values{"action": {"update"}, "dryrun": {strconv.FormatBool(r.Bool("dryrun"))}, "diff": {r.String("diff")}}
	// As in Oozie, a file takes the place of all the properties. Single ones are laid over those that the job has.
	query.Set("merge", strconv.FormatBool(!r.IsSet("config")))
	return fetch(r, client.Request{Method: http.MethodPut, Path: jobPath(id), Query: query, XML: xml}, func(reply api.Update) string { return reply.Update.Diff })
}

func missingDeps(r remote, id string) error {
	query := url.Values{"show": {"missing-dependencies"}, "action-list": {r.String("action")}, "date": {r.String("date")}}
	return fetch(r, client.Request{Path: jobPath(id), Query: query}, func(reply map[string][]api.Missing) string { return describeMissing(reply["missingDependencies"]) })
}

// warnOfFailedMembers tells of a coordinator that a new bundle runs without.
func (r remote) warnOfFailedMembers(id string) {
	var bundle api.Bundle
	_ = r.Call(r.ctx, client.Request{Path: jobPath(id)}, &bundle) // the bundle has been submitted all the same
	for _, member := range bundle.Coordinators {
		if member.Frequency == "" {
			printLines(os.Stderr, fmt.Sprintf("howdah: the coordinator %s could not start; see: howdah why %s", member.Name, member.ID))
		}
	}
}
