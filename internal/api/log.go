package api

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/service"
)

// logLine is one line of a job's log. The log is written from the stored run whenever it is asked for, so the two cannot differ.
type logLine struct {
	at                time.Time
	level, node, text string
}

func runLog(state workflow.State) (lines []logLine) {
	for _, step := range state.Steps {
		if !step.Started.IsZero() {
			lines = append(lines, logLine{step.Started, "INFO", step.Node, fmt.Sprintf("Start action [%s@%s] of type %s, run %d, try %d", state.ID, step.Node, step.Type, step.Rerun, step.UserRetries+1)})
		}
		if !step.Status.Over() {
			continue
		}
		line := logLine{step.Ended, "INFO", step.Node, fmt.Sprintf("End action with status [%s], transition [%s]", step.Status, step.Transition)}
		if step.ErrorCode != "" {
			line.level, line.text = "WARN", fmt.Sprintf("%s, ErrorCode [%s], Message [%s]", line.text, step.ErrorCode, step.ErrorMessage)
		}
		lines = append(lines, line)
	}
	last := logLine{state.Modified, "INFO", "", fmt.Sprintf("Workflow is %s", state.Status)}
	if state.Message != "" {
		last.level, last.text = cmp.Or(map[workflow.Status]string{workflow.Failed: "ERROR"}[state.Status], "WARN"), last.text+": "+state.Message
	}
	return append(lines, last)
}

// logSubject is the job that a log is of.
type logSubject struct{ ID, Name, User, Group string }

func (c *call) showLog(kind string, job logSubject, events []logLine, audit []workflow.Audit) error {
	const layout = "2006-01-02 15:04:05,000"
	oneLine := strings.NewReplacer("\r", `\r`, "\n", `\n`) // so that users' text cannot forge a line
	var lines []string
	if kind == "auditlog" {
		for _, entry := range audit {
			lines = append(lines, oneLine.Replace(fmt.Sprintf("%s  INFO oozieaudit - IP [%s], USER [%s], GROUP [%s], APP [%s], JOBID [%s], OPERATION [%s], RESULT [SUCCESS]",
				entry.At.In(c.zone).Format(layout), entry.Source, entry.User, cmp.Or(job.Group, "null"), job.Name, job.ID, entry.Operation))+"\n")
		}
		return c.send("text/plain;charset=utf-8", []byte(strings.Join(lines, "")))
	}
	filter, err := readLogFilter(c.param("logfilter"))
	if err != nil {
		return err
	}
	var asked []logLine
	for _, entry := range audit {
		asked = append(asked, logLine{entry.At, "INFO", "", fmt.Sprintf("%s asked for by %s", entry.Operation, entry.User)})
	}
	events = append(asked, events...)
	slices.SortStableFunc(events, func(a, b logLine) int { return a.at.Compare(b.at) })
	for _, line := range events {
		action := "-"
		if line.node != "" {
			action = job.ID + "@" + line.node
		}
		text := oneLine.Replace(fmt.Sprintf("%s %5s Howdah - USER[%s] GROUP[%s] TOKEN[] APP[%s] JOB[%s] ACTION[%s] %s",
			line.at.In(c.zone).Format(layout), line.level, job.User, cmp.Or(job.Group, "-"), job.Name, job.ID, action, line.text))
		if (kind == "log" || line.level != "INFO") && filter.keeps(line.level, text, len(lines)) {
			lines = append(lines, text+"\n")
		}
	}
	return c.send("text/plain;charset=utf-8", []byte(strings.Join(lines, "")))
}

type logFilter struct {
	levels, text string
	limit        int
}

func readLogFilter(text string) (filter logFilter, err error) {
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ';' }) {
		switch name, value, _ := strings.Cut(pair, "="); strings.ToLower(name) {
		case "loglevel":
			filter.levels = strings.ToUpper(value)
		case "text":
			filter.text = value
		case "limit":
			filter.limit, err = strconv.Atoi(value)
		default:
			err = strconv.ErrSyntax
		}
		if err != nil {
			return filter, service.Refusef("E0302", "the log filter takes loglevel, text and limit, but not %q", pair)
		}
	}
	return filter, nil
}

func (f logFilter) keeps(level, text string, kept int) bool {
	return (f.levels == "" || strings.Contains(f.levels, level) || f.levels == "ALL") && strings.Contains(text, f.text) && (f.limit <= 0 || kept < f.limit)
}

// startedWriter knows whether it is too late to send an error.
type startedWriter struct {
	http.ResponseWriter
	started bool
}

func (w *startedWriter) Write(data []byte) (int, error) {
	w.started = true
	return w.ResponseWriter.Write(data)
}

func (a *api) logs(c *call) error {
	request := service.LogRequest{Run: c.param("run"), Step: c.param("step"), AllTries: c.param("all") == "true", Follow: c.param("follow") == "true"}
	out := &startedWriter{ResponseWriter: c.w}
	c.w.Header().Set("Content-Type", "text/plain;charset=utf-8")
	err := a.Server.Inspector().Logs(c.Context(), request, out, func() {
		out.started = true
		_ = http.NewResponseController(c.w).Flush() // if the client has gone, the context ends
	})
	if err != nil && out.started {
		panic(http.ErrAbortHandler) // breaks the reply off, so that it is not taken for the whole log
	}
	return err
}
