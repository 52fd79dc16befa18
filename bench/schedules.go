package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/props"
)

// coordinatorXML waits each day for in/DATE/FLAG, and names out/DATE as its output.
const coordinatorXML = `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="bench" frequency="${coord:days(1)}" start="${start}" end="2126-01-01T00:00Z" timezone="Europe/Berlin">
<controls><timeout>-1</timeout><throttle>1</throttle></controls>
<datasets>
<dataset name="in" frequency="${coord:days(1)}" initial-instance="2020-01-01T00:00Z" timezone="UTC"><uri-template>${in}</uri-template><done-flag>${coord:conf('flag')}</done-flag></dataset>
<dataset name="out" frequency="${coord:days(1)}" initial-instance="2020-01-01T00:00Z" timezone="UTC"><uri-template>${out}</uri-template></dataset>
</datasets>
<input-events><data-in name="in" dataset="in"><instance>${coord:current(0)}</instance></data-in></input-events>
<output-events><data-out name="out" dataset="out"><instance>${coord:current(0)}</instance></data-out></output-events>
<action><workflow><app-path>.</app-path><configuration>
<property><name>input</name><value>${coord:dataIn('in')}</value></property><property><name>output</name><value>${coord:dataOut('out')}</value></property>
</configuration></workflow></action></coordinator-app>`

// scriptXML is a workflow of one shell line, which has the period's output as $1.
const scriptXML = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="bench"><start to="a"/><action name="a"><shell xmlns="uri:oozie:shell-action:1.0">
<exec>/bin/sh</exec><argument>-c</argument><argument>${script}</argument><argument>sh</argument><argument>${output}</argument>
</shell><ok to="end"/><error to="end"/></action><end name="end"/></workflow-app>`

const (
	liveCoordinators = 10_000
	dueTogether      = 1000
	trials           = 300
	dated            = "/${YEAR}${MONTH}${DAY}"
)

// stage is a server, and a pipe to which each step's process writes a line as it starts.
type stage struct {
	*server
	dir, announce string
	starts        *bufio.Scanner
}

func (s *stage) submit(count int, conf func(i int) props.Map) error {
	var submitting errgroup.Group
	submitting.SetLimit(32)
	for i := range count {
		submitting.Go(func() error {
			given := props.Merge(props.Map{"oozie.coord.application.path": s.dir, "flag": "_SUCCESS", "out": "nowhere", "script": s.announce}, conf(i))
			return s.Call(context.Background(), client.Request{Method: http.MethodPost, Path: "v2/jobs", XML: props.FormatXML(given)}, nil)
		})
	}
	return submitting.Wait()
}

// latencies times how long after each trigger a step starts. The schedule starts on the first of the days.
func (s *stage) latencies(r *report, name string, trigger func(day string) (time.Time, error)) error {
	var took []time.Duration
	for i := range trials {
		time.Sleep(20 * time.Millisecond) // so that the period before has ended, and this one waits
		began, err := trigger(time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC).Format("20060102"))
		if err != nil || !s.starts.Scan() {
			return errors.Join(err, s.starts.Err())
		}
		took = append(took, time.Since(began))
	}
	r.atMost(name+", median ms", milliseconds(median(took)), 15)
	r.atMost(name+", p99 ms", milliseconds(slices.Sorted(slices.Values(took))[trials*99/100]), 100)
	return nil
}

// cpu reads Linux's count of the time that the server has run for.
func (s *server) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.process.Process.Pid))
	for _, thread := range threads {
		text, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(text), " ")
		nanoseconds, _ := strconv.ParseInt(first, 10, 64)
		total += time.Duration(nanoseconds)
	}
	return total
}

func measureSchedules(binary, dir string, r *report) (err error) {
	s := &stage{dir: dir, announce: "echo >" + dir + "/starts"}
	err = errors.Join(os.MkdirAll(dir+"/data", 0o700), os.WriteFile(dir+"/coordinator.xml", []byte(coordinatorXML), 0o600), os.WriteFile(dir+"/workflow.xml", []byte(scriptXML), 0o600),
		syscall.Mkfifo(dir+"/starts", 0o600), syscall.Mkfifo(dir+"/gate", 0o600))
	pipe, openErr := os.OpenFile(dir+"/starts", os.O_RDWR, 0)
	if err = errors.Join(err, openErr, pipe.SetReadDeadline(time.Now().Add(5*time.Minute))); err != nil {
		return err
	}
	s.starts = bufio.NewScanner(pipe)
	if s.server, err = startServer(binary, dir+"/home", 64); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop(), pipe.Close()) }()
	r.row("\nschedules, beside %d that wait\tmeasured\tlimit\t", liveCoordinators)
	for _, measure := range []func(*report) error{s.measureIdle, s.measureArrival, s.measureUpstream, s.measureRush} {
		if err := measure(r); err != nil {
			return err
		}
	}
	r.row("after all this, MB\t%.0f\t\t", s.megabytes())
	if err := s.stop(); err != nil {
		return err
	}
	if s.server, err = startServer(binary, dir+"/home", 64); err == nil {
		r.row("ready after a restart, ms\t%.0f\t\t", milliseconds(s.ready))
	}
	return err
}

func (s *stage) measureIdle(r *report) error {
	const watched = time.Minute
	err := s.submit(liveCoordinators, func(i int) props.Map {
		in := fmt.Sprint(s.dir, "/data/", i)
		_ = os.Mkdir(in, 0o700) // without it, the folder above is watched
		return props.Map{"start": "2026-01-01T00:00Z", "in": in + dated}
	})
	time.Sleep(5 * time.Second)
	before := s.cpu()
	time.Sleep(watched)
	r.atMost("idle, % of a core", 100*ratio(s.cpu()-before, watched), 2)
	r.atMost("idle, MB", s.megabytes(), 300)
	return err
}

func (s *stage) measureArrival(r *report) error {
	in := s.dir + "/arrivals"
	if err := s.submit(1, func(int) props.Map { return props.Map{"start": "2020-01-01T12:00Z", "in": in + dated} }); err != nil {
		return err
	}
	return s.latencies(r, "from _SUCCESS to the process", func(day string) (time.Time, error) {
		return time.Now(), errors.Join(os.MkdirAll(in+"/"+day, 0o700), os.WriteFile(in+"/"+day+"/_SUCCESS", nil, 0o600))
	})
}

// measureUpstream has the downstream wait for a folder with no flag, which counts only once the run that writes it has ended.
func (s *stage) measureUpstream(r *report) error {
	between := s.dir + "/between" + dated
	err := s.submit(2, func(i int) props.Map {
		return []props.Map{
			{"start": "2020-01-01T12:00Z", "in": s.dir, "flag": "", "out": between, "script": `mkdir -p "$1"; read _ <` + s.dir + "/gate"},
			{"start": "2020-01-01T12:00Z", "in": between, "flag": ""},
		}[i]
	})
	if err != nil {
		return err
	}
	return s.latencies(r, "from an upstream's end to the process", func(string) (time.Time, error) {
		err := os.WriteFile(s.dir+"/gate", []byte("\n"), 0o600)
		return time.Now(), err
	})
}

func (s *stage) measureRush(r *report) error {
	due := time.Now().Add(5 * time.Second).Truncate(time.Second)
	err := s.submit(dueTogether, func(int) props.Map {
		return props.Map{"start": due.UTC().Format(time.RFC3339), "in": s.dir, "flag": ""}
	})
	for i := 0; i < dueTogether && err == nil; i++ {
		if !s.starts.Scan() {
			err = s.starts.Err()
		}
	}
	r.atMost(fmt.Sprint(dueTogether, " due at once have all begun, s"), time.Since(due).Seconds(), 5)
	return err
}
