package main

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/storage/archive"
)

func unpackHome(t *testing.T, file string) *testServer {
	s := newServer(t)
	s.home = filepath.Join(s.home, "home")
	if err := archive.Unpack(t.Context(), file, file, s.home); err != nil {
		t.Fatal(err)
	}
	return s
}

// Each home was made by testdata/homes/make.sh, with the last build to write its format.
func TestEveryReleasedHomeOpensWhole(t *testing.T) {
	homes, _ := filepath.Glob("testdata/homes/*.tgz")
	migrations, _ := filepath.Glob("../../internal/store/migrations/sqlite/*.sql")
	if len(homes) != len(migrations) {
		t.Fatalf("there are %d formats but %d homes; add one with testdata/homes/make.sh", len(migrations), len(homes))
	}
	for _, file := range homes {
		s := unpackHome(t, file).start()
		jobs := decode[api.Jobs](t, s.call("GET /oozie/v2/jobs", "")).Workflows
		if file != homes[0] { // format 1 has workflows only
			jobs = jobs[1:]
			checkSchedules(t, s)
		}
		var statuses []string
		for _, job := range jobs {
			statuses = append(statuses, job.Status)
		}
		if got := strings.Join(statuses, " "); got != "PREP SUSPENDED KILLED SUCCEEDED" {
			t.Fatalf("%s holds %s", file, got)
		}
		done := s.info(jobs[3].ID)
		if logs := s.call("GET /howdah/v1/logs?step=a&run="+done.ID, "").body; *done.Actions[1].Data != "city=北京\n" || logs != "city=北京\n" {
			t.Errorf("%s: the output is %q, and the log %q", file, *done.Actions[1].Data, logs)
		}
		s.call("PUT /oozie/v2/job/"+jobs[0].ID+"?action=start", "")
		s.call("PUT /oozie/v2/job/"+jobs[1].ID+"?action=resume", "")
		s.call("PUT /oozie/v2/job/"+jobs[2].ID+"?action=rerun", "<configuration><property><name>want</name><value>北京</value></property></configuration>")
		for _, job := range jobs {
			s.awaitStatus(job.ID, "SUCCEEDED")
		}
		if out, err := s.command("run", "--resume", "last").CombinedOutput(); err != nil || !strings.Contains(string(out), "already succeeded") {
			t.Errorf("%s: %s %v", file, out, err)
		}
	}
}

func checkSchedules(t *testing.T, s *testServer) {
	id := decode[map[string]any](t, s.call("GET /howdah/v1/why?run=b", ""))["id"].(string)
	bundle := decode[api.Bundle](t, s.call("GET /oozie/v2/job/"+id, ""))
	statuses := func() (all string) {
		for _, period := range decode[api.Coordinator](t, s.call("GET /oozie/v2/job/"+bundle.Coordinators[0].ID, "")).Actions {
			all += period.Status + " "
		}
		return all
	}
	if locks := s.call("GET /howdah/v1/locks", "").body; bundle.Status != "SUSPENDEDWITHERROR" || statuses() != "WAITING SUCCEEDED TIMEDOUT " || !strings.Contains(locks, `"kept","state":"held"`) {
		t.Fatalf("the bundle is %s, its periods are %s, and the locks %s", bundle.Status, statuses(), locks)
	}
	if err := os.Rename(s.home+"/data/01", s.home+"/data/31"); err != nil {
		t.Fatal(err)
	}
	s.call("PUT /oozie/v2/job/"+id+"?action=resume", "")
	s.await("the backfill", func() bool { return statuses() == "SUCCEEDED SUCCEEDED TIMEDOUT " })
}

func TestAHomeFromANewerVersionIsRefusedUntouched(t *testing.T) {
	s := unpackHome(t, "testdata/homes/format-1.tgz")
	name := filepath.Join(s.home, "state/server/runs.db")
	db, err := sql.Open("sqlite3", name)
	if err == nil {
		_, err = db.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
	}
	if err = errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	before := contentOf(name)
	out, _ := s.command("server", "--listen", "127.0.0.1:0").CombinedOutput()
	if _, err := os.Stat(s.home + "/admin.token"); !strings.Contains(string(out), "newer Howdah") || contentOf(name) != before || err == nil {
		t.Errorf("got %s", out)
	}
}
