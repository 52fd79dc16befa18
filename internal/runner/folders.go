package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/home"
)

// maxSpareFolders is enough for a burst of short steps, and leaves little to remove at the end.
const maxSpareFolders = 64

// folders makes and removes working folders. Making and removing one is a third of what a short
// step costs, so a folder that its step left untouched is renamed for the next.
type folders struct {
	mu       sync.Mutex
	spare    []string
	removing sync.WaitGroup
}

// make returns a folder that holds nothing but the action's configuration.
func (f *folders) make(dir string, conf []byte) error {
	if !f.reuseAs(dir) && os.Mkdir(dir, 0o700) != nil {
		// Either this is the run's first step, or a crash cut its staging short.
		if err := errors.Join(home.RemoveTree(dir), os.MkdirAll(dir, 0o700)); err != nil {
			return err
		}
	}
	// Truncating first would make ext4 flush the file when it is closed.
	file, err := os.OpenFile(filepath.Join(dir, action.ConfFile), os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(conf); err == nil {
		var info fs.FileInfo
		if info, err = file.Stat(); err == nil && info.Size() > int64(len(conf)) {
			err = file.Truncate(int64(len(conf)))
		}
	}
	return errors.Join(err, file.Close())
}

func (f *folders) reuseAs(dir string) bool {
	f.mu.Lock()
	if len(f.spare) == 0 {
		f.mu.Unlock()
		return false
	}
	spare := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	f.mu.Unlock()
	if syscall.Rename(spare, dir) == nil || os.Mkdir(filepath.Dir(dir), 0o700) == nil && syscall.Rename(spare, dir) == nil {
		return true
	}
	_ = home.RemoveTree(spare)
	return false
}

func (f *folders) keep(dir string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spare = append(f.spare, dir)
}

// discard takes back a folder whose processes are dead. What cannot be removed goes when the run is purged.
func (f *folders) discard(dir string) {
	f.removing.Go(func() {
		f.mu.Lock()
		wanted := len(f.spare) < maxSpareFolders
		f.mu.Unlock()
		if wanted && isUntouched(dir) {
			f.keep(dir)
		} else {
			_ = home.RemoveTree(dir)
		}
	})
}

func (f *folders) close() {
	f.removing.Wait()
	for _, dir := range f.spare {
		_ = home.RemoveTree(dir)
	}
	f.spare = nil
}

func isUntouched(dir string) bool {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	var folder, conf unix.Stat_t
	if unix.Fstat(fd, &folder) != nil || folder.Mode != unix.S_IFDIR|0o700 ||
		unix.Fstatat(fd, action.ConfFile, &conf, unix.AT_SYMLINK_NOFOLLOW) != nil || conf.Mode != unix.S_IFREG|0o600 || conf.Nlink != 1 {
		return false
	}
	var listing [2048]byte // room for the dots, the configuration and any one more name
	size, err := unix.ReadDirent(fd, listing[:])
	_, count, _ := unix.ParseDirent(listing[:max(size, 0)], -1, nil)
	return err == nil && count == 1
}
