package api

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

// flag reads a parameter that is true or false.
func (c *call) flag(name string) bool { return strings.EqualFold(c.param(name), "true") }

// scope reads Oozie's type and scope. A period's id is a scope too.
func (c *call) scope() (id string, scope service.Scope, err error) {
	id, number, _ := strings.Cut(c.PathValue("id"), "@")
	switch kind := c.param("type"); {
	case c.param("scope") == "":
		scope.Actions = number
	case kind == "action":
		scope.Actions = c.param("scope")
	case kind == "date":
		scope.Dates = c.param("scope")
	default:
		err = service.Refusef("E0302", "the type of a scope is action or date, not %q", kind)
	}
	return id, scope, err
}

// optionalConfiguration is for calls that Oozie's client makes with a body or without.
func (c *call) optionalConfiguration() (props.Map, error) {
	if len(c.body) == 0 {
		return props.Map{}, nil
	}
	return c.configuration()
}

func (a *api) changeScheduled(c *call) error {
	id, scope, scopeErr := c.scope()
	conf, confErr := c.optionalConfiguration()
	if err := cmp.Or(scopeErr, confErr); err != nil {
		return err
	}
	ctx, whole := c.Context(), scope.String() == ""
	options := service.RerunOptions{Refresh: c.flag("refresh"), NoCleanup: c.flag("nocleanup"), Failed: c.flag("failed"), Properties: conf}
	var changed service.Reran
	var err error
	switch action := c.param("action"); {
	case action == "coord-rerun" && coordinator.IsID(id):
		changed, err = a.Server.RerunPeriods(ctx, c.caller, id, scope, options)
	case action == "bundle-rerun" && coordinator.IsBundleID(id):
		changed, err = a.Server.RerunBundle(ctx, c.caller, id, props.List(c.param("coord-scope")), c.param("date-scope"), options)
	case action == "kill" && (!whole || c.param("type") != ""): // an empty scope must not come to mean the whole job
		changed.Periods, err = a.Server.KillPeriods(ctx, c.caller, id, scope)
	case action == "ignore" && !whole:
		changed.Periods, err = a.Server.Ignore(ctx, c.caller, id, scope)
	case !whole:
		err = service.Refusef("E0303", "single actions can be killed, ignored and rerun, but not told to %q", action)
	case action == "ignore":
		err = a.Server.Change(ctx, c.caller, id, "status=IGNORED")
	case action == "change":
		return a.Server.Change(ctx, c.caller, id, c.param("value"))
	case action == "update":
		return a.update(c, id, conf)
	default:
		return a.Server.Tell(ctx, c.caller, id, action)
	}
	if err != nil {
		return err
	}
	return c.reply(http.StatusOK, Periods{describeAll(changed.Periods, c.zone, newPeriod), changed.Deleted})
}

// Update is the reply to action=update.
type Update struct {
	Update struct {
		Diff string `json:"diff"`
	} `json:"update"`
}

func (a *api) update(c *call, id string, conf props.Map) (err error) {
	var reply Update
	if reply.Update.Diff, err = a.Server.Update(c.Context(), c.caller, id, service.UpdateRequest{Properties: conf, Merge: c.flag("merge"), DryRun: c.flag("dryrun")}); err != nil {
		return err
	}
	if c.param("diff") != "" && !c.flag("diff") {
		reply.Update.Diff = ""
	}
	return c.reply(http.StatusOK, reply)
}
