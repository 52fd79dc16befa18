package main

import (
	"fmt"
	"path/filepath"
	"time"
)

type workload struct {
	name   string
	graph  shape
	steps  int
	rounds int

	howdah, make time.Duration // medians
	peakBytes    int64
}

func measureRun(binary, dir string, r *report) error {
	chain1k := &workload{name: "chain of 1,000", graph: chain, steps: 1000, rounds: 11}
	fan1k := &workload{name: "fan of 1,000, 8 at once", graph: fan, steps: 1000, rounds: 11}
	chain10k := &workload{name: "chain of 10,000", graph: chain, steps: 10_000, rounds: 3}
	fan10k := &workload{name: "fan of 10,000, 8 at once", graph: fan, steps: 10_000, rounds: 3}
	one := &workload{name: "one step", graph: chain, steps: 1, rounds: 41}
	r.row("workload\thowdah\tmake\thowdah/make\tpeak memory")
	for i, w := range []*workload{chain1k, fan1k, one, chain10k, fan10k} {
		if err := w.measure(binary, filepath.Join(dir, fmt.Sprint(i)), filepath.Join(dir, "home")); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		r.row("%s\t%.1f ms\t%.1f ms\t%.2f\t%d MB", w.name, w.howdah.Seconds()*1e3, w.make.Seconds()*1e3, ratio(w.howdah, w.make), w.peakBytes/1e6)
	}
	r.row("\ntarget\tmeasured\tlimit\t")
	r.atMost("chain: time over make's", ratio(chain1k.howdah, chain1k.make), 2.2)
	r.atLeast("fan: share of make's rate", ratio(fan1k.make, fan1k.howdah), 0.6)
	r.atMost("chain: cost a step, 10,000 over 1,000", ratio(chain10k.howdah, 10*chain1k.howdah), 1.3)
	r.atMost("fan: cost a step, 10,000 over 1,000", ratio(fan10k.howdah, 10*fan1k.howdah), 1.3)
	r.atMost("10,000 steps: peak MB", float64(max(chain10k.peakBytes, fan10k.peakBytes))/1e6, 150)
	r.atMost("one-step run: in steps of make", ratio(one.howdah, chain1k.make/1000), 20)
	return nil
}

// measure alternates the two sides, so that a change in the machine's load hits both.
func (w *workload) measure(binary, dir, home string) error {
	if err := write(dir, w.graph, w.steps); err != nil {
		return err
	}
	var ours, theirs []time.Duration
	for range w.rounds {
		took, peak, err := timed(binary, "run", dir, "--parallel", "8", "--home", home)
		if err != nil {
			return err
		}
		ours, w.peakBytes = append(ours, took), max(w.peakBytes, peak)
		if took, err = timedMake(dir); err != nil {
			return err
		}
		theirs = append(theirs, took)
	}
	w.howdah, w.make = median(ours), median(theirs)
	return nil
}
