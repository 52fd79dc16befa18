package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// How long things are kept after their last use.
const (
	KeepRuns  = 30 * 24 * time.Hour
	KeepCache = 7 * 24 * time.Hour
)

const purgeEvery = time.Hour

// Purge removes old runs and cached files, at most once an hour. busy reports whether a run's
// folder still has processes. It is safe to cut Purge short: the next call carries on.
func (h Home) Purge(now time.Time, busy func(runDir string) bool) error {
	h.server = false // the server purges its own runs
	mark := filepath.Join(h.State(), "purged")
	if last := lastChange(mark); now.Sub(last).Abs() < purgeEvery {
		return nil
	}
	var errs []error
	for _, id := range namesIn(h.runs()) {
		dir := filepath.Join(h.runs(), id)
		if now.Sub(lastChange(dir)) < KeepRuns || now.Sub(lastChange(filepath.Join(dir, databaseFile+"-wal"))) < KeepRuns {
			continue
		}
		// Without its database a run cannot be resumed, so that goes first.
		if run, err := h.holdRun(id); err == nil {
			if !busy(dir) {
				errs = append(errs, os.RemoveAll(run.Database()), RemoveTree(dir))
			}
			errs = append(errs, run.Release())
		}
	}
	for _, id := range namesIn(h.Attempts()) {
		if _, err := os.Stat(filepath.Join(h.runs(), firstID(id))); errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(id, idSuffix) {
			errs = append(errs, RemoveTree(filepath.Join(h.Attempts(), id)))
		}
	}
	for _, name := range namesIn(h.Cache()) {
		if entry := filepath.Join(h.Cache(), name); now.Sub(lastChange(entry)) > KeepCache {
			errs = append(errs, os.Remove(entry))
		}
	}
	return errors.Join(append(errs, os.WriteFile(mark, nil, 0o600), os.Chtimes(mark, now, now))...)
}

func lastChange(name string) time.Time {
	info, err := os.Stat(name)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // a folder that is not there yet has nothing to purge
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
