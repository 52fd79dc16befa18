//go:build integration

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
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
