// Command bench times Howdah, with its commits synced, against make running the same graphs with no durability.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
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

func main() {
	binary := flag.String("howdah", "./howdah", "the binary to time")
	parent := flag.String("dir", ".", "where to work; it must be on a real disk, or the syncs cost nothing")
	flag.Parse()
	dir, err := os.MkdirTemp(*parent, ".bench-")
	if err == nil {
		err = measureAll(*binary, dir)
		_ = os.RemoveAll(dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measureAll(binary, dir string) error {
	chain1k := &workload{name: "chain of 1,000", graph: chain, steps: 1000, rounds: 7}
	fan1k := &workload{name: "fan of 1,000, 8 at once", graph: fan, steps: 1000, rounds: 7}
	chain10k := &workload{name: "chain of 10,000", graph: chain, steps: 10_000, rounds: 3}
	fan10k := &workload{name: "fan of 10,000, 8 at once", graph: fan, steps: 10_000, rounds: 3}
	one := &workload{name: "one step", graph: chain, steps: 1, rounds: 41}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) } // Flush reports an error
	row("workload\thowdah\tmake\thowdah/make\tpeak memory")
	for i, w := range []*workload{chain1k, fan1k, one, chain10k, fan10k} {
		if err := w.measure(binary, filepath.Join(dir, fmt.Sprint(i)), filepath.Join(dir, "home")); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		row("%s\t%.1f ms\t%.1f ms\t%.2f\t%d MB", w.name, w.howdah.Seconds()*1e3, w.make.Seconds()*1e3, ratio(w.howdah, w.make), w.peakBytes/1e6)
	}
	row("\ntarget\tmeasured\tlimit\t")
	check := func(name string, measured, limit float64, met bool) {
		row("%s\t%.2f\t%g\t%s", name, measured, limit, map[bool]string{true: "met", false: "MISSED"}[met])
	}
	atMost := func(name string, measured, limit float64) { check(name, measured, limit, measured <= limit) }
	atMost("chain: time over make's", ratio(chain1k.howdah, chain1k.make), 2.2)
	check("fan: share of make's rate", ratio(fan1k.make, fan1k.howdah), 0.6, ratio(fan1k.make, fan1k.howdah) >= 0.6)
	atMost("chain: cost a step, 10,000 over 1,000", ratio(chain10k.howdah, 10*chain1k.howdah), 1.3)
	atMost("fan: cost a step, 10,000 over 1,000", ratio(fan10k.howdah, 10*fan1k.howdah), 1.3)
	atMost("10,000 steps: peak MB", float64(max(chain10k.peakBytes, fan10k.peakBytes))/1e6, 150)
	atMost("one-step run: in steps of make", ratio(one.howdah, chain1k.make/1000), 20)
	return table.Flush()
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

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
		// With its built-in rules, make would search for a recipe for every step.
		if took, _, err = timed("make", "--no-builtin-rules", "--silent", "-j8", "-C", dir); err != nil {
			return err
		}
		theirs = append(theirs, took)
	}
	w.howdah, w.make = median(ours), median(theirs)
	return nil
}

func timed(program string, args ...string) (took time.Duration, peakBytes int64, err error) {
	command := exec.CommandContext(context.Background(), program, args...)
	command.Env = append(os.Environ(), "MAKEFLAGS=")
	began := time.Now()
	output, err := command.CombinedOutput()
	if took = time.Since(began); err != nil {
		return 0, 0, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return took, usage.Maxrss, nil
	}
	return took, usage.Maxrss << 10, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
