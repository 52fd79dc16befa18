package lock_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/lock"
	"github.com/howdah-dev/howdah/internal/model"
)

// site is a home whose owners are alive for as long as the test says.
type site struct {
	t          *testing.T
	home       home.Home
	lock       model.Lock
	stepsAlive bool
}

func newSite(t *testing.T) *site {
	return &site{t: t, home: home.Home{Dir: t.TempDir()}, lock: model.Lock{Name: "a/b", Path: t.TempDir() + "/control/job"}}
}

func (s *site) owner(name string) *lock.Doors {
	doors := &lock.Doors{Home: s.home, Owner: name, Busy: func(string) bool { return s.stepsAlive }}
	s.t.Cleanup(func() { doors.Close(false) })
	return doors
}

// try expects a run that asked at some second to get in, or to be kept out by something.
func (s *site) try(doors *lock.Doors, run string, asked int64, want string) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	got := "in"
	claim := engine.Claim{Lock: s.lock, RunID: run, Since: time.Unix(asked, 0), Inputs: &workflow.Inputs{File: "/app/workflow.xml"}}
	if kept, _ := doors.Enter(ctx, claim, func(reason string) { got = reason; cancel() }); kept {
		got = "still in"
	}
	if !strings.HasPrefix(got, want) && got != "still "+want {
		s.t.Errorf("%s: got %q, want %q", run, got, want)
	}
}

func (s *site) expectMarker(when string, want bool) {
	s.t.Helper()
	if _, err := os.Stat(s.lock.Path); (err == nil) != want {
		s.t.Errorf("%s: the marker is there: %v", when, err == nil)
	}
}

func TestALockGoesToTheFirstWhoAsked(t *testing.T) {
	s := newSite(t)
	server, run := s.owner(home.ServerOwner), s.owner("z")
	s.try(server, "s1", 1, "in")
	s.try(run, "z", 3, "is held by run s1")
	s.try(server, "s2", 2, "in")
	s.try(run, "z", 3, "is held by run s2")
	s.try(server, "s3", 4, "is held by run z")
	s.try(run, "z", 3, "in")
	s.try(s.owner("early"), "early", 0, "is held by run z")
}

func TestACrashLeavesNeitherALockNorAMarker(t *testing.T) {
	s := newSite(t)
	crashed, next := s.owner(home.ServerOwner), s.owner("next")
	s.try(crashed, "s1", 1, "in")
	crashed.Close(false)
	s.stepsAlive = true
	s.try(next, "next", 2, "is held by run s1")
	restarted := s.owner(home.ServerOwner)
	s.try(restarted, "s1", 1, "still in")
	restarted.Close(false)

	s.stepsAlive = false
	s.try(next, "next", 2, "in")
	next.Close(false)
	s.expectMarker("after a crash", true)
	if err := s.owner(home.ServerOwner).Tidy(nil); err != nil {
		t.Fatal(err)
	}
	s.expectMarker("after tidying", false)
}

func TestAnotherProgramsMarkerIsNeverTakenForOurs(t *testing.T) {
	s := newSite(t)
	doors := s.owner("run")
	s.try(doors, "run", 1, "in")
	doors.Close(false)
	// While we were down, a step touched it.
	if err := os.Chtimes(s.lock.Path, time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	s.try(doors, "run", 1, "in")
	doors.Close(false)
	// Then a watchdog cleared ours and a script made its own.
	if err := errors.Join(os.Rename(s.lock.Path, s.lock.Path+".old"), os.Mkdir(s.lock.Path, 0o700)); err != nil {
		t.Fatal(err)
	}
	s.try(doors, "run", 1, "is held by another program")
	doors.Leave(s.lock.Name)
	s.expectMarker("after giving up", true)

	s.lock.MaxAge = time.Hour
	for _, c := range []struct {
		age  time.Duration
		want string
	}{{59 * time.Minute, "is held by another program"}, {61 * time.Minute, "in"}} {
		if err := os.Chtimes(s.lock.Path, time.Time{}, time.Now().Add(-c.age)); err != nil {
			t.Fatal(err)
		}
		s.try(doors, "run", 1, c.want)
	}
	doors.Leave(s.lock.Name)
	s.expectMarker("after leaving", false)
}

func TestAMarkerIsKeptFresh(t *testing.T) {
	s := newSite(t)
	s.lock.MaxAge = 200 * time.Millisecond
	s.try(s.owner("run"), "run", 1, "in")
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		if info, err := os.Stat(s.lock.Path); err != nil || time.Since(began) > 30*time.Second {
			t.Fatalf("it was not touched: %v", err)
		} else if info.ModTime().After(began.Add(40 * time.Millisecond)) {
			return
		}
	}
}
