//go:build integration

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/props"
)

func TestKilledAtRandomUnderLoad(t *testing.T) {
	const kills = 250
	s, luck := newServer(t), rand.New(rand.NewPCG(1, 2))
	ledger := s.home + "/ledger"
	note := func(what string) string { return "echo ${job} " + what + " >>" + ledger + "; " }
	if err := errors.Join(os.WriteFile(s.home+"/howdah.yaml", []byte("parallel: 12\nmax_runs: 20\n"), 0o600),
		os.WriteFile(s.home+"/child.xml", []byte(chainOf(shell(note("child")))), 0o600)); err != nil {
		t.Fatal(err)
	}
	definition := chainOf(
		shell(note("a")+"sleep 0.0${digit}; echo k=${job}"),
		"<sub-workflow><app-path>"+s.home+"/child.xml</app-path><propagate-configuration/></sub-workflow>",
		shell(note("retried")+"mkdir "+s.home+"/tried-${job} 2>/dev/null && exit 1; true")+`<retry max="1" interval="30ms"/>`,
		shell(note("got-${wf:actionData('a').k eq job}")),
	)
	s.start().kill() // makes the token

	var mu sync.Mutex
	var acknowledged []string
	for round := range kills {
		if luck.IntN(4) == 0 { // during start-up and recovery
			s.launch()
			time.Sleep(time.Duration(luck.IntN(20_000)) * time.Microsecond)
			s.kill()
			continue
		}
		s.start()
		var submitting sync.WaitGroup
		for i := range 3 {
			url, token, delay := s.URL, s.token, time.Duration(luck.IntN(50))*time.Millisecond
			conf := inline(definition, props.Map{"job": fmt.Sprint(round, "-", i), "digit": fmt.Sprint(luck.IntN(10))})
			submitting.Go(func() {
				time.Sleep(delay)
				var job api.Job
				if r, err := send(url+"/v2/jobs?action=start", token, http.MethodPost, conf); err == nil && r.status == http.StatusCreated && json.Unmarshal([]byte(r.body), &job) == nil {
					mu.Lock()
					defer mu.Unlock()
					acknowledged = append(acknowledged, job.ID)
				}
			})
		}
		time.Sleep(time.Duration(luck.IntN(80_000)) * time.Microsecond)
		s.kill()
		submitting.Wait()
	}

	s.start()
	total := func(filter string) int {
		return decode[api.Jobs](t, s.call("GET /oozie/v2/jobs?filter="+filter, "")).Total
	}
	s.await("all runs to end", func() bool { return total("status=PREP;status=RUNNING") == 0 })
	for _, id := range acknowledged {
		if job := s.info(id); job.Status != "SUCCEEDED" || job.Actions[1].Data == nil || s.call("GET /howdah/v1/logs?step=a&run="+id, "").body != *job.Actions[1].Data {
			t.Errorf("%s: %s", id, s.call("GET /howdah/v1/why?run="+id, "").body)
		}
	}
	steps := map[string]string{}
	for line := range strings.Lines(contentOf(ledger)) {
		job, step, _ := strings.Cut(strings.TrimSpace(line), " ")
		steps[job] += step + " "
	}
	for job, ran := range steps {
		if ran != "a child retried retried got-true " {
			t.Errorf("job %s ran: %s", job, ran)
		}
	}
	if len(acknowledged) < kills/2 || len(steps) < len(acknowledged) || total("status=SUCCEEDED") != 2*len(steps) || total("") != 2*len(steps) {
		t.Errorf("%d jobs were acknowledged and %d ran, but %d runs are stored", len(acknowledged), len(steps), total(""))
	}
	t.Logf("%d kills; %d jobs acknowledged, %d stored", kills, len(acknowledged), len(steps))
}

func TestKilledServersTimeoutStillHolds(t *testing.T) {
	s := newServer(t).start()
	id := s.submit("?action=start", inline(chainOf(shell("echo started >"+s.home+"/started; sleep 600")+"<timeout>1s</timeout>"), nil))
	s.await("the step", func() bool { return contentOf(s.home+"/started") != "" })
	s.kill()
	if step := s.start().awaitStatus(id, "KILLED").Actions[1]; *step.ErrorCode != "TIMEOUT" {
		t.Errorf("%+v", step)
	}
}

// Two schedules and a backfill share one lock and its control folder, and each step checks that it is alone.
func TestKilledAtRandomWhileSchedulesCatchUp(t *testing.T) {
	s, luck, dir := newServer(t), rand.New(rand.NewPCG(3, 4)), t.TempDir()
	if err := errors.Join(
		os.WriteFile(dir+"/workflow.xml", []byte(chainOf(shell("cd "+dir+"; test -d control && mkdir alone && echo ${job} ${hour} >>ledger && sleep 0.01 && rmdir alone"))), 0o600),
		os.WriteFile(dir+"/coordinator.xml", []byte(`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="${job}" frequency="60" start="2026-01-01T00:00Z" end="2026-01-05T04:00Z" timezone="UTC">
			<controls><concurrency>2</concurrency></controls><action><workflow><app-path>.</app-path><configuration>
			<property><name>hour</name><value>${coord:nominalTime()}</value></property></configuration></workflow></action></coordinator-app>`), 0o600)); err != nil {
		t.Fatal(err)
	}
	s.start()
	var ids []string
	for _, job := range []string{"a", "b"} {
		ids = append(ids, s.submit("", props.FormatXML(props.Map{"oozie.coord.application.path": dir, "job": job, "howdah.lock": "one", "howdah.lock.path": dir + "/control"})))
	}
	decode[any](t, s.call("POST /howdah/v1/backfills?job=a&from=2025-12-31&to=2026-01-02&order=newest", ""))
	for range 100 {
		s.kill()
		s.launch()
		time.Sleep(time.Duration(luck.IntN(90_000)) * time.Microsecond)
	}
	s.kill()
	s.start()
	for _, id := range ids {
		s.await(id, func() bool { return !strings.HasPrefix(s.info(id).Status, "RUNNING") })
		if s.info(id).Status != "SUCCEEDED" {
			t.Error(s.call("GET /howdah/v1/why?run="+id, "").body)
		}
	}
	ran := strings.Split(strings.TrimSpace(contentOf(dir+"/ledger")), "\n")
	if distinct := slices.Compact(slices.Sorted(slices.Values(ran))); len(ran) != 224 || len(distinct) != len(ran) {
		t.Errorf("%d steps ran, for %d periods", len(ran), len(distinct))
	}
	s.await("the control folder to go", func() bool { _, err := os.Stat(dir + "/control"); return err != nil })
}
