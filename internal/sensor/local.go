package sensor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// folders is the operating system's watches. It has a lock of its own, because adding one can hang with the file system.
type folders struct {
	sync.Mutex
	watcher *fsnotify.Watcher
	closed  bool
}

func (f *folders) close() {
	f.Lock()
	defer f.Unlock()
	if f.closed = true; f.watcher != nil {
		_ = f.watcher.Close() // nothing is lost if it fails
	}
}

// watchLocal watches the deepest folder above a target that exists. Where that cannot be done, the target is polled.
func (s *Sensor) watchLocal(t *target) {
	for watched, vanished := "", ""; ; {
		folder, next := deepestFolder(t.key)
		if folder == watched {
			return // nothing was made while the watch was being added
		}
		s.reanchor(t, folder, next)
		switch err := s.addFolder(folder); {
		case err == nil:
			watched = folder
		case !errors.Is(err, fs.ErrNotExist) || folder == vanished:
			s.reanchor(t, "", "")
			return
		default:
			watched, vanished = "", folder
		}
	}
}

// deepestFolder follows links, since events come under one name for a folder however many it has.
func deepestFolder(name string) (folder, next string) {
	for {
		if info, err := os.Stat(filepath.Dir(name)); err == nil && info.IsDir() || name == "/" {
			break
		}
		name = filepath.Dir(name)
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(name))
	if err != nil {
		folder = filepath.Dir(name)
	}
	return folder, filepath.Join(folder, filepath.Base(name))
}

func (s *Sensor) reanchor(t *target, folder, next string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.targets[t.sight()] == t {
		s.anchor(t, folder, next)
	}
}

func (s *Sensor) anchor(t *target, folder, next string) {
	s.signals.remove(t.folder, t)
	s.signals.remove(t.next, t)
	if t.folder, t.next = folder, next; folder != "" {
		s.signals.add(folder, t)
		s.signals.add(next, t)
	}
}

func (s *Sensor) addFolder(folder string) (err error) {
	f := &s.folders
	f.Lock()
	defer f.Unlock()
	if f.closed {
		return fsnotify.ErrClosed
	}
	if f.watcher == nil {
		if f.watcher, err = fsnotify.NewWatcher(); err != nil {
			return err
		}
		s.running.Go(func() { s.listen(f.watcher) })
	}
	return f.watcher.Add(folder)
}

func (s *Sensor) dropIdleFolders() {
	f := &s.folders
	if !f.TryLock() {
		return
	}
	defer f.Unlock()
	if f.watcher == nil {
		return
	}
	for _, folder := range f.watcher.WatchList() {
		s.mu.Lock()
		_, wanted := s.signals[folder]
		s.mu.Unlock()
		if !wanted {
			_ = f.watcher.Remove(folder) // the folder may have gone
		}
	}
}

func (s *Sensor) listen(watcher *fsnotify.Watcher) {
	for {
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			}
			if event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
				s.mu.Lock()
				for t := range s.signals[event.Name].all() {
					t.kick()
				}
				s.mu.Unlock()
			}
		case err := <-watcher.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				s.mu.Lock()
				for _, t := range s.targets {
					t.kick()
				}
				s.mu.Unlock()
			}
		}
	}
}
