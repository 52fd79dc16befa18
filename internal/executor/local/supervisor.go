package local

import (
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/proctree"
)

// The descriptors that a supervisor is started with.
const (
	lockDescriptor       = 3
	connectionDescriptor = 4
)

type supervisor struct {
	dir     string
	journal *journal
	reaper  *reaper

	mu      sync.Mutex
	entries map[string]entry
	running map[string]*attempt
	client  *gob.Encoder // nil while nobody is connected
}

// Supervise is the whole life of a supervisor. It ends the process once it has neither client nor attempt.
func Supervise(dir string) error {
	syscall.CloseOnExec(lockDescriptor)
	closeStrays()
	// Whoever kills every howdah process by name means the engine. The signals are caught
	// rather than ignored because commands would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	inherited := os.NewFile(connectionDescriptor, "client")
	conn, err := net.FileConn(inherited)
	if err != nil {
		return fmt.Errorf("the supervisor is started by Howdah itself: %w", err)
	}
	_ = inherited.Close() // conn has a copy
	if err := proctree.AdoptOrphans(); err != nil {
		return err
	}
	// The socket is bound by a relative name because its full one may be too long for an address.
	if err := os.Chdir(dir); err != nil {
		return err
	}
	_ = os.Remove(socketFile) // an earlier supervisor's
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socketFile})
	if err != nil {
		return err
	}
	s := &supervisor{dir: dir, reaper: newReaper(), running: map[string]*attempt{}}
	if s.journal, s.entries, err = openJournal(filepath.Join(dir, journalFile)); err != nil {
		return err
	}
	// One client at a time: all that a crashed engine sent is acted on before the next one asks what started.
	for {
		s.serve(conn)
		if conn, err = listener.Accept(); err != nil {
			return err
		}
	}
}

// closeStrays closes what whoever started Howdah left open, such as a lock or a pipe, which would otherwise
// outlive it here and in every command. Go's own descriptors all close on exec.
func closeStrays() {
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > connectionDescriptor && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

func (s *supervisor) serve(conn net.Conn) {
	s.mu.Lock()
	s.client = gob.NewEncoder(conn)
	s.tell(protocolVersion)
	s.mu.Unlock()
	requests := gob.NewDecoder(conn)
	var variables []string
	err := requests.Decode(&variables)
	for inherited := newEnvironment(variables); err == nil; {
		var r request
		if err = requests.Decode(&r); err != nil {
			break
		}
		if r.Command != nil {
			r.Command.Env = inherited.with(r.Command.Env)
		}
		s.handle(r)
	}
	_ = conn.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client = nil
	s.exitIfIdle()
}

func (s *supervisor) exitIfIdle() {
	if s.client == nil && len(s.running) == 0 {
		_ = os.Remove(socketFile)
		os.Exit(0)
	}
}

func (s *supervisor) tell(message any) {
	if s.client != nil {
		_ = s.client.Encode(message) // a client that has gone will ask again
	}
}

func (s *supervisor) handle(r request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(r.Forget) > 0 && s.journal.append(entry{Forgets: r.Forget}) == nil {
		for _, key := range r.Forget {
			delete(s.entries, key)
		}
	}
	known, claimed := s.entries[r.Key]
	switch {
	case known.Exit != nil:
		s.tell(reply{Key: r.Key, Exit: known.Exit})
		return
	case !claimed && r.Command == nil:
		s.tell(reply{Key: r.Key, Exit: &Exit{Fate: executor.NeverStarted}})
		return
	}
	a := s.running[r.Key]
	if a == nil {
		a = &attempt{entry: known, stop: make(chan struct{})}
		if !claimed {
			a.entry = entry{Key: r.Key, Began: time.Now()}
		}
		s.entries[r.Key], s.running[r.Key] = a.entry, a
		go s.oversee(a, r.Command, claimed)
	}
	if r.WantBegan {
		s.tell(reply{Key: r.Key, Began: s.entries[r.Key].Began})
	}
	if r.Stop && !a.stopping {
		a.stopping = true
		close(a.stop)
	}
}

func (s *supervisor) oversee(a *attempt, command *Command, inherited bool) {
	a.family.Marker = filepath.Join(s.dir, a.Key)
	var exit Exit
	if inherited {
		exit = a.outlast()
	} else {
		exit = a.run(command, s.journal, s.reaper)
	}
	a.Exit = &exit

	s.mu.Lock()
	defer s.mu.Unlock()
	// A process that shed its parent, session and environment can be pinned on no attempt,
	// but once none is left it cannot be needed.
	if len(s.running) == 1 && s.reaper.mayHaveOrphans() {
		proctree.Kill(proctree.Descendants, 0)
	}
	if err := s.journal.append(a.entry); err != nil {
		fmt.Fprintln(os.Stderr, "record an exit status:", err)
	}
	s.entries[a.Key] = a.entry
	delete(s.running, a.Key)
	s.tell(reply{Key: a.Key, Exit: a.Exit})
	s.exitIfIdle()
}
