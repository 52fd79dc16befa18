package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/store"
)

const (
	historyRuns = 1_000_000
	historySpan = 80 * 24 * time.Hour
)

// fillHistory stores finished one-step runs through the real store: 500 workflows of 20 users, of which 3% failed.
func fillHistory(ctx context.Context, h home.Home, now time.Time) error {
	if err := h.CreateServerDir(ctx); err != nil {
		return err
	}
	s, err := store.OpenSQLite(ctx, h.ServerDatabase())
	if err != nil {
		return err
	}
	luck, inputs := rand.New(rand.NewPCG(1, 2)), &workflow.Inputs{Definition: []byte("<workflow-app/>")}
	var batch []workflow.Change
	for i := 0; i < historyRuns && err == nil; i++ {
		at, kind := now.Add(-historySpan/historyRuns*time.Duration(historyRuns-i)), luck.IntN(500)
		run := workflow.Record{
			ID: home.ServerID(i, now), Name: fmt.Sprint("load-", kind), User: fmt.Sprint("user", kind%20), Status: workflow.Succeeded,
			Created: at, Started: at, Ended: at, Modified: at,
		}
		if luck.IntN(100) < 3 {
			run.Status = workflow.Killed
		}
		step := &workflow.Step{Seq: 1, Node: "a", Type: "shell", Status: workflow.StepOK, Started: at, Ended: at}
		if batch = append(batch, workflow.Change{Record: run, RecordChanged: true, Inputs: inputs, Steps: []*workflow.Step{step}}); len(batch) == 10_000 {
			err, batch = s.Commit(ctx, batch), batch[:0]
		}
	}
	return errors.Join(err, s.Close())
}

func measureHistory(binary, dir string, r *report) (err error) {
	ctx, now := context.Background(), time.Now()
	if err := fillHistory(ctx, home.Home{Dir: dir}, now); err != nil {
		return err
	}
	s, err := startServer(binary, dir, 8)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	r.row("\n1,000,000 finished runs\tp99 ms\tlimit\t")
	r.atMost("start-up", milliseconds(s.ready), 1000)
	for _, query := range []string{
		"info", "", "offset=500000", "filter=status=SUCCEEDED", "filter=status=KILLED;status=FAILED", "filter=status=RUNNING",
		"filter=name=load-N", "filter=user=user7;status=KILLED", "filter=text=d-N", "filter=text=load", "filter=startcreatedtime=-30d",
		"filter=name=load-N;startcreatedtime=-60d", "filter=text=load;startcreatedtime=-60d", "filter=text=d-1;startcreatedtime=-60d", "filter=user=user7;sortby=lastModifiedTime",
	} {
		times := make([]time.Duration, 200)
		for i := range times {
			name, value, _ := strings.Cut(strings.Replace(query, "-N", fmt.Sprint("-", i), 1), "=")
			request := client.Request{Path: "v2/jobs", Query: url.Values{name: {value}}}
			if query == "info" {
				request.Path = "v2/job/" + home.ServerID(i*4999, now)
			}
			began := time.Now()
			if err := s.Call(ctx, request, new(any)); err != nil {
				return err
			}
			times[i] = time.Since(began)
		}
		slices.Sort(times)
		r.atMost(cmp.Or(query, "list"), milliseconds(times[len(times)*99/100-1]), 50)
	}
	return nil
}
