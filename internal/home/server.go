package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/howdah-dev/howdah/internal/storage"
)

// ForServer returns the home as its server sees it, with attempts kept apart from those of `howdah run`.
func (h Home) ForServer() Home {
	h.server = true
	return h
}

// Settings returns the name of the settings file.
func (h Home) Settings() string { return filepath.Join(h.Dir, "howdah.yaml") }

// Token returns the name of the file that holds the first user's token.
func (h Home) Token() string { return filepath.Join(h.Dir, "admin.token") }

// ServerDir returns the folder of the server's database and supervisor.
func (h Home) ServerDir() string { return filepath.Join(h.State(), "server") }

// ServerDatabase returns the name of the server's database.
func (h Home) ServerDatabase() string { return filepath.Join(h.ServerDir(), databaseFile) }

// Attempts returns the folder that holds each run's folder of logs.
func (h Home) Attempts() string {
	if h.server {
		return filepath.Join(h.Dir, "attempts", "server")
	}
	return filepath.Join(h.Dir, "attempts")
}

// Address says where a home's server listens.
type Address struct {
	URL string `json:"url"`
	// Certificate is the file of the server's certificate, if it has one.
	Certificate string `json:"certificate,omitempty"`
	PID         int    `json:"pid"`
}

func (h Home) serverLock() *flock.Flock {
	return flock.New(filepath.Join(h.ServerDir(), "server.lock"))
}
func (h Home) addressFile() string { return filepath.Join(h.ServerDir(), "address.json") }

// CreateServerDir makes the server's folder if it is not there.
func (h Home) CreateServerDir(ctx context.Context) error {
	if _, err := os.Stat(h.ServerDir()); err == nil {
		return nil
	}
	return errors.Join(h.create(ctx), os.MkdirAll(h.ServerDir(), 0o700), os.MkdirAll(h.ForServer().Attempts(), 0o700), storage.SyncDir(h.State()))
}

// HoldServer makes this process the home's one server, until release is called or it dies.
func (h Home) HoldServer(ctx context.Context) (release func() error, err error) {
	if err := h.CreateServerDir(ctx); err != nil {
		return nil, err
	}
	// A client holds the lock for an instant to see whether it is held, and a killed server takes one to let go.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := h.serverLock()
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		other, _ := h.ServerAddress()
		return nil, fmt.Errorf("another server is already running on the home %s (process %d, at %s)", h.Dir, other.PID, other.URL)
	} else if err != nil {
		return nil, err
	}
	_ = os.Remove(h.addressFile()) // a dead server's
	return lock.Close, nil
}

// Announce tells the home's clients where its server is.
func (h Home) Announce(address Address) error {
	content, err := json.Marshal(address)
	if err != nil {
		return err
	}
	return os.WriteFile(h.addressFile(), content, 0o600)
}

// ServerAddress returns where the home's server listens, if one is running.
// What a dead server wrote does not count, since anyone may have its port by now.
func (h Home) ServerAddress() (address Address, running bool) {
	content, err := os.ReadFile(h.addressFile())
	if err != nil || json.Unmarshal(content, &address) != nil {
		return Address{}, false
	}
	lock := h.serverLock()
	free, err := lock.TryRLock()
	_ = lock.Close()
	return address, !free && err == nil
}
