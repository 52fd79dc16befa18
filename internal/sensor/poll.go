package sensor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// callTimeout is how long a remote file system has to answer.
	callTimeout = 30 * time.Second
	// callsAtOnce is how many calls a poll has in hand with one remote file system.
	callsAtOnce = 32
)

// answer is what a remote file system last said of a path.
type answer struct {
	there bool
	err   error
	at    time.Time
}

// probe looks for a path. For a remote one it takes an answer that is younger than maxAge, or shares a call that is in hand.
func (s *Sensor) probe(path storage.Path, maxAge time.Duration) (bool, error) {
	if isLocal(path) {
		return stat(s.ctx, path)
	}
	s.start.Do(func() { s.running.Go(s.patrol) })
	key := sightOf(path)
	result, _, _ := s.calls.Do(key.call(), func() (any, error) {
		s.mu.Lock()
		known, ok := s.answers[key]
		if s.limiters[path.Root()] == nil {
			s.limiters[path.Root()] = rate.NewLimiter(rate.Limit(s.CallsPerSecond), 1)
		}
		limiter := s.limiters[path.Root()]
		s.mu.Unlock()
		if ok && time.Since(known.at) < maxAge {
			return known, nil
		}
		a := answer{err: limiter.Wait(s.ctx), at: time.Now()}
		if a.err == nil {
			ctx, cancel := context.WithTimeout(s.ctx, callTimeout)
			defer cancel()
			a.there, a.err = stat(ctx, path)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.answers[key] = a
		return a, nil
	})
	known, _ := result.(answer)
	return known.there, known.err
}

func stat(ctx context.Context, path storage.Path) (bool, error) {
	_, err := path.Stat(ctx)
	if !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	// Everything is missing from a mount whose folder has gone, and that says nothing about the data.
	if local, ok := path.FS.(storage.Local); ok && local.Root != "" {
		if _, err := storage.LocalPath(local.Root).Stat(ctx); err != nil {
			return false, fmt.Errorf("the folder that stands in for %s cannot be reached: %v", path.Root(), err) //nolint:errorlint // it must not count as not there
		}
	}
	return false, nil
}

// patrol polls and sweeps.
func (s *Sensor) patrol() {
	ticker := time.NewTicker(s.Poll)
	defer ticker.Stop()
	for swept := time.Now(); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		sweep := time.Since(swept) >= s.Sweep
		if sweep {
			swept = time.Now()
			go s.dropIdleFolders()
		}
		for group, targets := range s.due(sweep) {
			go s.visit(group, targets)
		}
	}
}

// due groups the targets to look at by where they are, so that a file system that hangs holds up no other.
func (s *Sensor) due(sweep bool) map[string][]*target {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.answers, func(_ sight, a answer) bool { return time.Since(a.at) > s.Poll })
	groups := map[string][]*target{}
	for _, t := range s.targets {
		if !sweep && t.folder != "" && t.trouble == "" {
			continue
		}
		group := t.Root()
		if isLocal(t.Path) {
			top, rest, _ := strings.Cut(t.key[1:], "/")
			second, _, _ := strings.Cut(rest, "/")
			group = t.key[:min(len(t.key), len(top)+len(second)+2)]
		}
		if !s.visiting[group] {
			groups[group] = append(groups[group], t)
		}
	}
	for group := range groups {
		s.visiting[group] = true
	}
	return groups
}

func (s *Sensor) visit(group string, targets []*target) {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for _, t := range targets {
		look := func() error {
			there, err := s.probe(t.Path, 0)
			s.mu.Lock()
			defer s.mu.Unlock()
			if there && s.producing[t.key] == 0 || describe(err) != t.trouble {
				t.kick()
			}
			return nil
		}
		if isLocal(t.Path) {
			_ = look()
		} else {
			calls.Go(look)
		}
	}
	_ = calls.Wait() // none returns an error
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.visiting, group)
}
