// Package api serves Oozie's web services API, and the few calls that are Howdah's own.
// Its handlers decode, call the service, and encode.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/howdah-dev/howdah/internal/auth"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/service"
)

// The headers in which Oozie's clients look for an error.
const (
	ErrorCodeHeader    = "oozie-error-code"
	ErrorMessageHeader = "oozie-error-message"
)

const (
	// maxBody is the largest request, and bodyBudget how much all requests in hand may hold.
	maxBody    = 8 << 20
	bodyBudget = 64 << 20
	// leastWeight stands for what even a small submission costs while it is handled.
	leastWeight = 256 << 10
	bodyTimeout = 30 * time.Second
)

// Config is what the API is made of.
type Config struct {
	Server *service.Server
	Keys   *auth.Keys
	Log    *slog.Logger
	// URL is the server's own address, and Hosts are the names that requests may use for it.
	URL   string
	Hosts []string
}

type api struct {
	Config
	bodies *semaphore.Weighted
}

// call is one request from a known user.
type call struct {
	*http.Request
	w      http.ResponseWriter
	caller service.Caller
	zone   *time.Location
	body   []byte
}

type handler func(*call) error

// New returns the server's handler.
func New(config Config) http.Handler {
	a := &api{Config: config, bodies: semaphore.NewWeighted(bodyBudget)}
	mux := http.NewServeMux()
	routes := map[string]handler{
		"GET /oozie/versions":         func(c *call) error { return c.reply(http.StatusOK, []int{1, 2}) },
		"GET /howdah/v1/why":          a.why,
		"GET /howdah/v1/logs":         a.logs,
		"GET /howdah/v1/backfills":    a.backfills,
		"POST /howdah/v1/backfills":   a.writing(a.backfill),
		"DELETE /howdah/v1/backfills": a.writing(a.callOffBackfill),
		"GET /howdah/v1/locks":        a.locks,
		"DELETE /howdah/v1/locks":     a.writing(a.releaseLock),
		"GET /howdah/v1/alerts":       a.alerts,
		"GET /metrics":                a.metrics,
		"GET /{$}":                    toJobs,
		"GET /oozie/{$}":              toJobs,
		"POST /oozie/v2/validate":     a.validate,
		"PUT /oozie/v2/admin/purge":   a.purge,
		"GET /oozie/v2/admin/metrics": a.oozieMetrics,
		"/": func(c *call) error {
			return statusError{http.StatusNotFound, "E0301", "there is no " + c.Method + " " + c.URL.Path}
		},
	}
	for _, version := range []string{"/oozie/v1", "/oozie/v2"} {
		routes["GET "+version+"/admin/{resource}"] = a.admin
		routes["PUT "+version+"/admin/status"] = a.setMode
		routes["GET "+version+"/job/{id}"] = a.show
		routes["PUT "+version+"/job/{id}"] = a.writing(a.change)
		for _, jobs := range []string{"/jobs", "/jobs/{$}"} {
			routes["GET "+version+jobs] = a.list
			routes["POST "+version+jobs] = a.writing(a.submit)
			routes["PUT "+version+jobs] = a.writing(a.changeAll)
		}
	}
	for pattern, handle := range routes {
		mux.Handle(pattern, a.serve(handle))
	}
	mux.HandleFunc("GET /healthz", a.health)
	mux.HandleFunc("GET /login", a.login)
	return a.guard(mux)
}

// toJobs stands at the console's address.
func toJobs(c *call) error {
	http.Redirect(c.w, c.Request, "/oozie/v2/jobs", http.StatusFound)
	return nil
}

func (a *api) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &call{Request: r, w: w}
		err := a.authenticate(c)
		if err == nil && r.ParseForm() != nil {
			err = service.Refusef("E0302", "the query cannot be read; write a ; in it as %%3B, and a %% as %%25")
		}
		if err == nil {
			c.zone, err = ParseZone(c.param("timezone"))
		}
		if err == nil {
			err = a.withBody(c, handle)
		}
		if err != nil {
			a.fail(w, r, err)
		}
	})
}

// withBody makes a flood of requests wait in their sockets rather than in our memory.
func (a *api) withBody(c *call, handle handler) (err error) {
	tooLarge := statusError{http.StatusRequestEntityTooLarge, "E0736", fmt.Sprintf("the request is larger than the limit of %d MiB", maxBody>>20)}
	weight := max(c.ContentLength, leastWeight)
	switch {
	case c.ContentLength == 0:
		return handle(c)
	case c.ContentLength > maxBody:
		return tooLarge
	case c.ContentLength < 0:
		weight = maxBody / 8
	}
	if err := a.bodies.Acquire(c.Context(), weight); err != nil {
		return err
	}
	defer a.bodies.Release(weight)
	control := http.NewResponseController(c.w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout)) // every server of ours supports it
	c.body, err = io.ReadAll(http.MaxBytesReader(c.w, c.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	}
	if err != nil {
		return service.Refusef("E0307", "the request's body cannot be read: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return handle(c)
}

func (a *api) writing(handle handler) handler {
	return func(c *call) error {
		if mode := a.Server.Mode(); mode != service.ModeNormal {
			return statusError{http.StatusServiceUnavailable, "E0002", "the server is in " + mode}
		}
		return handle(c)
	}
}

func (c *call) param(name string) string { return c.Form.Get(name) }

// number reads a parameter that counts from 1. As in Oozie, less than that means the default.
func (c *call) number(name string, otherwise int) (int, error) {
	if c.param(name) == "" {
		return otherwise, nil
	}
	value, err := strconv.ParseInt(c.param(name), 10, 32)
	if err != nil {
		return 0, service.Refusef("E0303", "%s is %q, not a whole number", name, c.param(name))
	}
	if value < 1 {
		return otherwise, nil
	}
	return int(value), nil
}

func (c *call) reply(status int, value any) error {
	c.w.Header().Set("Content-Type", "application/json;charset=utf-8")
	c.w.WriteHeader(status)
	encoder := json.NewEncoder(c.w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the client has gone
	return nil
}

// statusError is an error with a status other than 400.
type statusError struct {
	status        int
	code, message string
}

func (e statusError) Error() string { return e.message }

func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	failure, known := errors.AsType[statusError](err)
	refusal, refused := errors.AsType[*service.Refusal](err)
	problems, invalid := errors.AsType[diag.List](err)
	switch {
	case known:
	case errors.Is(err, service.ErrUnavailable), errors.Is(err, service.ErrUnreachable), errors.Is(err, service.ErrStopping), errors.Is(err, context.Canceled):
		failure = statusError{http.StatusServiceUnavailable, "E0603", err.Error()}
	case refused:
		failure = statusError{http.StatusBadRequest, refusal.Code, refusal.Message}
	case invalid:
		failure = statusError{http.StatusBadRequest, problems[0].Code, problems[:min(len(problems), 100)].Error()}
	case errors.Is(err, service.ErrNotFound):
		failure = statusError{http.StatusBadRequest, "E0604", "Job does not exist: " + strings.TrimPrefix(err.Error(), service.ErrNotFound.Error()+": ")}
	default:
		a.Log.Error("a request failed", "method", r.Method, "path", r.URL.Path, "cause", err)
		failure = statusError{http.StatusInternalServerError, "E0603", err.Error()}
	}
	header := w.Header()
	header[ErrorCodeHeader] = []string{failure.code}
	header[ErrorMessageHeader] = []string{failure.code + ": " + headerText(failure.message)}
	_ = (&call{w: w}).reply(failure.status, Error{failure.status, failure.code, failure.message})
}

// Error is the body of a reply that failed.
type Error struct {
	Status  int    `json:"httpStatusCode"`
	Code    string `json:"errorCode"`
	Message string `json:"errorMessage"`
}

// headerText makes users' text one short line of ASCII.
func headerText(text string) string {
	const longest = 2000
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\n", "; ") {
		switch {
		case out.Len() > longest:
			return out.String() + "..."
		case r < ' ' || r > '~':
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
