// Package lock makes a named lock hold beyond one engine: against the other processes that use the same home,
// and against scripts that guard their work with a control folder.
package lock

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// placePoll is how often a waiter looks at those ahead of it, which are other processes, and markerPoll how often at a marker.
	placePoll  = 50 * time.Millisecond
	markerPoll = 500 * time.Millisecond
)

// Doors implements engine.Doors.
type Doors struct {
	Home    home.Home
	Remotes storage.Remotes
	// Owner is home.ServerOwner, or the id of a `howdah run`.
	Owner string
	// Busy reports whether an owner's folder still has processes.
	Busy func(dir string) bool

	mu   sync.Mutex
	open map[string]*door // by folder
}

// door is this owner's standing with one lock.
type door struct {
	name, folder string
	runID        string
	place        *flock.Flock
	// stopFreshening is not nil while the marker is kept fresh.
	stopFreshening func()
}

func (d *Doors) door(name string) *door {
	d.mu.Lock()
	defer d.mu.Unlock()
	folder := d.folder(name)
	if d.open == nil {
		d.open = map[string]*door{}
	}
	if d.open[folder] == nil {
		d.open[folder] = &door{name: name, folder: folder}
	}
	return d.open[folder]
}

// Enter implements engine.Doors.
func (d *Doors) Enter(ctx context.Context, claim engine.Claim, waiting func(string)) (kept bool, err error) {
	dr := d.door(claim.Name)
	if dr.rest(); dr.runID != claim.RunID && dr.runID != "" {
		d.clearMarker(dr)
	}
	dr.runID, kept = claim.RunID, true
	for told := ""; ; {
		var obstacle string
		pause := markerPoll
		first, found, err := d.stand(dr, claim.RunID, claim.Since.UnixMilli())
		kept = kept && found && first.owner == d.Owner
		switch {
		case err != nil:
			obstacle = "cannot be queued for: " + err.Error()
		case first.owner != d.Owner:
			pause, obstacle = placePoll, "is held by run "+first.runID
		default:
			if obstacle = d.mark(ctx, dr, claim); obstacle == "" {
				return kept, nil
			}
		}
		if obstacle != told {
			told = obstacle
			waiting(obstacle)
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Leave implements engine.Doors. What it cannot clear now is left to Tidy, or to the lock's next holder.
func (d *Doors) Leave(name string) {
	dr := d.door(name)
	dr.rest()
	d.clearMarker(dr)
	_ = d.alone(dr.folder, func(places []place) error { return dr.vacate(places, d.Owner) })
	_ = dr.vacate(nil, "")
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.open, dr.folder)
}

// clearMarker removes the marker, if this owner has the lock that it stands for.
func (d *Doors) clearMarker(dr *door) {
	_ = d.alone(dr.folder, func(places []place) error {
		if len(places) > 0 && places[0].owner == d.Owner {
			return d.unmark(dr.folder)
		}
		return nil
	})
}

// Close is called once the engine has stopped. With leave it gives up its locks.
// Otherwise each stays for as long as the owner has processes, and so does its marker until it is tidied.
func (d *Doors) Close(leave bool) {
	d.mu.Lock()
	open := d.open
	d.open = nil
	d.mu.Unlock()
	for _, dr := range open {
		dr.rest()
		if _ = dr.vacate(nil, ""); leave {
			d.Leave(dr.name)
		}
	}
}

func (d *Doors) folders() []string {
	entries, _ := os.ReadDir(d.Home.Locks()) // there is none before the first lock
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(d.Home.Locks(), entry.Name()))
		}
	}
	return folders
}

// Tidy clears away what crashes have left: this owner's places in the queues of other locks than those it wants, and markers of locks that nobody has.
func (d *Doors) Tidy(wanted []string) (err error) {
	keep := map[string]bool{}
	for _, name := range wanted {
		keep[d.folder(name)] = true
	}
	for _, folder := range d.folders() {
		err = errors.Join(err, d.alone(folder, func(places []place) error {
			d.mu.Lock()
			inUse := keep[folder] || d.open[folder] != nil
			d.mu.Unlock()
			if inUse {
				return nil
			}
			var err error
			if len(places) == 0 || places[0].owner == d.Owner {
				err = d.unmark(folder)
			}
			return errors.Join(err, (&door{}).vacate(places, d.Owner))
		}))
	}
	return err
}

// Queues returns the ids of the runs in each lock's queue, in order. Of a server's runs, only the first is there.
func (d *Doors) Queues() (queues map[string][]string, err error) {
	queues = map[string][]string{}
	for _, folder := range d.folders() {
		err = errors.Join(err, d.alone(folder, func(places []place) error {
			for _, p := range places {
				name, err := os.ReadFile(p.file)
				if err != nil {
					return err
				}
				queues[string(name)] = append(queues[string(name)], p.runID)
			}
			return nil
		}))
	}
	return queues, err
}

// Break takes a lock from another owner that has it, and returns that one's run, or "".
func (d *Doors) Break(name string) (runID string, err error) {
	folder := d.folder(name)
	if _, err := os.Stat(folder); err != nil {
		return "", storage.IgnoreMissing(err)
	}
	err = d.alone(folder, func(places []place) error {
		if len(places) == 0 || places[0].owner == d.Owner {
			return nil
		}
		runID = places[0].runID
		return errors.Join(d.unmark(folder), os.Remove(places[0].file))
	})
	return runID, err
}
