// Command bench times Howdah, with its commits synced, against make running the same graphs with no durability.
package main

import (
	"context"
	"errors"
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

func main() {
	binary := flag.String("howdah", "./howdah", "the binary to time")
	parent := flag.String("dir", ".", "where to work; it must be on a real disk, or the syncs cost nothing")
	only := flag.String("only", "", "time just one part: run, server, schedules or history")
	flag.Parse()
	dir, err := os.MkdirTemp(*parent, ".bench-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	for _, part := range []struct {
		name    string
		measure func(binary, dir string, r *report) error
	}{{"run", measureRun}, {"server", measureServer}, {"schedules", measureSchedules}, {"history", measureHistory}} {
		if err == nil && (*only == "" || *only == part.name) {
			r := &report{tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)}
			err = errors.Join(part.measure(*binary, filepath.Join(dir, part.name), r), r.table.Flush())
		}
	}
	_ = os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
}

type report struct{ table *tabwriter.Writer }

func (r *report) row(format string, args ...any) { _, _ = fmt.Fprintf(r.table, format+"\n", args...) } // Flush reports an error

func (r *report) atMost(name string, measured, limit float64) {
	r.target(name, measured, limit, measured <= limit)
}
func (r *report) atLeast(name string, measured, limit float64) {
	r.target(name, measured, limit, measured >= limit)
}

func (r *report) target(name string, measured, limit float64, met bool) {
	r.row("%s\t%.2f\t%g\t%s", name, measured, limit, map[bool]string{true: "met", false: "MISSED"}[met])
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// timedMake turns the built-in rules off, or make would search for a recipe for every step.
func timedMake(dir string) (time.Duration, error) {
	took, _, err := timed("make", "--no-builtin-rules", "--silent", "-j8", "-C", dir)
	return took, err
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
