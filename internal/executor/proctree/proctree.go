// Package proctree finds all the processes that a command has started, wherever they have gone.
package proctree

import (
	"os"
	"strings"
	"sync"
	"time"
)

// MarkerVariable is the environment variable by which a process is known to belong to an attempt.
const MarkerVariable = "HOWDAH_ATTEMPT"

// process is one that is alive.
type process struct {
	pid, parent, session int
	// born is on the clock of Now.
	born   time.Duration
	marker string
}

func markerIn(environment []string) string {
	for _, variable := range environment {
		if marker, ok := strings.CutPrefix(variable, MarkerVariable+"="); ok {
			return marker
		}
	}
	return ""
}

// table is the machine's processes at one moment.
type table struct {
	taken    time.Time
	all      []process
	children map[int][]process
}

var shared struct {
	sync.Mutex
	table table
}

// snapshot returns a table taken after the call began. Callers at the same moment share one,
// so that killing many attempts does not scan the machine once for each.
func snapshot() (table, error) {
	asked := time.Now()
	shared.Lock()
	defer shared.Unlock()
	if shared.table.taken.After(asked) {
		return shared.table, nil
	}
	t := table{taken: time.Now(), children: map[int][]process{}}
	var err error
	if t.all, err = list(); err != nil {
		return t, err
	}
	for _, p := range t.all {
		t.children[p.parent] = append(t.children[p.parent], p)
	}
	shared.table = t
	return t, nil
}

// withDescendants returns the roots and all that descend from them.
func (t table) withDescendants(roots []process) map[int]process {
	found := map[int]process{}
	for pending := append([]process(nil), roots...); len(pending) > 0; pending = pending[1:] {
		if p := pending[0]; found[p.pid].pid == 0 {
			found[p.pid] = p
			pending = append(pending, t.children[p.pid]...)
		}
	}
	return found
}

// Family is the processes of one attempt.
type Family struct {
	// Leader is the first process, which leads a session of its own. It was born no later than Born.
	Leader int
	Born   time.Duration
	Marker string
	// Group is the attempt's control group, if it has one.
	Group *Group

	known map[int]process
}

// Members returns the family's living processes. A bare pid is never trusted, as it may have been reused.
func (f *Family) Members() ([]int, error) {
	t, err := snapshot()
	if err != nil {
		return nil, err
	}
	ours, grouped := t.withDescendants(t.children[os.Getpid()]), f.Group.members()
	var roots, inSession []process
	sessionIsOurs := false
	for _, p := range t.all {
		known, seen := f.known[p.pid]
		member := p.marker == f.Marker || seen && known.born == p.born || grouped[p.pid] ||
			p.pid == f.Leader && p.born <= f.Born || p.session == f.Leader && ours[p.pid].pid != 0
		if member {
			roots = append(roots, p)
		}
		if p.session == f.Leader && f.Leader != 0 {
			inSession = append(inSession, p)
			sessionIsOurs = sessionIsOurs || member
		}
	}
	if sessionIsOurs {
		roots = append(roots, inSession...)
	}
	f.known = t.withDescendants(roots)
	return pids(f.known), nil
}

// Descendants returns every living process below this one.
func Descendants() ([]int, error) {
	t, err := snapshot()
	return pids(t.withDescendants(t.children[os.Getpid()])), err
}

func pids(processes map[int]process) []int {
	all := make([]int, 0, len(processes))
	for pid := range processes {
		all = append(all, pid)
	}
	return all
}
