package home_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/home"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPurgeTakesOnlyOldRunsThatNothingUses(t *testing.T) {
	h := home.Home{Dir: t.TempDir()}
	runs := map[string]*home.RunDir{}
	for _, name := range []string{"held", "busy", "finished"} {
		run := must(h.CreateRun(t.Context()))
		runs[name] = run
		if err := os.MkdirAll(h.Attempt(home.NextID(run.ID), 1, "step").Dir(), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	busy := func(dir string) bool { return dir == runs["busy"].Dir }
	left := func() (names string) {
		for _, name := range []string{"held", "busy", "finished"} {
			_, stateErr := os.Stat(runs[name].Dir)
			if _, logErr := os.Stat(h.Attempt(home.NextID(runs[name].ID), 1, "step").Dir()); stateErr == nil || logErr == nil {
				names += name + " "
			}
		}
		return names
	}
	err := errors.Join(runs["busy"].Release(), runs["finished"].Release(), h.Purge(time.Now().Add(home.KeepRuns-time.Hour), busy))
	if got := left(); got != "held busy finished " || err != nil {
		t.Errorf("early: %q are left; %v", got, err)
	}
	err = h.Purge(time.Now().Add(home.KeepRuns+time.Hour), busy)
	if got := left(); got != "held busy " || errors.Join(err, runs["held"].Release()) != nil {
		t.Errorf("late: %q are left; %v", got, err)
	}
}

func TestALockGoesToTheFirstWhoAsked(t *testing.T) {
	h := home.Home{Dir: t.TempDir()}
	stepsAlive := false
	busy := func(string) bool { return stepsAlive }
	first, second, third := must(h.Queue("a/b", "z", busy)), must(h.Queue("a/b", "y", busy)), must(h.Queue("a/b", "x", busy))
	holderAhead := func(lock *home.Lock) (ahead string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_ = lock.Wait(ctx, func(holder string) { ahead = holder; cancel() })
		return ahead
	}
	expect := func(when string, lock *home.Lock, want string) {
		if got := holderAhead(lock); got != want {
			t.Errorf("%s: %q is ahead, want %q", when, got, want)
		}
	}
	expect("at first", first, "")
	expect("at first", third, "z")
	expect("another lock", must(h.Queue("other", "w", busy)), "")
	stepsAlive = first.Release() == nil
	expect("while the holder's steps live", second, "z")
	stepsAlive = false
	expect("afterwards", third, "y")
	expect("afterwards", second, "")
}
