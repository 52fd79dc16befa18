// Package slack lets the kernel wake Howdah's sleeping threads a little late. While a Go program is busy, its monitor
// thread wakes every 20 microseconds, and each time takes a core from a step. Steps themselves keep the usual slack.
package slack

import (
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// In nanoseconds.
const (
	usual   = 50_000
	relaxed = 500_000
)

// Relax relaxes every thread of this process. It does nothing in a build with cgo, which cannot reach them all.
func Relax() { _, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, relaxed, 0) }

// Relaxed makes a process that fork starts a relaxed one.
func Relaxed(fork func()) { with(relaxed, fork) }

// Usual makes a process that fork starts an ordinary one.
func Usual(fork func()) { with(usual, fork) }

// with relies on a new process inheriting the slack of the thread that forks it.
func with(nanoseconds uintptr, fork func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, _, _ := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_GET_TIMERSLACK, 0, 0)
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, nanoseconds, 0)
	fork()
	_, _, _ = unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, before, 0)
}
