package api

import (
	"cmp"
	"time"

	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

// These calls are Howdah's own, under /howdah/v1.

func (a *api) why(c *call) error {
	explanation, err := a.Server.Inspector().Why(c.Context(), c.param("run"))
	return c.replyUnless(err, explanation)
}

func (a *api) backfill(c *call) error {
	concurrency, err := c.number("concurrency", 1)
	order := cmp.Or(c.param("order"), "oldest")
	if order != "oldest" && order != "newest" {
		err = service.Refusef("E0303", "the order is oldest or newest, not %q", order)
	}
	if err != nil {
		return err
	}
	result, err := a.Server.Backfill(c.Context(), c.caller, service.BackfillRequest{
		Job: c.param("job"), From: c.param("from"), To: c.param("to"), Take: props.List(c.param("take")),
		Concurrency: concurrency, NewestFirst: order == "newest", Clean: c.flag("clean"), DryRun: c.flag("dryrun"),
	})
	return c.replyUnless(err, result)
}

func (a *api) backfills(c *call) error {
	all, err := a.Server.Backfills(c.Context(), c.param("job"))
	return c.replyUnless(err, all)
}

func (a *api) callOffBackfill(c *call) error {
	number, err := c.number("number", 0)
	if err == nil {
		err = a.Server.CallOffBackfill(c.Context(), c.caller, c.param("job"), number)
	}
	if err != nil {
		return err
	}
	return a.backfills(c)
}

func (a *api) locks(c *call) error {
	locks, err := a.Server.Locks(c.Context())
	return c.replyUnless(err, locks)
}

func (a *api) releaseLock(c *call) error {
	holder, err := a.Server.ReleaseLock(c.Context(), c.caller, c.param("name"))
	return c.replyUnless(err, map[string]string{"holder": holder})
}

// Alert is one entry in the reply to /howdah/v1/alerts.
type Alert struct {
	Seq     int       `json:"seq"`
	At      time.Time `json:"at"`
	Kind    string    `json:"kind"`
	Subject string    `json:"subject"`
	Message string    `json:"message"`
}

func (a *api) alerts(c *call) error {
	after, err := c.number("after", 0)
	if err != nil {
		return err
	}
	stored, err := a.Server.Runs().Alerts(c.Context(), after, defaultPeriods)
	alerts := make([]Alert, len(stored))
	for i, alert := range stored {
		alerts[i] = Alert{alert.Seq, alert.At.UTC(), alert.Kind, alert.Subject, alert.Message}
	}
	return c.replyUnless(err, alerts)
}
