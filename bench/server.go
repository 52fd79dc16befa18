package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/props"
)

type server struct {
	*client.Client
	process *exec.Cmd
	// ready is the time from its start to its first answer from the engine.
	ready time.Duration
}

func startServer(binary, dir string, parallel int) (*server, error) {
	s := &server{process: exec.Command(binary, "server", "--home", dir, "--listen", "127.0.0.1:0", "--parallel", strconv.Itoa(parallel))}
	began := time.Now()
	out, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, err
	}
	if _, err = out.Read(make([]byte, 1)); err == nil {
		s.Client, err = client.New(client.Options{Home: home.Home{Dir: dir}})
	}
	if err == nil {
		err = s.Call(context.Background(), client.Request{Path: "../healthz"}, nil)
	}
	if s.ready = time.Since(began); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *server) stop() error {
	return errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

func (s *server) megabytes() float64 {
	out, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(s.process.Process.Pid)).Output()
	kibibytes, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024 / 1e6
}

func (s *server) total(filter string) (int, error) {
	var page api.Jobs
	err := s.Call(context.Background(), client.Request{Path: "v2/jobs", Query: url.Values{"filter": {filter}, "len": {"1"}}}, &page)
	return page.Total, err
}

// runMany submits an application so many times, eight at once, and waits until all have succeeded.
func (s *server) runMany(app string, runs int) (time.Duration, error) {
	before, err := s.total("status=SUCCEEDED")
	began := time.Now()
	var submitting errgroup.Group
	submitting.SetLimit(8)
	for range runs {
		submitting.Go(func() error {
			return s.Call(context.Background(), client.Request{
				Method: http.MethodPost, Path: "v2/jobs", Query: url.Values{"action": {"start"}}, XML: props.FormatXML(props.Map{"oozie.wf.application.path": app}),
			}, nil)
		})
	}
	err = errors.Join(err, submitting.Wait())
	for done := before; err == nil && done < before+runs; done, err = s.total("status=SUCCEEDED") {
		if time.Sleep(10 * time.Millisecond); time.Since(began) > time.Minute {
			return 0, fmt.Errorf("only %d of %d runs succeeded", done-before, runs)
		}
	}
	return time.Since(began), err
}

func measureServer(binary, dir string, r *report) (err error) {
	five, idle, floor := filepath.Join(dir, "five"), filepath.Join(dir, "idle"), filepath.Join(dir, "floor")
	if err := errors.Join(write(five, chain, 5), write(idle, idleChain, 100), write(floor, fan, 1000)); err != nil {
		return err
	}
	s, err := startServer(binary, filepath.Join(dir, "home"), 8)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	memory := s.megabytes()
	var ours, theirs, processless []time.Duration
	for range 7 {
		took, runErr := s.runMany(five, 200)
		floorTook, makeErr := timedMake(floor)
		idleTook, idleErr := s.runMany(idle, 100)
		if err := errors.Join(runErr, makeErr, idleErr); err != nil {
			return err
		}
		ours, theirs, processless = append(ours, took), append(theirs, floorTook), append(processless, idleTook)
	}
	r.row("\nserver, 8 steps at once\tmeasured\tlimit\t")
	r.row("200 five-step runs over HTTP\t%.0f ms\t\t", milliseconds(median(ours)))
	r.row("make -j8, 1,000 steps\t%.0f ms\t\t", milliseconds(median(theirs)))
	r.atLeast("share of make's rate", ratio(median(theirs), median(ours)), 0.5)
	r.atLeast("steps a second with no process, 100 runs", 10_000/median(processless).Seconds(), 5000)
	r.atMost("ready in a new home, ms", milliseconds(s.ready), 120)
	r.atMost("idle, MB", memory, 35)
	r.row("after all this, MB\t%.0f\t\t", s.megabytes())
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }
