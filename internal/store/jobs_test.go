package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// day 0 is the first instant of 1970, which is a time like any other.
func day(n int) time.Time { return time.Unix(int64(n)*86400, 0) }

func sampleJob() coordinator.Change {
	conf := props.Map{"k " + odd: odd}
	version := func(n int) *coordinator.Version {
		return &coordinator.Version{Number: n, AppPath: odd, File: odd + "f", Definition: []byte(odd), Includes: conf, Given: props.Map{"g": "1"}, Conf: conf}
	}
	period := func(n int, status coordinator.PeriodStatus) *coordinator.Period {
		return &coordinator.Period{JobID: "1-C", Number: n, Nominal: day(n - 1), Status: status, Version: 1, Created: day(n)}
	}
	return coordinator.Change{
		Record: coordinator.Record{
			ID: "1-C", Name: odd, User: odd, Group: odd, AppPath: odd, Status: coordinator.Suspended, Imposed: coordinator.Suspended, Message: odd, Version: 3,
			Start: day(0), End: day(9), Next: day(2), Created: day(3), Modified: day(4), BundleID: "0-B", Critical: true,
			Controls:  model.Controls{Timeout: -time.Minute, Concurrency: 2, Throttle: 3, Order: model.NewestFirst},
			Frequency: "1", Unit: "DAY", Zone: "UTC", Closed: true, LastNumber: 4, LastBackfill: 2, Tally: coordinator.Tally{Good: 1, Failed: 2, Killed: 3, TimedOut: 4},
		},
		Versions:  []*coordinator.Version{version(1), version(2), version(3)},
		Backfills: []*coordinator.Backfill{{Number: 1, From: day(0), To: day(1)}, {Number: 2, From: day(-1), To: day(5), Missing: true, Rest: true, Concurrency: 3, NewestFirst: true, User: odd, Created: day(6)}},
		Periods: []*coordinator.Period{period(1, coordinator.PeriodSucceeded), period(2, coordinator.PeriodFailed), {
			JobID: "1-C", Number: 3, Nominal: day(2), Status: coordinator.PeriodWaiting, Version: 2, Created: day(1), Since: day(2), Modified: day(3), Asked: true, Backfill: 2,
			Before: coordinator.PeriodSkipped, Queued: true, Clean: true, Mend: true, Resolved: true, Conf: conf, Extra: props.Map{"e": "1"}, RunID: "r", Missing: odd, Code: "C", Message: odd,
		}, period(4, coordinator.PeriodSucceeded)},
		Audit:  []workflow.Audit{{At: day(1), User: odd, Operation: "submit"}},
		Alerts: []workflow.Alert{{At: day(1), Kind: "k", Subject: "1-C@3", Message: odd}},
	}
}

func testJobRoundTrip(t *testing.T, open func() *store.Store) {
	job := sampleJob()
	bundle := coordinator.Change{Record: coordinator.Record{ID: "0-B", Version: 1, Created: day(1)}, Versions: job.Versions[:1]}
	if err := open().Commit(t.Context(), nil, bundle, job); err != nil {
		t.Fatal(err)
	}
	s := open()
	states, statesErr := s.LiveJobs(t.Context())
	audit, auditErr := s.Audit(t.Context(), "1-C")
	alerts, err := s.Alerts(t.Context(), 0, 10)
	if err = errors.Join(statesErr, auditErr, err); err != nil {
		t.Fatal(err)
	}
	want := []any{[]coordinator.State{
		{Record: bundle.Record, Versions: bundle.Versions, Members: []coordinator.Record{job.Record}},
		{Record: job.Record, Versions: job.Versions[1:], Periods: job.Periods[2:3], Backfills: job.Backfills[1:], Ahead: []time.Time{day(2), day(3)}},
	}, job.Audit, []store.NumberedAlert{{Seq: 1, Alert: job.Alerts[0]}}}
	inOrder := cmp.Options{cmpopts.SortSlices(time.Time.Before), cmpopts.SortSlices(func(a, b *coordinator.Version) bool { return a.Number < b.Number })}
	if diff := cmp.Diff(want, []any{states, audit, alerts}, inOrder); diff != "" {
		t.Error(diff)
	}
	twin := coordinator.Change{Record: job.Record, Periods: []*coordinator.Period{{JobID: "1-C", Number: 5, Nominal: day(0)}}}
	if err := s.Commit(t.Context(), nil, twin); err == nil {
		t.Error("stored two periods for one nominal time")
	}
	if twin.Dropped = []int{1}; s.Commit(t.Context(), nil, twin) != nil {
		t.Error("a dropped period kept its nominal time")
	}
}

func testPeriods(t *testing.T, open func() *store.Store) {
	s, job := open(), sampleJob()
	job.Record.BundleID, job.Record.Ended = "", day(10)
	if err := s.Commit(t.Context(), nil, job); err != nil {
		t.Fatal(err)
	}
	for want, filter := range map[string]store.PeriodFilter{
		"[4 3 2 1]": {NewestFirst: true}, "[1 4]": {Statuses: []string{"SUCCEEDED", "KILLED"}}, "[2 3]": {First: 2, Last: 3},
		"[1 2]": {From: day(0), To: day(1)}, "[3]": {Queued: true}, "[2 4]": {Active: true, CreatedFrom: day(2)}, "[]": {Statuses: []string{}},
	} {
		filter.Jobs = []string{"1-C"}
		periods, listErr := s.Periods(t.Context(), filter, 0, 10)
		count, err := s.CountPeriods(t.Context(), filter)
		var numbers []int
		for _, period := range periods {
			numbers = append(numbers, period.Number)
		}
		if fmt.Sprint(numbers) != want || count != len(numbers) || errors.Join(listErr, err) != nil {
			t.Errorf("%+v: got %v of %d, want %s; %v", filter, numbers, count, want, errors.Join(listErr, err))
		}
	}
	progress, progressErr := s.Backfills(t.Context(), "1-C")
	_, total, listErr := s.ListJobs(t.Context(), false, store.Filter{Text: "订", Frequency: "1", Unit: "DAY"}, 0, 1)
	early, earlyErr := s.PurgeJobs(t.Context(), day(10), day(99), 10)
	late, err := s.PurgeJobs(t.Context(), day(11), time.Time{}, 10)
	if err = errors.Join(progressErr, listErr, earlyErr, err); err != nil || progress[1].Periods["WAITING"] != 1 || total != 1 || early != 0 || late != 1 {
		t.Errorf("progress %v, %d listed, %d and %d purged; %v", progress, total, early, late, err)
	}
	if _, err := s.Period(t.Context(), "1-C", 1); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a period outlived its job: %v", err)
	}
}
