package lock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/howdah-dev/howdah/internal/engine"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// freshenEvery is how often a marker's time is set, so that a watchdog does not take it for a dead job's.
	freshenEvery = 15 * time.Second
	// leeway is how long after its note a marker may have been made.
	leeway      = 2 * time.Second
	callTimeout = 30 * time.Second
)

// note is written in the home before a marker is made or freshened. A marker is empty, so this is how one that
// a crash left behind is told from another program's: it is ours if it has the note's identity or,
// where there is none, if it is no newer than its note.
type note struct {
	URI, User string
	Identity  string
	Mounts    storage.Mounts
	At        time.Time
}

func noteFile(folder string) string { return folder + ".marker" }

func (n note) write(folder string) error {
	content, _ := json.Marshal(n) // it holds only text and a time
	partial := noteFile(folder) + ".partial"
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(partial, noteFile(folder)), storage.SyncDir(filepath.Dir(folder)))
}

// ownMarker returns the marker that a lock's note tells of, if it is there and is still ours.
func (d *Doors) ownMarker(ctx context.Context, folder string) (marker storage.Path, ours bool, err error) {
	content, err := os.ReadFile(noteFile(folder))
	var n note
	if err == nil {
		err = json.Unmarshal(content, &n)
	}
	if err == nil {
		marker, err = storage.Resolver{Mounts: n.Mounts, Remotes: d.Remotes, User: n.User}.Restore(n.URI)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = marker.Stat(ctx)
	}
	if err != nil || !info.IsDir() {
		return marker, false, storage.IgnoreMissing(err)
	}
	if now := identity(marker, info); now != "" && n.Identity != "" {
		return marker, now == n.Identity, nil
	}
	return marker, info.ModTime().Before(n.At.Add(leeway)), nil
}

// identity tells a folder from a later one of the same name, whatever is done to it. It is "" where nothing can.
func identity(marker storage.Path, info fs.FileInfo) string {
	if _, local := marker.FS.(storage.Local); local {
		return birthOf(marker.OnDisk())
	}
	if status, numbered := info.Sys().(interface{ GetFileId() uint64 }); numbered {
		return fmt.Sprint(status.GetFileId())
	}
	return ""
}

// Marker returns the control path of a lock. One with no scheme is on the file system of the job's definition.
func Marker(resolver storage.Resolver, definition, location string) (storage.Path, error) {
	file, err := resolver.Restore(definition)
	if err != nil {
		return file, err
	}
	resolver.Default = file.Root()
	marker, err := resolver.Resolve(location)
	if err == nil {
		err = resolver.CheckRemovable(marker)
	}
	return marker, err
}

// mark is called by the holder of a lock. It makes the lock's marker, or says what is in the way.
func (d *Doors) mark(ctx context.Context, dr *door, claim engine.Claim) (obstacle string) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if claim.Path == "" {
		_ = d.unmark(dr.folder) // an earlier holder's is no reason to wait
		return ""
	}
	resolver := storage.Resolver{Mounts: storage.Mounts(claim.Inputs.Mounts), Home: d.Home.Dir, Remotes: d.Remotes, User: claim.Inputs.User()}
	marker, err := Marker(resolver, claim.Inputs.File, claim.Path)
	n := note{URI: marker.String(), User: resolver.User, Mounts: resolver.Mounts}
	var left storage.Path
	var ours bool
	if err == nil {
		left, ours, err = d.ownMarker(ctx, dr.folder)
	}
	if err == nil && (!ours || left != marker) {
		if err = d.unmark(dr.folder); err == nil {
			obstacle, err = create(ctx, dr.folder, marker, n, claim.MaxAge)
		}
	}
	if err != nil {
		return fmt.Sprintf("has a control path, %s, that cannot be reached: %v", claim.Path, err)
	}
	if obstacle == "" {
		d.keepFresh(dr, marker, n, claim.MaxAge)
	}
	return obstacle
}

func create(ctx context.Context, folder string, marker storage.Path, n note, maxAge time.Duration) (obstacle string, err error) {
	foreign := fmt.Sprintf("is held by another program, through %s", marker)
	info, err := marker.Stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", err
	case maxAge <= 0 || time.Since(info.ModTime()) < maxAge:
		return foreign, nil
	case !removeEmpty(ctx, marker, info):
		return foreign + ", which is old but cannot be cleared (only an empty one is)", nil
	}
	n.At = time.Now()
	if err := n.write(folder); err != nil {
		return "", err
	}
	if err = marker.FS.MkdirNew(ctx, marker.Name); errors.Is(err, fs.ErrExist) {
		return foreign, os.Remove(noteFile(folder))
	} else if err != nil {
		return "", err
	}
	return "", stamp(ctx, folder, marker, n)
}

func removeEmpty(ctx context.Context, marker storage.Path, info fs.FileInfo) (gone bool) {
	return (info.IsDir() || info.Size() == 0) && storage.IgnoreMissing(marker.FS.Remove(ctx, marker.Name)) == nil
}

// stamp gives the marker our own clock's time, whatever the file system's clock says.
func stamp(ctx context.Context, folder string, marker storage.Path, n note) error {
	info, err := marker.Stat(ctx)
	if err != nil {
		return err
	}
	n.At, n.Identity = time.Now(), identity(marker, info)
	if err := n.write(folder); err != nil {
		return err
	}
	return marker.FS.SetTime(ctx, marker.Name, n.At)
}

func (d *Doors) keepFresh(dr *door, marker storage.Path, n note, maxAge time.Duration) {
	every := freshenEvery
	if maxAge > 0 {
		every = max(placePoll, min(every, maxAge/4))
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	dr.stopFreshening = func() { cancel(); <-stopped }
	go func() {
		defer close(stopped)
		for {
			// One that someone has put in its place must not be made to look like ours. After an error, the next turn tries again.
			if _, ours, _ := d.ownMarker(ctx, dr.folder); ours {
				_ = stamp(ctx, dr.folder, marker, n)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(every):
			}
		}
	}()
}

func (dr *door) rest() {
	if dr.stopFreshening != nil {
		dr.stopFreshening()
		dr.stopFreshening = nil
	}
}

// unmark removes a lock's marker if it is ours, and then its note.
func (d *Doors) unmark(folder string) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	marker, ours, err := d.ownMarker(ctx, folder)
	if ours {
		err = marker.FS.Remove(ctx, marker.Name)
	}
	if err = storage.IgnoreMissing(err); err != nil {
		return err
	}
	return storage.IgnoreMissing(os.Remove(noteFile(folder)))
}
