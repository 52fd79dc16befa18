package yarn

import (
	"context"
	"sync"
	"time"
)

// watcher makes one call for all the attempts of a user, and wakes those for which the answer has changed.
type watcher struct {
	life context.Context
	// survey returns text for each name that changes whenever the thing of that name does.
	survey func(ctx context.Context, user string) (map[string]string, error)
	// The pause between surveys grows from quick, when an attempt is new, to slow.
	quick, slow time.Duration

	mu    sync.Mutex
	users map[string]*audience
}

type audience struct {
	members map[*subscription]bool
	joined  time.Time
}

type subscription struct {
	name, seen string
	wake       chan struct{}
	cancel     func()
}

func (w *watcher) subscribe(user, name string) *subscription {
	w.mu.Lock()
	defer w.mu.Unlock()
	group := w.users[user]
	if group == nil {
		group = &audience{members: map[*subscription]bool{}}
		w.users[user] = group
		go w.serve(user, group)
	}
	s := &subscription{name: name, seen: "nothing yet", wake: make(chan struct{}, 1)}
	s.cancel = func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(group.members, s)
	}
	group.members[s], group.joined = true, time.Now()
	return s
}

func (w *watcher) serve(user string, group *audience) {
	for pause := w.quick; sleep(w.life, pause); {
		began := time.Now()
		found, err := w.survey(w.life, user)
		w.mu.Lock()
		if len(group.members) == 0 {
			delete(w.users, user)
			w.mu.Unlock()
			return
		}
		for s := range group.members {
			now := found[s.name]
			if err != nil {
				now = "out of reach"
			}
			if now != s.seen {
				select {
				case s.wake <- struct{}{}:
				default:
				}
			}
			s.seen = now
		}
		// A server that is slow to answer is asked less often.
		pause = max(w.quick, min(time.Since(group.joined)/20, w.slow), min(4*time.Since(began), longestPause))
		w.mu.Unlock()
		if err != nil {
			pause = longestPause
		}
	}
}
