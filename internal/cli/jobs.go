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
			&urfave.StringFlag{Name: "filter", Usage: "pick jobs by `name=value;...`: id, name, user, group, status, text, startcreatedtime, endcreatedtime, sortby"},
			&urfave.StringFlag{Name: "jobtype", Usage: "list jobs of this `TYPE` (default: wf)"},
		})...),
		Action: oneOf(operations, func(r remote, _ string) error {
			t, err := r.tables()
			if err != nil {
				return err
			}
			return fetch(r, r.selection(http.MethodGet, ""), func(page api.Jobs) string { return t.jobs(page.Workflows) })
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
		return fetch(r, r.selection(http.MethodPut, action), func(page api.Jobs) string {
			if len(page.Workflows) == 0 {
				return "bulk modify command did not modify any jobs"
			}
			return "the following jobs have been " + done + "\n" + t.jobs(page.Workflows)
		})
	}
}
