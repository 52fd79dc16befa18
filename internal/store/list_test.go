package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/store"
)

var epoch = time.Date(2026, 8, 1, 0, 0, 0, 0, time.UTC)

func put(t *testing.T, s *store.Store, records ...workflow.Record) {
	t.Helper()
	var changes []workflow.Change
	for _, record := range records {
		if record.Ended = (time.Time{}); record.Status.Over() {
			record.Ended = record.Modified
		}
		changes = append(changes, workflow.Change{Record: record, RecordChanged: true, Audit: []workflow.Audit{{Operation: "submit"}, {Operation: "start"}}})
	}
	if err := s.Commit(t.Context(), changes); err != nil {
		t.Fatal(err)
	}
}

func matches(f store.Filter, r workflow.Record) bool {
	in := func(values []string, value string) bool { return values == nil || slices.Contains(values, value) }
	return in(f.IDs, r.ID) && in(f.Names, r.Name) && in(f.Users, r.User) && in(f.Groups, r.Group) && in(f.Statuses, string(r.Status)) &&
		(strings.Contains(r.Name, f.Text) || strings.Contains(r.User, f.Text) || r.ID == f.Text) &&
		!r.Created.Before(f.From) && (f.To.IsZero() || !r.Created.After(f.To))
}

func testFilters(t *testing.T, open func() *store.Store) {
	s, luck := open(), rand.New(rand.NewPCG(1, 2))
	names, users := []string{"load", "load-2", "订单o%", "report"}, []string{"ann", "loader", "bo"}
	statuses := []string{"PREP", "RUNNING", "SUSPENDED", "SUCCEEDED", "SUCCEEDED", "KILLED", "FAILED"}
	pick := func(from []string) string { return from[luck.IntN(len(from))] }
	moment := func() time.Time { return epoch.Add(time.Duration(luck.IntN(30)) * 20 * time.Minute) }
	runs := make([]workflow.Record, 300)
	for i := range runs {
		runs[i] = workflow.Record{
			ID: fmt.Sprintf("%03d", i), Name: pick(names), User: pick(users), Group: pick(users), Status: workflow.Status(pick(statuses)),
			Created: moment(), Modified: moment(),
		}
	}
	put(t, s, runs...)
	for i := range runs[:100] { // reruns move a run from one count to another
		runs[i].Rerun, runs[i].Name, runs[i].Status = 1, pick(names), workflow.Status(pick(statuses))
	}
	put(t, s, runs[:100]...)

	some := func(from []string) (values []string) {
		for range max(0, luck.IntN(6)-3) {
			values = append(values, pick(from))
		}
		return values
	}
	for range 400 {
		f := store.Filter{Names: some(names), Users: some(users), Groups: some(users), Statuses: some(statuses), ByModified: luck.IntN(4) == 0}
		if luck.IntN(3) == 0 {
			f.From = moment()
		}
		if luck.IntN(3) == 0 {
			f.To = moment()
		}
		switch luck.IntN(8) {
		case 0:
			f.IDs = []string{"007", "150", "none"}
		case 1, 2:
			f.Text = pick([]string{"load", "o", "%", "rep", "007", "nothing"})
		}
		want := slices.DeleteFunc(slices.Clone(runs), func(r workflow.Record) bool { return !matches(f, r) })
		slices.SortFunc(want, func(a, b workflow.Record) int {
			if f.ByModified {
				return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.ID, a.ID))
			}
			return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(b.ID, a.ID))
		})
		offset := luck.IntN(3) * 4
		page, total, err := s.List(t.Context(), f, offset, 5)
		wantPage := want[min(offset, len(want)):min(offset+5, len(want))]
		if err != nil || total != len(want) || !slices.EqualFunc(page, wantPage, func(a, b workflow.Record) bool { return a.ID == b.ID }) {
			t.Fatalf("%+v: got %d of %d, %v; want %d of %d", f, len(page), total, err, len(wantPage), len(want))
		}
	}
}

func testPurge(t *testing.T, open func() *store.Store) {
	s, cutoff := open(), epoch.Add(time.Hour)
	run := func(id, parent string, status workflow.Status) workflow.Record {
		return workflow.Record{ID: id, ParentID: parent, Status: status, Created: epoch, Modified: epoch}
	}
	recent := run("recent", "", workflow.Succeeded)
	recent.Modified = cutoff
	put(t, s, recent, run("old", "", workflow.Killed), run("child", "old", workflow.Failed), run("grandchild", "child", workflow.Failed),
		run("live", "", workflow.Suspended), run("needed", "live", workflow.Succeeded),
		run("parent", "", workflow.Killed), run("rerunning", "parent", workflow.Running))
	candidates, err := s.EndedBefore(t.Context(), cutoff, workflow.Record{}, 10)
	if err != nil || len(candidates) != 2 {
		t.Fatal(candidates, err)
	}
	deleted, err := s.Purge(t.Context(), []string{candidates[0].ID, candidates[1].ID}, cutoff)
	_, total, listErr := s.List(t.Context(), store.Filter{}, 0, 1)
	audit, auditErr := s.Audit(t.Context(), "old")
	if fmt.Sprint(deleted) != "[old child grandchild]" || total != 5 || len(audit) > 0 || cmp.Or(err, listErr, auditErr) != nil {
		t.Error(deleted, total, audit, err, listErr, auditErr)
	}
}
