package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/service"
)

// bulkFilter picks periods in bundles, by name or id.
type bulkFilter struct {
	bundles, coordinators []string
	periods               service.PeriodFilter
}

func readBulkFilter(text string) (f bulkFilter, err error) {
	lists := map[string]*[]string{"bundle": &f.bundles, "coordinators": &f.coordinators, "actionstatus": &f.periods.Statuses}
	times := map[string]*time.Time{
		"startcreatedtime": &f.periods.CreatedFrom, "endcreatedtime": &f.periods.CreatedTo, "startscheduledtime": &f.periods.From, "endscheduledtime": &f.periods.To,
	}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case lists[name] != nil && value != "":
			*lists[name] = append(*lists[name], props.List(value)...)
		case times[name] != nil && value != "":
			*times[name], err = filterTime(value)
		default:
			err = service.Refusef("E0420", "the bulk filter cannot take %q; it takes bundle, coordinators, actionstatus, and start or end createdtime or scheduledtime", pair)
		}
		if err != nil {
			return f, err
		}
	}
	for _, status := range f.periods.Statuses {
		if !slices.Contains(strings.Fields(coordinator.PeriodStatuses), status) {
			return f, service.Refusef("E0420", "the status %q is none of %s", status, coordinator.PeriodStatuses)
		}
	}
	if len(f.bundles) == 0 || len(f.bundles)+len(f.periods.Statuses) > maxFilterValues {
		return f, service.Refusef("E0305", "the bulk filter needs bundle=NAME, with at most %d values", maxFilterValues)
	}
	if f.periods.Statuses == nil {
		f.periods.Statuses = []string{"KILLED", "FAILED"}
	}
	return f, nil
}

func (a *api) bulk(c *call) error {
	offset, offsetErr := c.number("offset", 1)
	limit, limitErr := c.number("len", defaultPage)
	f, err := readBulkFilter(c.param("bulk"))
	if err = cmp.Or(offsetErr, limitErr, err); err != nil {
		return err
	}
	ctx, runs := c.Context(), a.Server.Runs()
	named, _, namedErr := runs.ListJobs(ctx, true, service.Filter{Names: f.bundles}, 0, maxPage)
	numbered, _, err := runs.ListJobs(ctx, true, service.Filter{IDs: f.bundles}, 0, maxPage)
	if err = cmp.Or(namedErr, err); err == nil && len(named)+len(numbered) == 0 {
		err = service.Refusef("E0603", "there is no bundle %s", strings.Join(f.bundles, " or "))
	}
	entryOf := map[string]BulkEntry{}
	for _, bundle := range append(named, numbered...) {
		members, membersErr := runs.Members(ctx, bundle.ID)
		for _, member := range members {
			if f.coordinators == nil || slices.Contains(f.coordinators, member.Name) || slices.Contains(f.coordinators, member.ID) {
				f.periods.Jobs = append(f.periods.Jobs, member.ID)
				entryOf[member.ID] = BulkEntry{Bundle: newBundle(bundle, c.zone), Coordinator: newCoordinator(member, c.zone)}
			}
		}
		err = cmp.Or(err, membersErr)
	}
	limit = min(limit, maxPage)
	total, countErr := runs.CountPeriods(ctx, f.periods)
	periods, pageErr := runs.Periods(ctx, f.periods, offset-1, limit)
	entries := describeAll(periods, c.zone, func(period *coordinator.Period, zone *time.Location) BulkEntry {
		entry := entryOf[period.JobID]
		entry.Action = newPeriod(period, zone)
		return entry
	})
	return c.replyUnless(cmp.Or(err, countErr, pageErr), map[string]any{"total": total, "offset": offset, "len": limit, "bulkresponses": entries})
}
