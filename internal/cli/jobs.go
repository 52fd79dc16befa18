package cli

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/client"
)

func jobsCommand() *urfave.Command {
	operations := []operation{
		{"kill", "", "kill the jobs that match", changeAll("kill", "killed")},
		{"suspend", "", "suspend the jobs that match", changeAll("suspend", "suspended")},
		{"resume", "", "resume the jobs that match", changeAll("resume", "resumed")},
	}
	return &urfave.Command{
		Name:        "jobs",
		Usage:       "list or change many jobs, as `oozie jobs` does",
		Description: "Example:\n\n  howdah jobs -filter 'status=KILLED;status=FAILED;startcreatedtime=-1d'",
		Flags: remoteFlags(slices.Concat(operationFlags(operations), zoneFlags(), pageFlags(), []urfave.Flag{
			&urfave.StringFlag{Name: "filter", Usage: "pick jobs by `name=value;...`: id, name, user, group, status, text, startcreatedtime, endcreatedtime, sortby, frequency, unit"},
			&urfave.StringFlag{Name: "jobtype", Usage: "list jobs of this `TYPE`: wf, coordinator or bundle (default: wf)"},
			&urfave.StringFlag{Name: "bulk", Usage: "list the actions in bundles, by `bundle=NAME;...`: coordinators, actionstatus, startscheduledtime, endscheduledtime, startcreatedtime, endcreatedtime"},
		})...),
		Action: oneOf(operations, func(r remote, _ string) error {
			t, err := r.tables()
			if err != nil {
				return err
			}
			request := r.selection(http.MethodGet, "")
			if r.IsSet("bulk") {
				request.Query.Set("bulk", r.String("bulk"))
			}
			return fetch(r, request, t.page)
		}),
	}
}

func (r remote) selection(method, action string) client.Request {
	return client.Request{Method: method, Path: "v2/jobs", Query: url.Values{
		"action": {action}, "filter": {r.String("filter")}, "jobtype": {r.String("jobtype")},
		"offset": {r.String("offset")}, "len": {cmp.Or(r.String("len"), "100")},
	}}
}

func changeAll(action, done string) func(remote, string) error {
	return func(r remote, _ string) error {
		t, err := r.tables()
		if err != nil {
			return err
		}
		return fetch(r, r.selection(http.MethodPut, action), func(p page) string {
			if len(p.Workflows)+len(p.Coordinators)+len(p.Bundles) == 0 {
				return "bulk modify command did not modify any jobs"
			}
			return "the following jobs have been " + done + "\n" + t.page(p)
		})
	}
}

// page is a list of any kind of job. Only the kind that was asked for is not nil.
type page struct {
	Total        int               `json:"total"`
	Offset       int               `json:"offset"`
	Len          int               `json:"len"`
	Workflows    []api.Job         `json:"workflows,omitzero"`
	Coordinators []api.Coordinator `json:"coordinatorjobs,omitzero"`
	Bundles      []api.Bundle      `json:"bundlejobs,omitzero"`
	Bulk         []api.BulkEntry   `json:"bulkresponses,omitzero"`
}

func (t tables) page(p page) string {
	switch {
	case p.Bulk != nil:
		return t.bulk(p.Bulk)
	case len(p.Coordinators) > 0:
		return t.coordinators(p.Coordinators)
	case len(p.Bundles) > 0:
		return t.bundles(p.Bundles)
	}
	return t.jobs(p.Workflows)
}
