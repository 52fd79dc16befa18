package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/howdah-dev/howdah/internal/storage"
)

// A run's id has Oozie's form: a counter, then the time at which its database was made.
// The run that `howdah run` starts is number 0, and its sub-workflows count on from there.
const (
	counterDigits = 7
	idSuffix      = "-oozie-howd-W"
	databaseFile  = "runs.db"
)

// ErrNoRun is returned by OpenRun.
var ErrNoRun = errors.New("there is no run")

// NewID returns the id of the first run in a database that is made at that time.
func NewID(now time.Time) string {
	return "0000000-" + strings.Replace(now.UTC().Format("060102150405.000"), ".", "", 1) + idSuffix
}

// ServerID returns the id of a server's run: Oozie's counter, which wraps, and the time at which the server started.
func ServerID(number int, started time.Time) string {
	return fmt.Sprintf("%0*d", counterDigits, number%10_000_000) + NewID(started)[counterDigits:]
}

// NextID returns the id that follows another in its database.
func NextID(id string) string {
	counter, rest, _ := strings.Cut(id, "-")
	number, _ := strconv.Atoi(counter)
	return fmt.Sprintf("%0*d-%s", counterDigits, number+1, rest)
}

func firstID(id string) string {
	_, rest, _ := strings.Cut(id, "-")
	return strings.Repeat("0", counterDigits) + "-" + rest
}

// RunDir is the folder of one `howdah run`, held so that no other process works on it.
type RunDir struct {
	ID, Dir string
	lock    *flock.Flock
}

// Database returns the name of the run's database.
func (r *RunDir) Database() string { return filepath.Join(r.Dir, databaseFile) }

// Release lets another process have the folder.
func (r *RunDir) Release() error { return r.lock.Close() }

// CreateRun makes the folder of a new run.
func (h Home) CreateRun(ctx context.Context) (*RunDir, error) {
	if _, err := os.Stat(h.runs()); err != nil {
		if err := h.create(ctx); err != nil {
			return nil, err
		}
	}
	for now := time.Now(); ; now = now.Add(time.Millisecond) {
		id := NewID(now)
		if err := os.Mkdir(filepath.Join(h.runs(), id), 0o700); err == nil {
			return h.holdRun(id)
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
}

func (h Home) create(ctx context.Context) error {
	if err := (storage.Local{}).MkdirAll(ctx, h.Dir); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(h.runs(), 0o700), storage.SyncDir(h.State()), storage.SyncDir(h.Dir))
}

// Sync makes a new run's folder, and the names of the files in it, durable.
func (r *RunDir) Sync() error {
	return errors.Join(storage.SyncDir(r.Dir), storage.SyncDir(filepath.Dir(r.Dir)))
}

// OpenRun holds the folder of the run with that id, or of the run that it is a sub-workflow of.
// The id "last" means the newest.
func (h Home) OpenRun(id string) (*RunDir, error) {
	if id == "last" {
		if entries, _ := os.ReadDir(h.runs()); len(entries) > 0 {
			id = entries[len(entries)-1].Name()
		}
	}
	first := firstID(id)
	if _, err := os.Stat(filepath.Join(h.runs(), first, databaseFile)); err != nil || strings.Contains(id, "/") {
		return nil, fmt.Errorf("%w %s in %s", ErrNoRun, id, h.Dir)
	}
	return h.holdRun(first)
}

func (h Home) holdRun(id string) (*RunDir, error) {
	dir := filepath.Join(h.runs(), id)
	lock := flock.New(filepath.Join(dir, "run.lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = fmt.Errorf("run %s is being run by another process", id)
	}
	if err != nil {
		return nil, err
	}
	return &RunDir{ID: id, Dir: dir, lock: lock}, nil
}
