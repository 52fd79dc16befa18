package api

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/graph"
	"github.com/howdah-dev/howdah/internal/service"
)

func (a *api) change(c *call) error {
	id, action := c.PathValue("id"), c.param("action")
	if job, _, _ := strings.Cut(id, "@"); service.IsScheduled(job) {
		return a.changeScheduled(c)
	}
	if action != "rerun" {
		return a.Server.Tell(c.Context(), c.caller, id, action)
	}
	conf, err := c.configuration()
	if err != nil {
		return err
	}
	return a.Server.Rerun(c.Context(), c.caller, id, conf)
}

func (a *api) show(c *call) error {
	id, node, isAction := strings.Cut(c.PathValue("id"), "@")
	what := cmp.Or(c.param("show"), "info")
	if service.IsScheduled(id) {
		return a.showScheduled(c, what)
	}
	if what == "status" && !isAction {
		run, err := a.Server.Runs().Record(c.Context(), id)
		if err != nil {
			return err
		}
		return c.reply(http.StatusOK, map[string]workflow.Status{"status": run.Status})
	}
	state, err := a.Server.Runs().Load(c.Context(), id)
	switch {
	case err != nil:
		return err
	case isAction:
		return c.showAction(state, node, what)
	case what == "info":
		return c.showInfo(state)
	case what == "definition":
		return c.send("application/xml", state.Inputs.Definition)
	case what == "graph":
		return c.showGraph(state)
	case what == "log" || what == "errorlog" || what == "auditlog":
		audit, err := a.Server.Runs().Audit(c.Context(), id)
		if err != nil {
			return err
		}
		return c.showLog(what, logSubject{state.ID, state.Name, state.User, state.Group}, runLog(state), audit)
	}
	return service.Refusef("E0303", "a workflow cannot show %q; it has info, status, definition, log, errorlog, auditlog and graph", what)
}

func (c *call) send(contentType string, content []byte) error {
	c.w.Header().Set("Content-Type", contentType)
	_, _ = c.w.Write(content) // the client has gone
	return nil
}

func (c *call) showInfo(state workflow.State) error {
	offset, offsetErr := c.number("offset", 1)
	limit, limitErr := c.number("len", math.MaxInt32)
	if err := cmp.Or(offsetErr, limitErr); err != nil {
		return err
	}
	job := NewJob(state, c.zone)
	job.Actions = job.Actions[min(offset-1, len(job.Actions)):min(offset-1+limit, len(job.Actions))]
	return c.reply(http.StatusOK, job)
}

// Try is one attempt in the history of an action.
type Try struct {
	Attempt      string `json:"attempt"`
	Run          string `json:"run"`
	Status       string `json:"status"`
	StartTime    string `json:"startTime"`
	EndTime      string `json:"endTime,omitempty"`
	ErrorCode    string `json:"errorCode,omitempty"`
	ErrorMessage string `json:"errorMessage,omitempty"`
}

func (c *call) showAction(state workflow.State, node, what string) error {
	steps := slices.DeleteFunc(state.Steps, func(step *workflow.Step) bool { return step.Node != node })
	if len(steps) == 0 {
		return service.Refusef("E0605", "Action does not exist: %s@%s", state.ID, node)
	}
	switch last := steps[len(steps)-1]; what {
	case "info":
		return c.reply(http.StatusOK, newAction(state.ID, last, state.Inputs.Masker(), c.zone))
	case "status":
		return c.reply(http.StatusOK, map[string]workflow.StepStatus{"status": last.Status})
	case "retries":
		tries := []Try{}
		for _, step := range steps {
			if len(steps) == 1 || step.Started.IsZero() { // as in Oozie, one try is no retries
				continue
			}
			tries = append(tries, Try{
				Attempt: strconv.Itoa(len(tries) + 1), Run: strconv.Itoa(step.Rerun), Status: string(step.Status), StartTime: *date(step.Started, c.zone),
				EndTime: *cmp.Or(date(step.Ended, c.zone), new("")), ErrorCode: step.ErrorCode, ErrorMessage: step.ErrorMessage,
			})
		}
		return c.reply(http.StatusOK, map[string][]Try{"retries": tries})
	}
	return service.Refusef("E0303", "an action cannot show %q; it has info, status and retries", what)
}

func (c *call) showGraph(state workflow.State) error {
	definition, err := app.Reparse(state.Inputs)
	if err != nil {
		return err
	}
	g := graph.New(definition, state.Steps, slices.Contains([]string{"1", "yes", "true"}, strings.ToLower(c.param("show-kill"))))
	var write func(io.Writer) error
	var contentType string
	switch format := strings.ToLower(c.param("format")); format {
	case "", "png":
		write, contentType = g.PNG, "image/png"
	case "svg":
		write, contentType = g.SVG, "image/svg+xml"
	case "dot":
		write, contentType = g.DOT, "text/plain;charset=utf-8"
	default:
		return service.Refusef("E0303", "the format %q is none of png, svg and dot", format)
	}
	var content bytes.Buffer
	if err := write(&content); errors.Is(err, graph.ErrTooLarge) {
		return service.Refusef("E0307", "%v", err)
	} else if err != nil {
		return err
	}
	return c.send(contentType, content.Bytes())
}
