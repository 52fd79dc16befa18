package local

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/executor/slack"
)

const (
	// reachTimeout bounds the wait for a supervisor that holds its lock but does not answer.
	reachTimeout = 30 * time.Second
	reachPause   = 5 * time.Millisecond
	// longestSocketName is the least that Linux and macOS take as an address.
	longestSocketName = 103
)

func (e *Executor) file(name string) string { return filepath.Join(e.dir, name) }

// reach connects to the folder's supervisor, or starts one. Between the two lies a moment
// in which the old one is on its way out, so it tries again.
func (e *Executor) reach() (*link, error) {
	deadline := time.Now().Add(reachTimeout)
	for {
		lock, err := tryLock(e.dir)
		if err != nil {
			return nil, err
		}
		if lock != nil {
			return e.startSupervisor(lock, deadline)
		}
		conn, err := dial(e.file(socketFile))
		if err == nil {
			var l *link
			if l, err = newLink(conn, e.environment, deadline); err == nil || errors.Is(err, errOtherVersion) {
				return l, err
			}
		}
		if time.Now().After(deadline) {
			return nil, err
		}
		time.Sleep(reachPause)
	}
}

// tryLock returns the supervisor's lock, or nil if a supervisor holds it.
func tryLock(dir string) (*os.File, error) {
	lock, err := os.OpenFile(filepath.Join(dir, lockFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		return lock, nil
	}
	if _ = lock.Close(); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, err
}

// IsSupervising reports whether the folder's supervisor is alive, and so may have commands running.
func IsSupervising(dir string) bool {
	lock, err := tryLock(dir)
	if lock != nil {
		_ = lock.Close()
	}
	return lock == nil && err == nil
}

// startSupervisor hands the lock to the new process, so that there is never a moment for a second one.
func (e *Executor) startSupervisor(lock *os.File, deadline time.Time) (*link, error) {
	defer closeQuietly(lock)
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	crashes, err := os.OpenFile(e.file(crashFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer closeQuietly(crashes)
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(ours)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer closeQuietly(null)
	var pid int
	slack.Relaxed(func() {
		// os/exec would first fork once more, to probe the kernel.
		pid, err = syscall.ForkExec(self, []string{self, SupervisorCommand, e.dir}, &syscall.ProcAttr{
			Env:   []string{"GOMAXPROCS=" + strconv.Itoa(max(4, runtime.NumCPU()))}, // a fork holds one up until the exec
			Files: []uintptr{null.Fd(), null.Fd(), crashes.Fd(), lock.Fd(), theirs.Fd()},
			Sys:   &syscall.SysProcAttr{Setsid: true},
		})
	})
	if closeQuietly(theirs); err != nil {
		return nil, err
	}
	go func() { _, _ = syscall.Wait4(pid, nil, 0, nil) }() // its end shows as a broken link
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	l, err := newLink(conn, e.environment, deadline)
	if err != nil {
		return nil, fmt.Errorf("%w; see %s", err, crashes.Name())
	}
	return l, nil
}

func socketPair() (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "supervisor"), os.NewFile(uintptr(ends[1]), "client"), nil
}

func dial(socket string) (net.Conn, error) {
	if len(socket) > longestSocketName {
		short, err := os.MkdirTemp("/tmp", "howdah-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(short) }()
		if err := os.Symlink(socket, filepath.Join(short, socketFile)); err != nil {
			return nil, err
		}
		socket = filepath.Join(short, socketFile)
	}
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
}

// closeQuietly closes a file that this process has not written to.
func closeQuietly(file *os.File) { _ = file.Close() }
