package api

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

const (
	defaultPage = 50
	// maxPage is the most jobs in one reply. The reply's len says how many it may hold.
	maxPage = 10_000
	// maxFilterValues bounds the size of a list's query.
	maxFilterValues = 150
)

func (c *call) needXML() error {
	if kind, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type")); kind != "application/xml" && kind != "text/xml" {
		return service.Refusef("E0300", "the Content-Type is %q, not application/xml", c.Header.Get("Content-Type"))
	}
	return nil
}

func (c *call) configuration() (props.Map, error) {
	if err := c.needXML(); err != nil {
		return nil, err
	}
	conf, problems := oozie.ReadConfiguration("request", c.body)
	return conf, problems.Err()
}

func (a *api) submit(c *call) error {
	conf, err := c.configuration()
	if err != nil {
		return err
	}
	var id string
	switch action, kind := c.param("action"), c.param("jobtype"); {
	case kind != "" && kind != "wf":
		id, err = a.Server.SubmitProxy(c.Context(), c.caller, kind, conf)
	case action == "dryrun":
		id, err = a.Server.Check(c.Context(), c.caller, conf)
	case action == "" || action == "start":
		id, err = a.Server.Submit(c.Context(), c.caller, conf, action == "start")
	default:
		return service.Refusef("E0303", "a submission's action is start or dryrun, not %q", action)
	}
	if err != nil {
		return err
	}
	return c.reply(http.StatusCreated, map[string]string{"id": id})
}

func (a *api) validate(c *call) error {
	if err := c.needXML(); err != nil {
		return err
	}
	if err := a.Server.CheckDefinition(c.Context(), c.caller, cmp.Or(c.param("file"), "request"), c.body); err != nil {
		return err
	}
	return c.reply(http.StatusOK, map[string]string{"validate": "Valid workflow-app"})
}

// selection is a page of the jobs that match a filter.
type selection struct {
	filter service.Filter
	// kind is "wf", "coordinator" or "bundle".
	kind          string
	offset, limit int
}

func (c *call) selection() (s selection, err error) {
	s.kind = cmp.Or(c.param("jobtype"), "wf")
	if s.offset, err = c.number("offset", 1); err != nil {
		return s, err
	}
	if s.limit, err = c.number("len", defaultPage); err != nil {
		return s, err
	}
	s.limit = min(s.limit, maxPage)
	pairs := strings.FieldsFunc(c.param("filter"), func(r rune) bool { return r == ';' })
	if len(pairs) > maxFilterValues {
		return s, service.Refusef("E0420", "the filter has more parts than the limit of %d", maxFilterValues)
	}
	// The type comes first, as it decides which statuses there are.
	for i, pair := range pairs {
		if strings.HasPrefix(strings.ToLower(pair), "type=") {
			pairs[0], pairs[i] = pairs[i], pairs[0]
		}
	}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if err := s.add(strings.ToLower(strings.TrimSpace(name)), value); err != nil {
			return s, err
		}
	}
	switch kind := strings.ToLower(s.kind); {
	case kind == "wf" || kind == "workflow":
		s.kind = "wf"
	case strings.HasPrefix(kind, "coord"):
		s.kind = "coordinator"
	case kind == "bundle":
		s.kind = kind
	default:
		err = service.Refusef("E0303", "the job type %q is none of wf, coordinator and bundle", s.kind)
	}
	return s, cmp.Or(err, s.settleFrequency())
}

// settleFrequency puts a frequency in the unit in which it is stored.
func (s *selection) settleFrequency() error {
	f := &s.filter
	count, err := strconv.Atoi(f.Frequency)
	unit := strings.ToUpper(strings.TrimSuffix(cmp.Or(f.Unit, "minutes"), "s"))
	switch {
	case f.Frequency == "" && f.Unit == "":
	case err != nil || !slices.Contains(strings.Fields("MINUTE HOUR DAY MONTH"), unit):
		return service.Refusef("E0420", "frequency takes a number, and unit one of minutes, hours, days and months")
	case unit == "HOUR":
		f.Frequency, f.Unit = strconv.Itoa(60*count), "MINUTE"
	default:
		f.Unit = unit
	}
	return nil
}

func (s *selection) add(name, value string) (err error) {
	f := &s.filter
	lists := map[string]*[]string{"id": &f.IDs, "name": &f.Names, "user": &f.Users, "group": &f.Groups, "status": &f.Statuses}
	statuses, scheduled := coordinator.Statuses, !strings.EqualFold(s.kind, "wf") && !strings.EqualFold(s.kind, "workflow")
	if !scheduled {
		statuses = "PREP RUNNING SUSPENDED SUCCEEDED KILLED FAILED"
	}
	switch {
	case value == "":
		return service.Refusef("E0420", "the filter's part %q is not of the form name=value", name)
	case name == "status" && !slices.Contains(strings.Fields(statuses), value):
		return service.Refusef("E0420", "the status %q is none of %s", value, statuses)
	case lists[name] != nil:
		*lists[name] = append(*lists[name], value)
	case name == "text" && f.Text == "":
		f.Text = value
	case name == "frequency" && scheduled:
		f.Frequency = value
	case name == "unit" && scheduled:
		f.Unit = value
	case name == "type":
		s.kind = value
	case name == "startcreatedtime":
		f.From, err = filterTime(value)
	case name == "endcreatedtime":
		f.To, err = filterTime(value)
	case name == "sortby" && (strings.EqualFold(value, "lastModifiedTime") || strings.EqualFold(value, "createdTime")):
		f.ByModified = strings.EqualFold(value, "lastModifiedTime")
	default:
		known := strings.Fields("id name user group status text type startcreatedtime endcreatedtime sortby")
		return service.Refusef("E0420", "the filter cannot take %s=%s%s", name, value, diag.DidYouMean(name, slices.Values(known)))
	}
	return err
}

// filterTime reads an instant, or a time ago such as -2d.
func filterTime(text string) (time.Time, error) {
	unit := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute}[text[len(text)-1]]
	if count, err := strconv.Atoi(text[:len(text)-1]); err == nil && unit > 0 && count <= 0 {
		return time.Now().Add(time.Duration(max(count, -int(100*365*24*time.Hour/unit))) * unit), nil
	}
	if t, err := calendar.Parse(strings.ReplaceAll(text, " ", "+")); err == nil { // a + that was not escaped
		return t, nil
	}
	return time.Time{}, service.Refusef("E0420", "the time %q is neither like 2026-08-01T02:00Z nor like -2d, -12h or -30m", text)
}

func (c *call) replyPage(s selection, page []workflow.Record, total int) error {
	return c.reply(http.StatusOK, Jobs{Total: total, Offset: s.offset, Len: s.limit, Workflows: describeAll(page, c.zone, newSummary)})
}

func (c *call) replyScheduledPage(s selection, page []coordinator.Record, total int) error {
	reply := map[string]any{"total": total, "offset": s.offset, "len": s.limit}
	if s.kind == "bundle" {
		reply["bundlejobs"] = describeAll(page, c.zone, newBundle)
	} else {
		reply["coordinatorjobs"] = describeAll(page, c.zone, newCoordinator)
	}
	return c.reply(http.StatusOK, reply)
}

func (a *api) list(c *call) error {
	if c.Form.Has("external-id") {
		id, err := a.Server.Runs().ByExternalID(c.Context(), c.param("external-id"))
		if err != nil {
			return err
		}
		return c.reply(http.StatusOK, map[string]string{"id": id})
	}
	if c.Form.Has("bulk") {
		return a.bulk(c)
	}
	s, err := c.selection()
	if err != nil {
		return err
	}
	if s.kind != "wf" {
		page, total, err := a.Server.Runs().ListJobs(c.Context(), s.kind == "bundle", s.filter, s.offset-1, s.limit)
		if err != nil {
			return err
		}
		return c.replyScheduledPage(s, page, total)
	}
	page, total, err := a.Server.Runs().List(c.Context(), s.filter, s.offset-1, s.limit)
	if err != nil {
		return err
	}
	return c.replyPage(s, page, total)
}

func (a *api) changeAll(c *call) error {
	s, err := c.selection()
	switch f := s.filter; {
	case err != nil:
		return err
	case len(f.IDs)+len(f.Names)+len(f.Users)+len(f.Groups)+len(f.Statuses)+len(f.Text)+len(f.Frequency) == 0 && f.From.IsZero() && f.To.IsZero():
		return service.Refusef("E0420", "changing many jobs at once needs a filter")
	case s.kind != "wf":
		page, err := a.Server.TellAllScheduled(c.Context(), c.caller, c.param("action"), s.kind == "bundle", s.filter, s.offset-1, s.limit)
		if err != nil {
			return err
		}
		return c.replyScheduledPage(s, page, len(page))
	}
	page, err := a.Server.TellAll(c.Context(), c.caller, c.param("action"), s.filter, s.offset-1, s.limit)
	if err != nil {
		return err
	}
	return c.replyPage(s, page, len(page))
}
