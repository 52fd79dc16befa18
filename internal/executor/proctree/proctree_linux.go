package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of times in /proc, which is the same on every architecture that Go runs on.
const tick = 10 * time.Millisecond

// Now returns the time since the machine booted.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // the clock exists in every kernel that Go runs on
	return time.Duration(now.Nano())
}

// BootID returns text that changes each time the machine boots.
func BootID() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
}

// AdoptOrphans makes this process the parent of any descendant whose own parent dies.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// The kernel hands orphans to the main thread.
var childrenFile = sync.OnceValues(func() (int, error) {
	return unix.Open("/proc/self/task/"+strconv.Itoa(os.Getpid())+"/children", unix.O_RDONLY|unix.O_CLOEXEC, 0)
})

// MayHaveOrphans is a quick check, which spares most attempts a scan of the machine.
// It is false only if every child of this process is one that it started itself.
func MayHaveOrphans(started func(pid int) bool) bool {
	fd, err := childrenFile()
	if err != nil {
		return true
	}
	var buffer [4096]byte
	size, err := unix.Pread(fd, buffer[:], 0)
	if err != nil || size > len(buffer)-16 {
		return true
	}
	for field := range bytes.FieldsSeq(buffer[:size]) {
		if pid, _ := strconv.Atoi(string(field)); !started(pid) {
			return true
		}
	}
	return false
}

func list() ([]process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := read(pid); alive {
				all = append(all, p)
			}
		}
	}
	return all, nil
}

// read follows proc_pid_stat(5). Fields are counted after the command's name, which may hold anything.
func read(pid int) (p process, alive bool) {
	const state, parent, session, threads, started = 0, 1, 3, 17, 19
	dir := "/proc/" + strconv.Itoa(pid)
	stat, _ := os.ReadFile(dir + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" && fields[threads] == "1" {
		return p, false
	}
	number := func(field int) int {
		value, _ := strconv.Atoi(fields[field])
		return value
	}
	environment, _ := os.ReadFile(dir + "/environ") // another user's is unreadable, and has no marker of ours
	return process{
		pid: pid, parent: number(parent), session: number(session), born: time.Duration(number(started)) * tick,
		marker: markerIn(strings.Split(string(environment), "\x00")),
	}, true
}
