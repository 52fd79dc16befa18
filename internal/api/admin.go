package api

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/service"
)

// OozieVersion is the version of Oozie whose API this is. Clients pick their features by it.
const OozieVersion = "5.2.1"

// BuildInfo describes this binary, under Oozie's names.
func BuildInfo() map[string]string {
	info := map[string]string{"build.version": OozieVersion, "howdah.version": "unknown", "vc.url": "github.com/howdah-dev/howdah", "vc.revision": "unknown", "build.time": "unknown"}
	if build, ok := debug.ReadBuildInfo(); ok {
		info["howdah.version"] = build.Main.Version
		for _, setting := range build.Settings {
			if name := map[string]string{"vcs.revision": "vc.revision", "vcs.time": "build.time"}[setting.Key]; name != "" {
				info[name] = setting.Value
			}
		}
	}
	return info
}

func (a *api) admin(c *call) error {
	var value any
	switch resource := c.PathValue("resource"); resource {
	case "status":
		value = map[string]string{"systemMode": a.Server.Mode()}
	case "build-version":
		value = map[string]any{"buildVersion": OozieVersion, "buildInfo": BuildInfo()}
	case "os-env":
		value = map[string]string{} // it may hold secrets
	case "java-sys-properties":
		value = map[string]string{"os.name": runtime.GOOS, "os.arch": runtime.GOARCH}
	case "configuration":
		value = a.configuration()
	case "available-timezones":
		value = map[string][]Zone{resource: Zones()}
	case "available-oozie-servers":
		host, _ := os.Hostname()
		value = map[string]string{cmp.Or(host, "localhost"): a.URL}
	case "list_sharelib":
		libraries, err := a.Server.ShareLibs(c.Context(), c.caller, c.param("lib"))
		return c.replyUnless(err, map[string]any{"sharelib": libraries})
	case "update_sharelib":
		// Each attempt looks for the newest version itself, so there is only that to report.
		dir, err := a.Server.ShareLibDir(c.Context(), c.caller)
		return c.replyUnless(err, []any{map[string]any{"sharelibUpdate": map[string]string{"host": a.URL, "status": "Successful", "sharelibDirOld": dir, "sharelibDirNew": dir}}})
	case "queue-dump":
		return a.queueDump(c)
	case "instrumentation":
		value = map[string][]string{"counters": {}, "variables": {}, "samplers": {}, "timers": {}}
	case "prometheus":
		return a.metrics(c)
	case "jmsinfo":
		return service.Refusef("E1601", "JMS is not set up: Howdah sends no JMS messages")
	default:
		return service.Refusef("E0301", "there is no admin resource %q", resource)
	}
	return c.reply(http.StatusOK, value)
}

func (a *api) configuration() map[string]string {
	settings := a.Server.Settings
	return map[string]string{
		"oozie.base.url":                        a.URL,
		"oozie.system.id":                       "oozie-howd",
		"oozie.processing.timezone":             "UTC",
		"oozie.service.PurgeService.older.than": strconv.Itoa(int(time.Duration(settings.Retention.Keep).Hours() / 24)),
		"howdah.parallel":                       strconv.Itoa(settings.Parallel),
		"howdah.max_runs":                       strconv.Itoa(settings.MaxRuns),
	}
}

func (a *api) setMode(c *call) error {
	return a.Server.SetMode(c.Context(), c.caller, strings.ToUpper(c.param("systemmode")))
}

func (a *api) purge(c *call) error {
	keep := cmp.Or(time.Duration(a.Server.Settings.Retention.Keep), -1)
	ages := map[string]time.Duration{"wf": keep, "coord": keep, "bundle": keep}
	for name := range ages {
		if text := c.param(name); text != "" {
			days, err := strconv.ParseUint(text, 10, 16)
			if err != nil {
				return service.Refusef("E0303", "%s is %q, not a number of days", name, text)
			}
			ages[name] = time.Duration(days) * 24 * time.Hour
		}
	}
	if max(ages["wf"], ages["coord"], ages["bundle"]) < 0 {
		return service.Refusef("E0303", "runs are kept forever; say with wf=DAYS which to purge")
	}
	var runs int
	var runsErr error
	if ages["wf"] >= 0 {
		runs, runsErr = a.Server.Purge(c.Context(), ages["wf"])
	}
	jobs, err := a.Server.PurgeJobs(c.Context(), ages["coord"], ages["bundle"])
	return c.replyUnless(cmp.Or(runsErr, err), map[string]any{"purge": "Purge command executed successfully", "purged": runs + jobs})
}

func (a *api) queueDump(c *call) error {
	load, err := a.Server.Load(c.Context())
	if err != nil {
		return err
	}
	queue := []map[string]string{}
	if load.Waiting > 0 {
		queue = append(queue, map[string]string{"callable": fmt.Sprintf("%d steps wait for a slot", load.Waiting)})
	}
	return c.reply(http.StatusOK, map[string]any{"queueDump": queue, "uniqueMapDump": []string{}})
}

type gauge struct {
	name  string
	value int
}

func (a *api) gauges(c *call) ([]gauge, error) {
	load, err := a.Server.Load(c.Context())
	return []gauge{
		{"howdah_runs_running", load.Runs}, {"howdah_steps_executing", load.Executing}, {"howdah_steps_waiting", load.Waiting}, {"howdah_coordinators_live", load.Schedules},
	}, err
}

func (a *api) metrics(c *call) error {
	gauges, err := a.gauges(c)
	if err != nil {
		return err
	}
	var text []byte
	for _, g := range gauges {
		text = fmt.Appendf(text, "# TYPE %s gauge\n%[1]s %d\n", g.name, g.value)
	}
	return c.send("text/plain; version=0.0.4; charset=utf-8", text)
}

func (a *api) oozieMetrics(c *call) error {
	gauges, err := a.gauges(c)
	if err != nil {
		return err
	}
	values, none := map[string]any{}, map[string]any{}
	for _, g := range gauges {
		values[g.name] = map[string]int{"value": g.value}
	}
	return c.reply(http.StatusOK, map[string]any{"gauges": values, "counters": none, "timers": none, "histograms": none})
}

// health needs no token, so it says nothing but yes or no.
func (a *api) health(w http.ResponseWriter, r *http.Request) {
	if _, err := a.Server.Load(r.Context()); err != nil {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}
