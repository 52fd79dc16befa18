package local

import (
	"errors"
	"sync"
	"syscall"

	"github.com/howdah-dev/howdah/internal/executor/proctree"
	"github.com/howdah-dev/howdah/internal/executor/slack"
)

// reaper collects every child of the supervisor, the orphans that it adopts included.
type reaper struct {
	// forking is held from a fork until its pid is listed, so that a quick exit is not taken for an orphan's.
	forking sync.RWMutex
	mu      sync.Mutex
	waiting map[int]chan syscall.WaitStatus
	forked  chan struct{}
}

func newReaper() *reaper {
	r := &reaper{waiting: map[int]chan syscall.WaitStatus{}, forked: make(chan struct{}, 1)}
	go r.reap()
	return r
}

func (r *reaper) start(path string, args []string, attr *syscall.ProcAttr) (int, <-chan syscall.WaitStatus, error) {
	r.forking.RLock()
	defer r.forking.RUnlock()
	var pid int
	var err error
	slack.Usual(func() { pid, err = syscall.ForkExec(path, args, attr) })
	if err != nil {
		return 0, nil, err
	}
	exited := make(chan syscall.WaitStatus, 1)
	r.mu.Lock()
	r.waiting[pid] = exited
	r.mu.Unlock()
	select {
	case r.forked <- struct{}{}:
	default:
	}
	return pid, exited, nil
}

func (r *reaper) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			<-r.forked
		case err == nil && !r.deliver(pid, status):
			r.forking.Lock()
			r.deliver(pid, status)
			r.forking.Unlock()
		}
	}
}

func (r *reaper) deliver(pid int, status syscall.WaitStatus) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	exited, ok := r.waiting[pid]
	if ok {
		delete(r.waiting, pid)
		exited <- status
	}
	return ok
}

func (r *reaper) mayHaveOrphans() bool {
	check := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return proctree.MayHaveOrphans(func(pid int) bool { return r.waiting[pid] != nil })
	}
	if !check() {
		return false
	}
	// The stranger may be a child whose fork has yet to return.
	r.forking.Lock()
	defer r.forking.Unlock()
	return check()
}
