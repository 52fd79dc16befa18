package proctree

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Group is a control group, which no process can leave by forking or changing session.
// A nil group is none, and its methods do nothing.
type Group struct{ dir *os.File }

// delegated is this process's own control group if systemd has marked it as ours to divide, else "".
var delegated = sync.OnceValue(func() string {
	memberships, _ := os.ReadFile("/proc/self/cgroup")
	_, own, found := strings.Cut("\n"+string(memberships), "\n0::")
	own, _, _ = strings.Cut(own, "\n")
	for _, root := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
		var mark [1]byte
		if _, err := unix.Getxattr(root+own, "user.delegate", mark[:]); found && err == nil && mark[0] == '1' {
			return root + own
		}
	}
	return ""
})

// NewGroup returns a new control group, or nil if none is delegated to this process.
func NewGroup() *Group {
	if delegated() == "" {
		return nil
	}
	name, err := os.MkdirTemp(delegated(), "howdah-")
	if err != nil {
		return nil
	}
	dir, err := os.Open(name)
	if err != nil {
		return nil
	}
	return &Group{dir}
}

// Place makes a process start inside the group.
func (g *Group) Place(attr *syscall.SysProcAttr) {
	if g != nil {
		attr.UseCgroupFD, attr.CgroupFD = true, int(g.dir.Fd())
	}
}

// Remove removes a group that has no processes left.
func (g *Group) Remove() {
	if g != nil {
		_ = g.dir.Close()
		_ = os.Remove(g.dir.Name()) // systemd removes what is left when the unit stops
	}
}

func (g *Group) members() map[int]bool {
	if g == nil {
		return nil
	}
	listed, _ := os.ReadFile(filepath.Join(g.dir.Name(), "cgroup.procs"))
	members := map[int]bool{}
	for field := range strings.FieldsSeq(string(listed)) {
		pid, _ := strconv.Atoi(field)
		members[pid] = true
	}
	return members
}
