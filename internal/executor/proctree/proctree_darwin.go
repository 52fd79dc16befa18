package proctree

import (
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Now returns the time on the clock that macOS notes a process's start by.
func Now() time.Duration { return time.Duration(time.Now().UnixNano()) }

// BootID returns text that changes each time the machine boots.
func BootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

// AdoptOrphans does nothing: on macOS every orphan goes to launchd.
func AdoptOrphans() error { return nil }

// MayHaveOrphans is always true, as macOS has no quick way to tell.
func MayHaveOrphans(func(pid int) bool) bool { return true }

func list() ([]process, error) {
	const zombie = 5
	entries, err := unix.SysctlKinfoProcSlice("kern.proc.uid", unix.Getuid())
	var all []process
	for _, entry := range entries {
		pid := int(entry.Proc.P_pid)
		session, err := unix.Getsid(pid)
		if err != nil || entry.Proc.P_stat == zombie {
			continue
		}
		arguments, _ := unix.SysctlRaw("kern.procargs2", pid)
		all = append(all, process{
			pid: pid, parent: int(entry.Eproc.Ppid), session: session, born: time.Duration(entry.Proc.P_starttime.Nano()),
			marker: markerIn(strings.Split(string(arguments), "\x00")),
		})
	}
	return all, err
}

// Group stands for a control group, which macOS does not have.
type Group struct{}

// NewGroup returns nil.
func NewGroup() *Group { return nil }

// Place does nothing.
func (*Group) Place(*syscall.SysProcAttr) {}

// Remove does nothing.
func (*Group) Remove() {}

func (*Group) members() map[int]bool { return nil }
