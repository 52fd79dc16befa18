package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

// defaultPeriods is how many of its periods a coordinator shows, as in Oozie.
const defaultPeriods = 1000

func (a *api) showScheduled(c *call, what string) error {
	id, scope, err := c.scope()
	if err != nil {
		return err
	}
	job, version, err := a.Server.JobVersion(c.Context(), id)
	isPeriod := strings.Contains(c.PathValue("id"), "@")
	switch {
	case err != nil:
		return err
	case what == "definition":
		return c.send("application/xml", version.Definition)
	case what == "log" || what == "errorlog" || what == "auditlog":
		return a.showScheduledLog(c, what, job, scope)
	case what == "status" && !isPeriod:
		return c.reply(http.StatusOK, map[string]coordinator.Status{"status": job.Status})
	case what == "info" && coordinator.IsBundleID(id):
		reply := newBundle(job, c.zone)
		members, err := a.Server.Runs().Members(c.Context(), id)
		reply.Conf, reply.Coordinators = shownConf(id, version), describeAll(members, c.zone, newCoordinator)
		return c.replyUnless(err, reply)
	case coordinator.IsBundleID(id):
	case what == "info" && !isPeriod:
		reply := newCoordinator(job, c.zone)
		periods, err := a.periodPage(c, id, &reply.Total)
		reply.Conf, reply.Actions = shownConf(id, version), describeAll(periods, c.zone, newPeriod)
		return c.replyUnless(err, reply)
	case what == "info" || what == "status" || what == "allruns":
		return a.showPeriod(c, what, id, scope)
	case what == "missing-dependencies":
		return a.showMissing(c, id, service.Scope{Actions: cmp.Or(scope.Actions, c.param("action-list")), Dates: c.param("date")})
	case what == "wf-actions":
		return a.showStepOfEach(c, id)
	}
	return service.Refusef("E0303", "%s cannot show %q; see docs/api.md", c.PathValue("id"), what)
}

func (c *call) replyUnless(err error, value any) error {
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, value)
}

func shownConf(id string, version *coordinator.Version) *string {
	return nullable(props.FormatXML(service.ShownJobConf(id, version)))
}

func (a *api) periodPage(c *call, id string, total *int) ([]*coordinator.Period, error) {
	offset, offsetErr := c.number("offset", 1)
	limit, limitErr := c.number("len", defaultPeriods)
	filter, err := readPeriodFilter(c.param("filter"))
	filter.Jobs, filter.NewestFirst = []string{id}, strings.EqualFold(c.param("order"), "desc")
	if err = cmp.Or(offsetErr, limitErr, err); err == nil {
		*total, err = a.Server.Runs().CountPeriods(c.Context(), filter)
	}
	if err != nil || c.param("len") == "0" {
		return nil, err
	}
	return a.Server.Runs().Periods(c.Context(), filter, offset-1, min(limit, coordinator.MaxPeriods))
}

// readPeriodFilter reads parts like status=FAILED, status!=SUCCEEDED and nominaltime>=2026-08-01T00:00Z.
func readPeriodFilter(text string) (filter service.PeriodFilter, err error) {
	all := strings.Fields(coordinator.PeriodStatuses)
	var excluded []string
	for _, part := range strings.FieldsFunc(text, func(r rune) bool { return r == ';' }) {
		at := max(0, strings.IndexAny(part, "=!<>"))
		value := strings.TrimLeft(part[at:], "=!<>")
		name, test, status := strings.ToLower(strings.TrimSpace(part[:at])), part[at:len(part)-len(value)], strings.ToUpper(strings.TrimSpace(value))
		switch {
		case name == "status" && test == "=" && slices.Contains(all, status):
			filter.Statuses = append(filter.Statuses, status)
		case name == "status" && test == "!=" && slices.Contains(all, status):
			excluded = append(excluded, status)
		case name == "nominaltime" && value != "" && slices.Contains([]string{"=", "<", "<=", ">", ">="}, test):
			t, err := filterTime(value)
			if err != nil {
				return filter, err
			}
			beyond := map[string]time.Duration{"<": -time.Millisecond, ">": time.Millisecond}[test]
			if !strings.Contains(test, "<") {
				filter.From = t.Add(beyond)
			}
			if !strings.Contains(test, ">") {
				filter.To = t.Add(beyond)
			}
		default:
			return filter, service.Refusef("E0421", "the filter cannot take %q; it takes status= and status!= one of %s, and nominaltime with = < <= > >=", part, coordinator.PeriodStatuses)
		}
	}
	if filter.Statuses != nil || excluded != nil {
		wanted := filter.Statuses
		filter.Statuses = slices.DeleteFunc(all, func(status string) bool {
			return slices.Contains(excluded, status) || wanted != nil && !slices.Contains(wanted, status)
		})
	}
	return filter, nil
}

func (a *api) showPeriod(c *call, what, id string, scope service.Scope) error {
	periods, err := a.Server.Periods(c.Context(), id, scope)
	if err != nil {
		return err
	}
	period := periods[0]
	switch what {
	case "status":
		return c.reply(http.StatusOK, map[string]coordinator.PeriodStatus{"status": period.Status})
	case "allruns":
		runs, err := a.Server.Runs().Children(c.Context(), period.ID())
		return c.replyUnless(err, map[string][]Job{"workflows": describeAll(runs, c.zone, newSummary)})
	}
	reply := newPeriod(period, c.zone)
	created, run, err := a.Server.ShownPeriodConf(c.Context(), period)
	reply.CreatedConf, reply.RunConf = nullable(props.FormatXML(created)), nullable(props.FormatXML(run))
	// The row has only what holds the period up. If more cannot be looked for now, that is what there is to show.
	if gaps, err := a.Server.Missing(c.Context(), periods[:1]); err == nil && len(gaps[0]) > 0 {
		reply.MissingDependencies = strings.Join(describeAll(gaps[0], nil, func(gap coordinator.Gap, _ *time.Location) string { return gap.URI }), "#")
	}
	return c.replyUnless(err, reply)
}

// Missing is what one period lacks.
type Missing struct {
	Number    int              `json:"id"`
	BlockedOn *string          `json:"blockedOn"`
	Inputs    []MissingOfInput `json:"dataSets"`
}

// MissingOfInput is what one input lacks.
type MissingOfInput struct {
	Name  string   `json:"dataSet"`
	Paths []string `json:"missingDependencies"`
}

func (a *api) showMissing(c *call, id string, scope service.Scope) error {
	periods, err := a.Server.Periods(c.Context(), id, scope)
	if err != nil {
		return err
	}
	gaps, err := a.Server.Missing(c.Context(), periods)
	all := make([]Missing, len(gaps))
	for i := range gaps {
		m := Missing{Number: periods[i].Number, Inputs: []MissingOfInput{}}
		for _, gap := range gaps[i] {
			if m.BlockedOn = cmp.Or(m.BlockedOn, &gap.URI); len(m.Inputs) == 0 || m.Inputs[len(m.Inputs)-1].Name != gap.Input {
				m.Inputs = append(m.Inputs, MissingOfInput{Name: gap.Input})
			}
			last := &m.Inputs[len(m.Inputs)-1]
			last.Paths = append(last.Paths, gap.URI)
		}
		all[i] = m
	}
	return c.replyUnless(err, map[string][]Missing{"missingDependencies": all})
}

// showStepOfEach shows how one step of the workflow went in each period.
func (a *api) showStepOfEach(c *call, id string) error {
	type entry struct {
		Number     int     `json:"actionNumber"`
		Action     *Action `json:"action"`
		NullReason *string `json:"nullReason"`
	}
	name := c.param("action-name")
	if name == "" {
		return service.Refusef("E0305", "wf-actions needs an action-name")
	}
	periods, err := a.periodPage(c, id, new(int))
	entries := make([]entry, len(periods))
	for i, period := range periods {
		entries[i] = entry{Number: period.Number, NullReason: new("Parent workflow is null")}
		state, loadErr := a.Server.Runs().Load(c.Context(), period.RunID)
		if loadErr != nil {
			continue
		}
		entries[i].NullReason = new("Could not get workflow action, no action named " + name + " in workflow " + state.ID)
		if at := slices.IndexFunc(state.Steps, func(step *workflow.Step) bool { return step.Node == name && !step.Superseded }); at >= 0 {
			entries[i].Action, entries[i].NullReason = new(newAction(state.ID, state.Steps[at], state.Inputs.Masker(), c.zone)), nil
		}
	}
	return c.replyUnless(err, map[string]any{"coordJobId": id, "actions": entries})
}

// showScheduledLog shows the periods of a scope, or else the latest.
func (a *api) showScheduledLog(c *call, kind string, job coordinator.Record, scope service.Scope) error {
	audit, auditErr := a.Server.Runs().Audit(c.Context(), job.ID)
	periods, err := a.Server.Runs().Periods(c.Context(), service.PeriodFilter{Jobs: []string{job.ID}, NewestFirst: true}, 0, maxPage)
	if slices.Reverse(periods); scope.String() != "" {
		periods, err = a.Server.Periods(c.Context(), job.ID, scope)
	}
	if err = cmp.Or(auditErr, err); err != nil {
		return err
	}
	var lines []logLine
	level := map[bool]string{false: "INFO", true: "WARN"}
	for _, p := range periods {
		number := fmt.Sprint(p.Number)
		text := strings.TrimSuffix(fmt.Sprintf("Action is %s, workflow [%s], missing [%s]: %s", p.Status, p.RunID, p.Missing, p.Message), ": ")
		lines = append(lines, logLine{p.Created, "INFO", number, "Action is made for nominal time " + *date(p.Nominal, c.zone)},
			logLine{p.Modified, level[p.Status.Bad() || p.Code != ""], number, text})
	}
	lines = append(lines, logLine{job.Modified, level[job.Status.Troubled()], "", strings.TrimSuffix(fmt.Sprintf("Job is %s: %s", job.Status, job.Message), ": ")})
	return c.showLog(kind, logSubject{job.ID, job.Name, job.User, job.Group}, lines, audit)
}
