// Package home knows where Howdah keeps its files.
//
//	state/runs/ID/     the database and supervisor of one `howdah run`
//	state/server/      those of the server
//	state/locks/       named locks
//	state/cache/       copies of shipped files
//	attempts/ID/       each step's log and working folder
//	attempts/server/   the same for the server's runs
package home

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Home is a folder that holds all of Howdah's state.
type Home struct {
	Dir    string
	server bool
}

// Find returns the home that was asked for, else HOWDAH_HOME, else one in the user's state folder.
func Find(asked string) (Home, error) {
	dir := cmp.Or(asked, os.Getenv("HOWDAH_HOME"))
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(state) {
			user, err := os.UserHomeDir()
			if err != nil {
				return Home{}, errors.New("there is no home to keep state in; set HOWDAH_HOME or pass --home")
			}
			state = filepath.Join(user, ".local", "state")
		}
		dir = filepath.Join(state, "howdah")
	}
	dir, err := filepath.Abs(dir)
	return Home{Dir: dir}, err
}

// Cache returns the folder of cached files.
func (h Home) Cache() string { return filepath.Join(h.State(), "cache") }

// State returns the folder that only the home's owner may read.
func (h Home) State() string { return filepath.Join(h.Dir, "state") }

// Locks returns the folder of the queues for named locks.
func (h Home) Locks() string { return filepath.Join(h.State(), "locks") }

// ServerOwner stands for the server where the id of a `howdah run` stands for that.
const ServerOwner = "server"

// OwnerDir returns the folder of the database and supervisor of a `howdah run`, or of the server.
func (h Home) OwnerDir(owner string) string {
	if owner == ServerOwner {
		return h.ServerDir()
	}
	return filepath.Join(h.runs(), owner)
}

func (h Home) runs() string { return filepath.Join(h.State(), "runs") }

// RemoveTree is os.RemoveAll for a tree in which a step may have left read-only folders.
func RemoveTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // if it fails, so does the removal, with a better error
		}
		return nil
	})
	return os.RemoveAll(dir)
}
