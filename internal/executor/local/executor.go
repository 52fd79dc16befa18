package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/proctree"
	"github.com/howdah-dev/howdah/internal/executor/slack"
)

// maxReconnects bounds how often one command puts up with its supervisor dying.
const maxReconnects = 5

var errClosed = errors.New("the executor is closed")

// Executor is the client of one folder's supervisor, which it starts if there is none.
// A folder has one executor at a time.
type Executor struct {
	dir, place  string
	environment []string

	mu     sync.Mutex
	link   *link
	closed bool
	// current is link, for a caller that must not wait for a connection to be made.
	current atomic.Pointer[link]
}

// New returns an executor whose supervisor keeps its files in dir, which only its owner may read.
// Its commands inherit the given environment.
func New(dir string, environment []string) (*Executor, error) {
	slack.Relax()
	host, hostErr := os.Hostname()
	boot, bootErr := proctree.BootID()
	environment = slices.DeleteFunc(slices.Clone(environment), func(variable string) bool {
		return strings.HasPrefix(variable, proctree.MarkerVariable+"=")
	})
	return &Executor{dir: dir, place: host + "/" + boot, environment: environment}, errors.Join(hostErr, bootErr)
}

// Place names this machine and its boot. It must be stored before a command is run, and given to Attach.
func (e *Executor) Place() string { return e.place }

// Environment returns what commands inherit.
func (e *Executor) Environment() []string { return e.environment }

// Warm starts the supervisor ahead of the first command.
func (e *Executor) Warm() {
	go func() { _, _ = e.connect() }() // the first command meets any error again
	runtime.Gosched()                  // or it would wait behind the caller's next system calls
}

// Close lets go of the supervisor. Commands that are running go on.
func (e *Executor) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed = true; e.link != nil {
		e.link.close()
	}
}

// Run starts a command, unless its key has been used, and waits until all its processes are dead.
// Cancelling ctx kills them. began, if not nil, is told when the command started.
func (e *Executor) Run(ctx context.Context, key string, command *Command, began func(time.Time)) Exit {
	var err error
	for range maxReconnects {
		var l *link
		if l, err = e.connect(); err != nil {
			break
		}
		var exit Exit
		if exit, err = l.call(ctx, key, command, began); err == nil {
			return exit
		}
	}
	return Exit{Fate: executor.Unknown, Reason: fmt.Sprintf("its supervisor cannot be reached (%v)", err)}
}

// Attach is Run for a command that an earlier executor may have started at place.
func (e *Executor) Attach(ctx context.Context, key, place string, began func(time.Time)) Exit {
	if place == e.place {
		return e.Run(ctx, key, nil, began)
	}
	// Pids mean nothing across a reboot, and a claim may not have reached the disk: only a status counts.
	journal, entries, err := openJournal(e.file(journalFile))
	if err == nil {
		_ = journal.file.Close() // it was only read
	}
	host, _, _ := strings.Cut(place, "/")
	switch {
	case entries[key].Exit != nil:
		return *entries[key].Exit
	case strings.HasPrefix(e.place, host+"/"):
		return Exit{Fate: executor.Lost, Reason: "the machine restarted while it ran"}
	}
	return Exit{Fate: executor.Unknown, Reason: "it was started on another machine, " + host}
}

// Forget lets the supervisor drop a key whose exit is stored, and which will never be run or asked about again.
func (e *Executor) Forget(key string) {
	if l := e.current.Load(); l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.forgotten = append(l.forgotten, key)
	}
}

func (e *Executor) connect() (*link, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errClosed
	}
	if e.link != nil && !e.link.isBroken() {
		return e.link, nil
	}
	var err error
	e.link, err = e.reach()
	e.current.Store(e.link)
	return e.link, err
}
