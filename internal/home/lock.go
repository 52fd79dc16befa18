package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// lockPoll is how often a waiter looks at those ahead of it, which are other processes.
const lockPoll = 50 * time.Millisecond

// Lock is a place in the queue for a named lock. The first in the queue holds the lock.
//
// Each place is a file named for its time and run. It counts for as long as its process holds
// the file, or the run's steps live on after that process has died. So a crash leaves no stale lock.
type Lock struct {
	home  Home
	place *flock.Flock
	runID string
	busy  func(runDir string) bool
}

// Queue joins the queue for a lock. busy reports whether a run's folder still has processes.
func (h Home) Queue(name, runID string, busy func(runDir string) bool) (*Lock, error) {
	sum := sha256.Sum256([]byte(name))
	dir := filepath.Join(h.State(), "locks", hex.EncodeToString(sum[:16]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	l := &Lock{home: h, runID: runID, busy: busy}
	return l, l.alone(dir, func(places []string) error {
		// The place after the last, whatever the clock says; or the one that this run had before a crash.
		turn := 0
		for _, place := range places {
			if strings.HasSuffix(place, runID) {
				l.place = flock.New(filepath.Join(dir, place))
				return l.place.Lock()
			}
			_, _ = fmt.Sscanf(place, "%d", &turn)
		}
		l.place = flock.New(filepath.Join(dir, fmt.Sprintf("%012d %s", turn+1, runID)))
		return l.place.Lock()
	})
}

// alone calls do with the live places in order, while no other process is changing them.
func (l *Lock) alone(dir string, do func(places []string) error) error {
	guard := flock.New(dir + ".guard")
	if err := guard.Lock(); err != nil {
		return err
	}
	defer func() { _ = guard.Close() }()
	entries, err := os.ReadDir(dir)
	var live []string
	for _, entry := range entries {
		place := flock.New(filepath.Join(dir, entry.Name()))
		_, runID, _ := strings.Cut(entry.Name(), " ")
		free, lockErr := place.TryLock()
		if free && !l.busy(filepath.Join(l.home.runs(), runID)) {
			lockErr = os.Remove(place.Path())
		} else {
			live = append(live, entry.Name())
		}
		err = errors.Join(err, lockErr, place.Close())
	}
	if err != nil {
		return err
	}
	return do(live)
}

// Wait returns once the lock is held. It calls waiting whenever it finds a new holder ahead.
func (l *Lock) Wait(ctx context.Context, waiting func(holder string)) error {
	for told := ""; ; {
		var holder string
		err := l.alone(filepath.Dir(l.place.Path()), func(places []string) error {
			if len(places) == 0 {
				return errors.New("the lock's queue has been deleted")
			}
			_, holder, _ = strings.Cut(places[0], " ")
			return nil
		})
		if err != nil || holder == l.runID {
			return err
		}
		if holder != told {
			told = holder
			waiting(holder)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lockPoll):
		}
	}
}

// Release gives up the place. The next in the queue clears it away once the run has no processes left.
func (l *Lock) Release() error { return l.place.Close() }
