package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
)

// tables lays jobs out exactly as Oozie's client does, since scripts cut its output up by column and line.
type tables struct {
	zone    *time.Location
	verbose bool
}

var ruler = strings.Repeat("-", 132)

func cell(text *string) string {
	if text == nil || *text == "" {
		return "-"
	}
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(*text)
}

func (t tables) date(text *string) string {
	at, err := time.Parse(api.DateLayout, cell(text))
	switch {
	case err != nil:
		return "-"
	case t.verbose:
		return api.FormatIn(at, "2006-01-02 15:04:05 MST", t.zone)
	}
	return api.FormatIn(at, "2006-01-02 15:04 MST", t.zone)
}

// ruled puts a ruler after each row.
func ruled(rows []string) string { return strings.Join(rows, "\n"+ruler+"\n") + "\n" + ruler }

func tabbed(cells ...string) string { return strings.Join(cells, "\t") }

func (t tables) job(job api.Job) string {
	text := fmt.Sprintf("Job ID : %s\n%s\nWorkflow Name : %s\nApp Path      : %s\nStatus        : %s\nRun           : %d\nUser          : %s\n"+
		"Group         : %s\nCreated       : %s\nStarted       : %s\nLast Modified : %s\nEnded         : %s\nCoordAction ID: %s\n",
		job.ID, ruler, cell(&job.AppName), cell(&job.AppPath), job.Status, job.Run, cell(&job.User),
		cell(job.Group), t.date(job.CreatedTime), t.date(job.StartTime), t.date(job.LastModTime), t.date(job.EndTime), cell(job.ParentID))
	if len(job.Actions) == 0 {
		return text + ruler + "\n"
	}
	const columns = "%-78s%-10s%-23s%-11s%-10s"
	rows := []string{"Actions", fmt.Sprintf(columns, "ID", "Status", "Ext ID", "Ext Status", "Err Code")}
	if t.verbose {
		rows[1] = tabbed("ID", "Console URL", "Error Code", "Error Message", "External ID", "External Status", "Name", "Retries", "Tracker URI", "Type", "Started", "Status", "Ended")
	}
	for _, a := range job.Actions {
		row := fmt.Sprintf(columns, a.ID, a.Status, cell(a.ExternalID), cell(a.ExternalStatus), cell(a.ErrorCode))
		if t.verbose {
			row = tabbed(a.ID, cell(a.ConsoleURL), cell(a.ErrorCode), cell(a.ErrorMessage), cell(a.ExternalID), cell(a.ExternalStatus), a.Name,
				fmt.Sprint(a.Retries), cell(a.TrackerURI), a.Type, t.date(a.StartTime), a.Status, t.date(a.EndTime))
		}
		rows = append(rows, row)
	}
	return text + "\n" + ruled(rows) + "\n"
}

func (t tables) action(a api.Action) string {
	text := fmt.Sprintf("Console URL       : %s\nError Code        : %s\nError Message     : %s\nExternal ID       : %s\nExternal Status   : %s\n"+
		"Name              : %s\nRetries           : %d\nTracker URI       : %s\nType              : %s\nStarted           : %s\nStatus            : %s\nEnded             : %s",
		cell(a.ConsoleURL), cell(a.ErrorCode), cell(a.ErrorMessage), cell(a.ExternalID), cell(a.ExternalStatus),
		a.Name, a.UserRetryCount, cell(a.TrackerURI), a.Type, t.date(a.StartTime), a.Status, t.date(a.EndTime))
	if t.verbose {
		text += "\nExternal Stats    : null\nExternal ChildIDs : " + *cmp.Or(a.ExternalChildIDs, new("null"))
	}
	return ruled([]string{"ID : " + a.ID, text})
}

func (tables) tries(id string, tries []api.Try) string {
	rows := []string{"ID : " + id}
	if len(tries) == 0 {
		rows[0] += "\nNo Retries"
	}
	for _, try := range tries {
		rows = append(rows, fmt.Sprintf("Attempt        : %s\nStart Time     : %s\nEnd Time       : %s", try.Attempt, try.StartTime, cmp.Or(try.EndTime, "null")))
	}
	return ruled(rows)
}

func (t tables) jobs(jobs []api.Job) string {
	if len(jobs) == 0 {
		return "No Jobs match your criteria!"
	}
	const columns = "%-41s%-13s%-10s%-10s%-10s%-24s%-24s"
	rows := []string{fmt.Sprintf(columns, "Job ID", "App Name", "Status", "User", "Group", "Started", "Ended")}
	if t.verbose {
		rows[0] = tabbed("Job ID", "App Name", "App Path", "Console URL", "User", "Group", "Run", "Created", "Started", "Status", "Last Modified", "Ended")
	}
	for _, j := range jobs {
		row := fmt.Sprintf(columns, j.ID, cell(&j.AppName), j.Status, cell(&j.User), cell(j.Group), t.date(j.StartTime), t.date(j.EndTime))
		if t.verbose {
			row = tabbed(j.ID, cell(&j.AppName), cell(&j.AppPath), cell(j.ConsoleURL), cell(&j.User), cell(j.Group), fmt.Sprint(j.Run),
				t.date(j.CreatedTime), t.date(j.StartTime), j.Status, t.date(j.LastModTime), t.date(j.EndTime))
		}
		rows = append(rows, row)
	}
	return ruled(rows)
}
