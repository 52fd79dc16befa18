package home_test

import (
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
