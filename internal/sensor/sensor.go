// Package sensor calls back when a path appears. Local paths are watched, and others are polled, once for each distinct path and user.
package sensor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Config says how much a sensor may ask of file systems.
type Config struct {
	// Poll is how often a path that cannot be watched is looked for, and CallsPerSecond bounds the calls to each remote file system.
	Poll           time.Duration
	CallsPerSecond int
	// Sweep is how often a watched path is looked for all the same, since a write on another machine, as with NFS, raises no event.
	Sweep time.Duration
}

// Sensor is safe for use by many goroutines. Nothing slow happens under its lock.
type Sensor struct {
	Config
	ctx     context.Context
	stop    context.CancelFunc
	start   sync.Once
	running sync.WaitGroup
	folders folders
	calls   singleflight.Group

	mu      sync.Mutex
	targets map[sight]*target
	// below holds each target under its folder's name, and signals under the local names whose coming or going concerns it.
	below, signals index
	// remote holds the targets that are not local under their own names, which several users may share.
	remote    index
	producing map[string]int
	answers   map[sight]answer
	limiters  map[string]*rate.Limiter
	// visiting holds the groups of targets that a poll or sweep has yet to get through.
	visiting map[string]bool
}

// sight is a path as one user sees it, since what a remote file system tells one user it may refuse another.
type sight struct {
	// by is nil for a local path.
	by  storage.FileSystem
	key string
}

func sightOf(path storage.Path) sight {
	if isLocal(path) {
		return sight{key: path.OnDisk()}
	}
	return sight{path.FS, path.OnDisk()}
}

// call names the sight among the calls in hand.
func (s sight) call() string { return fmt.Sprintf("%p %s", s.by, s.key) }

// target is a path that is waited for.
type target struct {
	storage.Path
	key     string
	watches set[Watch]
	// folder is the deepest folder above it that exists, and next is what is missing in that. They are empty if it is polled.
	folder, next string
	// trouble is why the last look failed.
	trouble string
}

func (t *target) sight() sight {
	if isLocal(t.Path) {
		return sight{key: t.key}
	}
	return sight{t.FS, t.key}
}

// New returns a sensor, which costs nothing until something is waited for.
func New(config Config) *Sensor {
	s := &Sensor{
		Config: config, targets: map[sight]*target{}, below: index{}, remote: index{}, signals: index{}, producing: map[string]int{},
		answers: map[sight]answer{}, limiters: map[string]*rate.Limiter{}, visiting: map[string]bool{},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// Close stops all watching.
func (s *Sensor) Close() {
	s.stop()
	s.start.Do(func() {})
	s.folders.close()
	s.running.Wait()
}

// Watch is a check that is made again whenever what it missed appears. It holds no goroutine in between.
type Watch struct {
	sensor *Sensor
	check  func(*Watch)
	// targets holds what the last check asked for, and asked what the one in hand has.
	targets, asked                    []*target
	checking, checked, stale, stopped bool
}

// Watch calls check soon, on a goroutine of its own. No two calls overlap.
func (s *Sensor) Watch(check func(*Watch)) *Watch {
	w := &Watch{sensor: s, check: check}
	w.Again()
	return w
}

// Again makes the check once more.
func (w *Watch) Again() {
	w.sensor.mu.Lock()
	defer w.sensor.mu.Unlock()
	w.kick()
}

// Stop ends the watch. A check that is in hand runs on.
func (w *Watch) Stop() {
	w.sensor.mu.Lock()
	defer w.sensor.mu.Unlock()
	w.stopped = true
	for _, t := range append(w.targets, w.asked...) {
		w.unsubscribe(t)
	}
	w.targets, w.asked = nil, nil
}

func (w *Watch) kick() {
	if w.stale = true; w.checking || w.stopped {
		return
	}
	w.checking = true
	go func() {
		for w.nextCheck() {
			w.check(w)
		}
	}()
}

// nextCheck lets go of what the last check did not ask for, and reports whether another is due.
func (w *Watch) nextCheck() bool {
	w.sensor.mu.Lock()
	defer w.sensor.mu.Unlock()
	w.checking, w.stale = w.stale && !w.stopped, false
	if w.checked {
		for _, t := range w.targets {
			if !slices.Contains(w.asked, t) {
				w.unsubscribe(t)
			}
		}
		w.targets, w.asked = w.asked, nil
	}
	w.checked = w.checking
	return w.checking
}

func (w *Watch) subscribe(path storage.Path) *target {
	s, seen := w.sensor, sightOf(path)
	s.start.Do(func() { s.running.Go(s.patrol) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if w.stopped {
		return nil
	}
	t := s.targets[seen]
	if t == nil {
		t = &target{Path: path, key: seen.key}
		if s.targets[seen] = t; !isLocal(path) {
			s.remote.add(t.key, t)
		}
		s.below.add(path.Dir().OnDisk(), t)
	}
	t.watches.add(w)
	w.asked = append(w.asked, t)
	return t
}

func (w *Watch) unsubscribe(t *target) {
	if s := w.sensor; t.watches.remove(w) && s.targets[t.sight()] == t {
		delete(s.targets, t.sight())
		s.remote.remove(t.key, t)
		s.below.remove(t.Dir().OnDisk(), t)
		s.anchor(t, "", "")
	}
}

// Await reports whether a path is there. If it is not, or that cannot be told, the check is made again once that changes.
// It may be called only by the check.
func (w *Watch) Await(path storage.Path, unflagged bool) (bool, error) {
	s := w.sensor
	if there, _ := s.Exists(path, unflagged); there {
		return true, nil
	}
	// The second look comes after the watch is in place, so nothing can slip in between.
	t := w.subscribe(path)
	if t != nil && isLocal(path) {
		s.watchLocal(t)
	}
	there, err := s.Exists(path, unflagged)
	if t != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		t.trouble = describe(err)
	}
	return there, err
}

// Exists reports whether a path is there. An error means that it cannot tell.
// Unflagged data has no marker of its own, so it does not count while a job is producing it.
func (s *Sensor) Exists(path storage.Path, unflagged bool) (bool, error) {
	there, err := s.probe(path, s.Poll)
	if there && unflagged {
		s.mu.Lock()
		defer s.mu.Unlock()
		there = s.producing[path.OnDisk()] == 0
	}
	return there, err
}

// Produce says that paths are being written. When done is called, those who wait for them look at once.
func (s *Sensor) Produce(paths []storage.Path) (done func()) {
	count := func(change int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, path := range paths {
			key := path.OnDisk()
			if s.producing[key] += change; s.producing[key] == 0 {
				delete(s.producing, key)
				s.changed(key)
			}
		}
	}
	count(1)
	return func() { count(-1) }
}

// Forget drops what is remembered of remote paths, after one has been deleted.
func (s *Sensor) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.answers)
}

func (s *Sensor) changed(key string) {
	for _, t := range slices.AppendSeq(slices.AppendSeq([]*target{s.targets[sight{key: key}]}, s.below[key].all()), s.remote[key].all()) {
		if t != nil {
			if !isLocal(t.Path) {
				delete(s.answers, t.sight())
				s.calls.Forget(t.sight().call())
			}
			t.kick()
		}
	}
}

func (t *target) kick() {
	for w := range t.watches.all() {
		w.kick()
	}
}

func isLocal(path storage.Path) bool {
	_, local := path.FS.(storage.Local)
	return local
}

func describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
