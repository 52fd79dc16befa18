package store_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/store"
)

// database makes an empty database, and returns a function that opens it as often as a test likes.
type database func(t *testing.T) (open func() *store.Store)

func TestSQLiteFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% 名.db")
	for range 2 {
		s, err := store.OpenSQLite(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		commit(t, s, sample("a"))
		expect(t, s, sample("a"))
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func runSuite(t *testing.T, create database) {
	for name, test := range map[string]func(*testing.T, func() *store.Store){
		"every field and byte comes back":    testRoundTrip,
		"later changes replace earlier":      testUpdate,
		"a commit is all or nothing":         testAtomic,
		"an old leader commits nothing":      testFence,
		"lists agree with a plain filter":    testFilters,
		"a purge takes whole families":       testPurge,
		"a job comes back with what is live": testJobRoundTrip,
		"periods are picked and purged":      testPeriods,
		"live runs and ids":                  testListing,
	} {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

const odd = "订单 \x00 \xff ' \" \\ \n $1 " + el.Gap

func sample(id string) workflow.State {
	at := func(n int64) time.Time { return time.UnixMilli(1_785_549_600_000 + n) }
	conf := props.Map{"k " + odd: odd, "empty": ""}
	return workflow.State{
		Record: workflow.Record{
			ID: id, Name: odd, User: odd, ParentID: "p", ParentSeq: 3, Status: workflow.Running, Ending: workflow.Killed,
			Group: odd, AppPath: odd, ExternalID: odd, Modified: at(6), Created: at(1), Started: at(2), Code: "E0729", Message: odd,
			LockName: odd, LockState: workflow.LockHeld, LockSince: at(7),
		},
		Inputs: &workflow.Inputs{
			AppPath: odd, File: odd + "f", Definition: []byte(odd), Given: conf, Conf: props.Map{"c": odd}, Defaults: props.Map{"d": "1"},
			Mounts: props.Map{"hdfs://nn:8020": "/tmp"}, Secrets: conf, Inherited: model.Global{JobXML: odd, NameNode: "nn", ResourceManager: "rm", Conf: props.Map{}},
		},
		Steps: []*workflow.Step{
			{
				Seq: 1, Node: "a", Type: "shell", Status: workflow.StepError, Rerun: 1, Superseded: true, Mendable: true, Retries: 2, UserRetries: 3, UserRetryMax: 4, UserRetryInterval: time.Hour,
				Due: at(3), Started: at(4), Ended: at(5), Place: "h/b", Transition: "t", ExternalID: "x", ExternalStatus: "y",
				ErrorCode: "1", ErrorMessage: odd, Conf: odd, Output: []byte(strings.Repeat(odd, 200_000)),
			},
			{Seq: 2, Node: "b", Type: "fs", Status: workflow.StepPrep},
		},
	}
}

func change(state workflow.State) workflow.Change {
	return workflow.Change{Record: state.Record, RecordChanged: true, Inputs: state.Inputs, Steps: state.Steps}
}

func commit(t *testing.T, s *store.Store, state workflow.State) {
	t.Helper()
	if err := s.Commit(t.Context(), []workflow.Change{change(state)}); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, s *store.Store, want workflow.State) {
	t.Helper()
	got, err := s.Load(t.Context(), want.ID)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(b []byte) string { return string(b) })); diff != "" {
		t.Errorf("%.2000s", diff)
	}
}

func testRoundTrip(t *testing.T, open func() *store.Store) {
	commit(t, open(), sample("a"))
	expect(t, open(), sample("a"))
}

func testUpdate(t *testing.T, open func() *store.Store) {
	s, state := open(), sample("a")
	commit(t, s, state)
	state.Rerun, state.Inputs.Conf, state.Steps[1].Status = 1, props.Map{"new": "1"}, workflow.StepOK
	commit(t, s, state)
	expect(t, s, state)
}

func testAtomic(t *testing.T, open func() *store.Store) {
	s := open()
	orphan := workflow.Change{Record: workflow.Record{ID: "never stored"}, Steps: sample("b").Steps}
	if err := s.Commit(t.Context(), []workflow.Change{change(sample("a")), orphan}); err == nil {
		t.Fatal("stored steps of no run")
	}
	if _, err := s.Load(t.Context(), "a"); !errors.Is(err, store.ErrNotFound) {
		t.Fatalf("got %v", err)
	}
	commit(t, s, sample("a"))
}

func testFence(t *testing.T, open func() *store.Store) {
	old, current := open(), open()
	if err := old.Commit(t.Context(), []workflow.Change{change(sample("a"))}); !errors.Is(err, store.ErrFenced) {
		t.Fatalf("got %v", err)
	}
	if live, err := current.Live(t.Context()); err != nil || len(live) > 0 {
		t.Fatal(live, err)
	}
}

func testListing(t *testing.T, open func() *store.Store) {
	s := open()
	if last, err := s.LastID(t.Context()); last != "" || err != nil {
		t.Fatal(last, err)
	}
	ended := sample("c")
	ended.Status, ended.Ended, ended.LockState = workflow.Succeeded, time.UnixMilli(5), ""
	for _, state := range []workflow.State{sample("b"), ended, sample("a")} {
		commit(t, s, state)
	}
	live, err := s.Live(t.Context())
	last, lastErr := s.LastID(t.Context())
	if !cmp.Equal(live, []string{"a", "b"}) || last != "c" || err != nil || lastErr != nil {
		t.Error(live, last, err, lastErr)
	}
}
