package lock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// place is a file in a lock's folder, named for its turn, its run and its owner. The first place holds the lock.
// It counts for as long as its owner holds the file, or the owner's steps live on after it has died. So a crash leaves no stale lock.
type place struct {
	file         string
	turn         int64
	runID, owner string
}

func byTurn(a, b place) int {
	return cmp.Or(cmp.Compare(a.turn, b.turn), strings.Compare(a.file, b.file))
}

func (d *Doors) folder(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(d.Home.Locks(), hex.EncodeToString(sum[:16]))
}

// alone calls do with a lock's live places in order, while no other process is changing them.
func (d *Doors) alone(folder string, do func([]place) error) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	guard := flock.New(folder + ".guard")
	if err := guard.Lock(); err != nil {
		return err
	}
	defer func() { _ = guard.Close() }()
	entries, err := os.ReadDir(folder)
	var live []place
	for _, entry := range entries {
		parts := append(strings.Fields(entry.Name()), "", "")
		p := place{file: filepath.Join(folder, entry.Name()), runID: parts[1], owner: cmp.Or(parts[2], parts[1])}
		p.turn, _ = strconv.ParseInt(parts[0], 10, 64)
		file := flock.New(p.file)
		free, lockErr := file.TryLock()
		if free && !d.Busy(d.Home.OwnerDir(p.owner)) {
			lockErr = os.Remove(p.file)
		} else {
			live = append(live, p)
		}
		err = errors.Join(err, lockErr, file.Close())
	}
	if err != nil {
		return err
	}
	slices.SortFunc(live, byTurn)
	return do(live)
}

// stand gives a run this owner's place in the queue, and returns the first place. found is true if the run had the place already.
func (d *Doors) stand(dr *door, runID string, turn int64) (first place, found bool, err error) {
	err = d.alone(dr.folder, func(places []place) error {
		own := place{runID: runID, owner: d.Owner, turn: turn}
		at := slices.IndexFunc(places, func(p place) bool { return p.owner == d.Owner })
		if found = at >= 0 && places[at].runID == runID; found {
			own = places[at]
		} else {
			// Its turn is when it asked, but whoever has the lock keeps it.
			if len(places) > 0 {
				own.turn = max(turn, places[0].turn+1)
			}
			own.file = filepath.Join(dr.folder, fmt.Sprintf("%d %s %s", own.turn, runID, d.Owner))
			if err := errors.Join(dr.vacate(places, d.Owner), os.WriteFile(own.file, []byte(dr.name), 0o600)); err != nil {
				return err
			}
			places = append(slices.DeleteFunc(places, func(p place) bool { return p.owner == d.Owner }), own)
		}
		first = slices.MinFunc(places, byTurn)
		if dr.place == nil {
			dr.place = flock.New(own.file)
		}
		return dr.place.Lock()
	})
	return first, found, err
}

// vacate removes an owner's places.
func (dr *door) vacate(places []place, owner string) (err error) {
	for _, p := range places {
		if p.owner == owner {
			err = errors.Join(err, os.Remove(p.file))
		}
	}
	if dr.place != nil {
		err, dr.place = errors.Join(err, dr.place.Close()), nil
	}
	return err
}
