package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
)

// brief is for the dates that Oozie's client shows without seconds even when it is verbose.
func (t tables) brief() tables { return tables{zone: t.zone} }

func firstMissing(p api.Period) string {
	first, _, _ := strings.Cut(p.MissingDependencies, "#")
	return cell(&first)
}

func (t tables) coordinator(job api.Coordinator) string {
	text := fmt.Sprintf("Job ID : %s\n%s\nJob Name    : %s\nApp Path    : %s\nStatus      : %s\nStart Time  : %s\nEnd Time    : %s\nPause Time  : %s\nConcurrency : %d\n%[2]s\n",
		job.ID, ruler, cell(&job.Name), cell(&job.Path), job.Status, t.brief().date(job.StartTime), t.brief().date(job.EndTime), t.brief().date(job.PauseTime), job.Concurrency)
	const columns = "%-43s%-10s%-37s%-10s%-21s%-21s"
	lines := []string{fmt.Sprintf(columns, "ID", "Status", "Ext ID", "Err Code", "Created", "Nominal Time")}
	if t.verbose {
		lines = []string{tabbed("ID", "Action Number", "Console URL", "Error Code", "Error Message", "External ID", "External Status", "Job ID", "Tracker URI",
			"Created", "Nominal Time", "Status", "Last Modified", "Missing Dependencies"), ruler}
	}
	for _, p := range job.Actions {
		row := fmt.Sprintf(columns, p.ID, p.Status, cell(p.ExternalID), cell(p.ErrorCode), t.date(p.CreatedTime), t.date(p.NominalTime))
		if t.verbose {
			row = tabbed(p.ID, fmt.Sprint(p.Number), cell(p.ConsoleURL), cell(p.ErrorCode), cell(p.ErrorMessage), cell(p.ExternalID), cell(p.ExternalStatus), p.JobID,
				cell(p.TrackerURI), t.date(p.CreatedTime), t.date(p.NominalTime), p.Status, t.date(p.LastModifiedTime), firstMissing(p))
		}
		lines = append(lines, row, ruler)
	}
	return text + strings.Join(lines, "\n")
}

func (t tables) period(p api.Period) string {
	t = t.brief()
	return ruled([]string{"ID : " + p.ID, fmt.Sprintf("Action Number        : %d\nConsole URL          : %s\nError Code           : %s\nError Message        : %s\n"+
		"External ID          : %s\nExternal Status      : %s\nJob ID               : %s\nTracker URI          : %s\nCreated              : %s\n"+
		"Nominal Time         : %s\nStatus               : %s\nLast Modified        : %s\nFirst Missing Dependency : %s",
		p.Number, cell(p.ConsoleURL), cell(p.ErrorCode), cell(p.ErrorMessage), cell(p.ExternalID), cell(p.ExternalStatus), p.JobID, cell(p.TrackerURI),
		t.date(p.CreatedTime), t.date(p.NominalTime), p.Status, t.date(p.LastModifiedTime), firstMissing(p))})
}

func (t tables) runsOfPeriod(reply map[string][]api.Job) string {
	if len(reply["workflows"]) == 0 {
		return ""
	}
	const columns = "%-41s%-10s%-24s%-24s"
	rows := []string{fmt.Sprintf(columns, "Job ID", "Status", "Started", "Ended")}
	for _, run := range reply["workflows"] {
		rows = append(rows, fmt.Sprintf(columns, run.ID, run.Status, t.brief().date(run.StartTime), t.brief().date(run.EndTime)))
	}
	return ruled(rows)
}

func (t tables) bundle(job api.Bundle) string {
	kickOff := "null"
	if at, err := time.Parse(api.DateLayout, cell(job.KickoffTime)); err == nil {
		kickOff = at.Local().Format("Mon Jan 02 15:04:05 MST 2006")
	}
	const columns = "%-41s%-15s%-5s%-13s%-24s%-24s"
	rows := []string{
		"Job ID : " + job.ID, fmt.Sprintf("Job Name : %s\nApp Path : %s\nStatus   : %s\nKickoff time   : %s", cell(&job.Name), cell(&job.Path), job.Status, kickOff),
		fmt.Sprintf(columns, "Job ID", "Status", "Freq", "Unit", "Started", "Next Materialized"),
	}
	for _, c := range job.Coordinators {
		rows = append(rows, fmt.Sprintf(columns, c.ID, c.Status, c.Frequency, c.TimeUnit, t.date(c.StartTime), t.date(c.NextMaterializedTime)))
	}
	return ruled(rows)
}

func (t tables) coordinators(jobs []api.Coordinator) string {
	const columns = "%-41s%-15s%-10s%-5s%-13s%-24s%-24s"
	rows := []string{fmt.Sprintf(columns, "Job ID", "App Name", "Status", "Freq", "Unit", "Started", "Next Materialized")}
	if t.verbose {
		rows[0] = tabbed("Job ID", "App Name", "App Path", "Console URL", "User", "Group", "Concurrency", "Frequency", "Time Unit", "Time Zone", "Time Out",
			"Started", "Next Materialize", "Status", "Last Action", "Ended")
	}
	for _, j := range jobs {
		row := fmt.Sprintf(columns, j.ID, cell(&j.Name), j.Status, j.Frequency, j.TimeUnit, t.date(j.StartTime), t.date(j.NextMaterializedTime))
		if t.verbose {
			row = tabbed(j.ID, cell(&j.Name), cell(&j.Path), cell(j.ConsoleURL), cell(&j.User), cell(j.Group), fmt.Sprint(j.Concurrency), j.Frequency, j.TimeUnit,
				cell(&j.TimeZone), fmt.Sprint(j.Timeout), t.date(j.StartTime), t.date(j.NextMaterializedTime), j.Status, t.date(j.LastAction), t.date(j.EndTime))
		}
		rows = append(rows, row)
	}
	return ruled(rows)
}

func (t tables) bundles(jobs []api.Bundle) string {
	const columns = "%-41s%-15s%-10s%-20s%-20s%-13s%-13s"
	rows := []string{fmt.Sprintf(columns, "Job ID", "Bundle Name", "Status", "Kickoff", "Created", "User", "Group")}
	if t.verbose {
		rows[0] = tabbed("Job ID", "Bundle Name", "Bundle Path", "User", "Group", "Status", "Kickoff", "Pause", "Created", "Console URL")
	}
	for _, j := range jobs {
		row := fmt.Sprintf(columns, j.ID, cell(&j.Name), j.Status, t.date(j.KickoffTime), t.date(j.CreatedTime), cell(&j.User), cell(j.Group))
		if t.verbose {
			row = tabbed(j.ID, cell(&j.Name), cell(&j.Path), cell(&j.User), cell(j.Group), j.Status, t.date(j.KickoffTime), t.date(j.PauseTime), t.date(j.CreatedTime), cell(j.ConsoleURL))
		}
		rows = append(rows, row)
	}
	return ruled(rows)
}

func (t tables) bulk(entries []api.BulkEntry) string {
	if len(entries) == 0 {
		return "Bulk request criteria did not match any coordinator actions"
	}
	const columns = "%-13s%-38s%-13s%-41s%-10s%-38s%-21s%-38s"
	var rows []string
	for _, e := range entries {
		bundle, name, p := e.Bundle, cell(&e.Coordinator.Name), e.Action
		if created := t.brief().date(p.CreatedTime); t.verbose {
			rows = append(rows, "\nBundle Name : "+cell(&bundle.Name), fmt.Sprintf("Bundle ID        : %s\nCoordinator Name : %s\nCoord Action ID  : %s\nAction Status    : %s\n"+
				"External ID      : %s\nCreated Time     : %s\nUser             : %s\nError Message    : %s",
				bundle.ID, name, p.ID, p.Status, cell(p.ExternalID), created, cell(&bundle.User), cell(p.ErrorMessage)))
		} else {
			rows = append(rows, fmt.Sprintf(columns, "Bundle Name", "Bundle ID", "Coord Name", "Coord Action ID", "Status", "External ID", "Created Time", "Error Message"),
				fmt.Sprintf(columns, cell(&bundle.Name), bundle.ID, name, p.ID, p.Status, cell(p.ExternalID), created, cell(p.ErrorMessage)))
		}
	}
	return ruled(rows)
}

// describePeriods is in this machine's zone whatever the flags say, as in Oozie's client.
func describePeriods(reply api.Periods) string {
	if len(reply.Actions) == 0 {
		return "No Actions match your criteria!"
	}
	lines := []string{tabbed("Action ID", "Nominal Time"), ruler}
	for _, p := range reply.Actions {
		lines = append(lines, tabbed(p.ID, tables{zone: time.Local}.date(p.NominalTime)))
	}
	return strings.Join(lines, "\n")
}

func describeStatuses(reply api.Periods) string {
	if len(reply.Actions) == 0 {
		return ""
	}
	lines := []string{tabbed("Action ID", "Nominal Time", "Status"), ruler}
	for _, p := range reply.Actions {
		lines = append(lines, tabbed(p.ID, tables{zone: time.Local}.date(p.NominalTime), p.Status))
	}
	return strings.Join(lines, "\n")
}

func describeMissing(periods []api.Missing) string {
	var lines []string
	for _, p := range periods {
		if lines = append(lines, "", fmt.Sprint("CoordAction : ", p.Number)); p.BlockedOn != nil {
			lines = append(lines, "Blocked on  : "+*p.BlockedOn)
		}
		for _, input := range p.Inputs {
			lines = append(lines, "Dataset     : "+input.Name, "Pending Dependencies : ", "\t  "+strings.Join(input.Paths, "\n\t  "), "")
		}
	}
	return strings.Join(lines, "\n")
}

func describeDryRun(reply string) string {
	switch {
	case reply == "OK":
		return reply
	case strings.Contains(reply, "<bundle-app"):
		return "***Bundle job after parsing: ***\n" + reply
	}
	parts := strings.Split(reply, "action for new instance")
	text := fmt.Sprintf("***coordJob after parsing: ***\n%s\n***total coord actions is %d ***", parts[0], len(parts)-1)
	for i, part := range parts[1:] {
		text += fmt.Sprintf("\n%s\ncoordAction instance: %d:\n%s", ruler, i+1, part)
	}
	return text
}
