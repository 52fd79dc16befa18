package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
	"github.com/howdah-dev/howdah/internal/storage"
)

// pollEvery is far shorter than Oozie's five minutes, so that -poll returns when the job does.
const pollEvery = 250 * time.Millisecond

func jobCommand() *urfave.Command {
	operations := []operation{
		{"run", "", "submit a job and start it", submit("start")},
		{"submit", "", "submit a job without starting it", submit("")},
		{"dryrun", "", "check that a job could be submitted, or with -update, updated", submit("dryrun")},
		{"start", "ID", "start the job ID", tell("start")},
		{"suspend", "ID", "suspend the job ID; its running steps finish", tell("suspend")},
		{"resume", "ID", "resume the job ID", tell("resume")},
		{"kill", "ID", "kill the job ID, or some of its actions", kill},
		{"rerun", "ID", "run the ended workflow, or actions of the coordinator or bundle, ID again", rerun},
		{"change", "ID", "change the coordinator or bundle ID as -value says", changeValue},
		{"update", "ID", "give the coordinator ID the definition that is now in its file, and show the difference", update},
		{"ignore", "ID", "leave the failed coordinator ID, or some of its actions, out of the status", ignore},
		{"missingdeps", "ID", "list the inputs that actions of the coordinator ID lack", missingDeps},
		{"info", "ID", "show the job, or job@action, ID", info},
		{"log", "ID", "show the log of the job ID", text("log")},
		{"errorlog", "ID", "show the failures of the job ID", text("errorlog")},
		{"auditlog", "ID", "show who did what to the job ID", text("auditlog")},
		{"definition", "ID", "show the definition of the job ID", text("definition")},
		{"configcontent", "ID", "show the properties of the job ID", configContent},
		{"retries", "ID", "show every try of the job@action ID", retries},
		{"poll", "ID", "wait until the job ID has ended", poll},
	}
	return &urfave.Command{
		Name:  "job",
		Usage: "submit, control and inspect one job, as `oozie job` does",
		Description: "Examples:\n\n  howdah job -run -config job.properties\n  howdah job -info ID\n" +
			"  howdah job -rerun ID -D oozie.wf.rerun.failnodes=true\n  howdah job -rerun ID -action load\n" +
			"  howdah job -rerun COORDINATOR -date 2026-08-01T02:00Z::2026-08-03T02:00Z -refresh",
		Flags: remoteFlags(slices.Concat(operationFlags(operations), propertyFlags(), zoneFlags(), pageFlags(), scheduleFlags(), []urfave.Flag{
			&urfave.StringFlag{Name: "logfilter", Usage: "keep only some lines of a log, as `loglevel=WARN;text=x;limit=10`"},
			&urfave.StringFlag{Name: "timeout", Value: "30", Usage: "stop polling after `MINUTES`; 0 or less is never"},
			&urfave.StringFlag{Name: "interval", Hidden: true},
		})...),
		Action: oneOf(operations, nil),
	}
}

func pageFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.StringFlag{Name: "offset", Usage: "start the list at its `N`th entry"},
		&urfave.StringFlag{Name: "len", Usage: "list at most `N`"},
	}
}

func jobPath(id string) string { return "v2/job/" + url.PathEscape(id) }

func (r remote) properties() (props.Map, error) {
	job, err := readJob(r.Command)
	if err != nil {
		return nil, err
	}
	given, err := job.Properties(r.ctx)
	if err != nil {
		return nil, err
	}
	// The server cannot know the folder that a relative path was typed in.
	for _, kind := range app.Named(given) {
		if path := given.Get(kind.PathProperty); storage.IsRelative(path) && !strings.HasPrefix(path, "${") && err == nil {
			given[kind.PathProperty], err = filepath.Abs(path)
		}
	}
	return service.WithUser(given), err
}

func submit(action string) func(remote, string) error {
	return func(r remote, _ string) error {
		if !r.IsSet("config") && !r.IsSet("D") {
			return usagef(r.Command, "give the job's properties with -config")
		}
		given, err := r.properties()
		if err != nil {
			return err
		}
		if named := app.Named(given); len(named) > 1 {
			printLines(os.Stderr, fmt.Sprintf("howdah: the properties name a %s and a %s; taking the %[1]s", named[0].Name, named[1].Name))
		}
		var reply map[string]string
		if err := r.Call(r.ctx, client.Request{Method: http.MethodPost, Path: "v2/jobs", Query: url.Values{"action": {action}}, XML: props.FormatXML(given)}, &reply); err != nil {
			return err
		}
		if action == "dryrun" {
			return show(r.Command, reply, describeDryRun(reply["id"]))
		}
		if coordinator.IsBundleID(reply["id"]) {
			r.warnOfFailedMembers(reply["id"])
		}
		return show(r.Command, reply, "job: "+reply["id"])
	}
}

func (r remote) change(id, action, xml string) error {
	if err := r.Call(r.ctx, client.Request{Method: http.MethodPut, Path: jobPath(id), Query: url.Values{"action": {action}}, XML: xml}, nil); err != nil {
		return err
	}
	return show(r.Command, map[string]string{"id": id}, "")
}

func tell(action string) func(remote, string) error {
	return func(r remote, id string) error {
		if r.IsSet("action") || r.IsSet("date") {
			return usagef(r.Command, "-%s applies to the whole of this job, so it takes no -action or -date", action)
		}
		return r.change(id, action, "")
	}
}

func rerun(r remote, id string) error {
	if isScheduled(id) {
		return rerunScheduled(r, id)
	}
	// Oozie wants properties too. Without that, a slip would repeat every step of a job.
	if !r.IsSet("config") && !r.IsSet("D") && r.String("action") == "" {
		return usagef(r.Command, "say what to repeat: -D oozie.wf.rerun.failnodes=true for what did not succeed (false for all), or -action NAME")
	}
	given, err := r.properties()
	if err != nil {
		return err
	}
	given[service.FromProperty] = cmp.Or(r.String("action"), given[service.FromProperty])
	return r.change(id, "rerun", props.FormatXML(given))
}

func info(r remote, id string) error {
	t, err := r.tables()
	if err != nil {
		return err
	}
	request := client.Request{Path: jobPath(id), Query: url.Values{
		"show": {"info"}, "offset": {r.String("offset")}, "len": {r.String("len")}, "filter": {r.String("filter")}, "order": {r.String("order")},
	}}
	switch {
	case coordinator.IsID(id):
		return fetch(r, request, t.coordinator)
	case r.IsSet("filter"):
		return usagef(r.Command, "-filter picks a coordinator's actions, and %s is no coordinator", id)
	case coordinator.IsBundleID(id):
		return fetch(r, request, t.bundle)
	case isScheduled(id) && r.Bool("allruns"):
		request.Query.Set("show", "allruns")
		return fetch(r, request, t.runsOfPeriod)
	case isScheduled(id):
		return fetch(r, request, t.period)
	case strings.Contains(id, "@"):
		return fetch(r, request, t.action)
	}
	return fetch(r, request, t.job)
}

// fetch makes a call and shows its reply.
func fetch[T any](r remote, request client.Request, describe func(T) string) error {
	var reply T
	if err := r.Call(r.ctx, request, &reply); err != nil {
		return err
	}
	return show(r.Command, reply, describe(reply))
}

func text(what string) func(remote, string) error {
	return func(r remote, id string) error {
		query, err := r.scope(url.Values{"show": {what}, "logfilter": {r.String("logfilter")}})
		if err != nil {
			return err
		}
		return r.stream(client.Request{Path: jobPath(id), Query: query})
	}
}

func configContent(r remote, id string) error {
	type content struct {
		Conf string `json:"conf"`
	}
	return fetch(r, client.Request{Path: jobPath(id), Query: url.Values{"len": {"1"}}}, func(job content) string { return job.Conf })
}

func retries(r remote, id string) error {
	return fetch(r, client.Request{Path: jobPath(id), Query: url.Values{"show": {"retries"}}},
		func(reply map[string][]api.Try) string { return tables{}.tries(id, reply["retries"]) })
}

func poll(r remote, id string) error {
	timeout, err := model.ParseDuration(r.String("timeout"))
	if err != nil && !strings.HasPrefix(r.String("timeout"), "-") {
		return usagef(r.Command, "-timeout %v", err)
	}
	var last string
	for began, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, pollEvery) {
		var reply map[string]string
		if err := r.Call(r.ctx, client.Request{Path: jobPath(id), Query: url.Values{"show": {"status"}}}, &reply); err != nil {
			return err
		}
		if status := reply["status"]; status != last && r.Bool("verbose") && !r.Bool("json") {
			_ = show(r.Command, nil, status) // text cannot fail
		}
		if last = reply["status"]; coordinator.Status(last).Over() || last == "TIMEDOUT" || last == "SKIPPED" || timeout > 0 && time.Since(began) > timeout {
			return show(r.Command, reply, "")
		}
		time.Sleep(pause)
	}
}
