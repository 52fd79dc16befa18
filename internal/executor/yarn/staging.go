package yarn

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/storage"
)

// The files in a staging folder, beside its baton and the pieces of its log.
const (
	requestPrefix = "request-"
	captureFile   = "capture"
	reasonFile    = "reason"
)

// The phases of an attempt.
const (
	free    = "free"
	claimed = "claimed"
	started = "started"
	ended   = "ended"
)

// baton is the one entry of a staging folder whose name is the attempt's state. It changes only by being renamed,
// which succeeds for one of those who try. We take it from free to claimed before we submit; only the master of the
// application that it names takes it on to started, and starts the command; or else we take it back to free.
// So a command starts once, whoever crashes. The names outlive upgrades.
type baton struct {
	phase       string // "" if there is no folder
	application applicationID
	began       int64 // in Unix milliseconds
	result
}

// result is how a command ended. It is in the baton's name, so it can be kept even when HDFS is full.
type result struct {
	fate         executor.Fate
	code, signal int
	overflowed   bool
	// interrupted is true if the master was told to stop.
	interrupted bool
}

const batonFormat = "state %s %s %d %d %d %d %t %t"

func (b baton) name() string {
	if b.application == "" {
		b.application = "none"
	}
	return strings.ReplaceAll(fmt.Sprintf(batonFormat, b.phase, b.application, b.began, b.fate, b.code, b.signal, b.overflowed, b.interrupted), " ", ",")
}

func parseBaton(name string) (b baton, ok bool) {
	_, err := fmt.Sscanf(strings.ReplaceAll(name, ",", " "), batonFormat, &b.phase, &b.application, &b.began, &b.fate, &b.code, &b.signal, &b.overflowed, &b.interrupted)
	if b.application == "none" {
		b.application = ""
	}
	return b, err == nil
}

// staging is an attempt's folder in HDFS.
type staging struct{ storage.Path }

// contents is what a staging folder held at one time.
type contents struct {
	baton
	pieces                []piece
	hasCapture, hasReason bool
}

// folderName returns a name for a key that is safe, distinct and still recognisable.
func folderName(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("%.100s-%x", plain(key), sum[:8])
}

// plain replaces all that a shell, a URI or a node's locale could misread.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._-+", r) {
			return r
		}
		return '_'
	}, name)
}

// create makes the folder, with a free baton, unless it is there.
func (s staging) create(ctx context.Context) error {
	beside := s.Dir().Join(".new-" + rand.Text())
	err := s.FS.MkdirAll(ctx, beside.Join(baton{phase: free}.name()).Name)
	if err == nil {
		err = errors.Join(s.FS.Chmod(ctx, s.Dir().Dir().Name, 0o700), s.FS.Chmod(ctx, beside.Name, 0o700))
	}
	if err == nil {
		err = s.FS.Rename(ctx, beside.Name, s.Name)
	}
	if err != nil {
		_ = s.FS.RemoveAll(ctx, beside.Name) // at worst an empty folder stays
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (s staging) read(ctx context.Context) (found contents, err error) {
	entries, err := s.List(ctx)
	if err != nil {
		return found, storage.IgnoreMissing(err)
	}
	for _, entry := range entries {
		if b, ok := parseBaton(entry.Name()); ok {
			found.baton = b
		} else if p, ok := parsePiece(entry.Name()); ok {
			found.pieces = append(found.pieces, p)
		}
		found.hasCapture = found.hasCapture || entry.Name() == captureFile
		found.hasReason = found.hasReason || entry.Name() == reasonFile
	}
	slices.SortFunc(found.pieces, func(a, b piece) int { return int(a.start - b.start) })
	if found.phase == "" {
		return found, errNoBaton
	}
	return found, nil
}

// errNoBaton is seen for a moment when a baton is renamed between two pages of a long listing.
var errNoBaton = fmt.Errorf("the staging folder holds no state: %w", storage.ErrUnavailable)

// pass renames the baton, and reports whether it now has the new name. It may be repeated after an error.
func (s staging) pass(ctx context.Context, from, to baton) (bool, error) {
	err := s.FS.Rename(ctx, s.Join(from.name()).Name, s.Join(to.name()).Name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		_, err = s.Join(to.name()).Stat(ctx)
	}
	return err == nil, storage.IgnoreMissing(err)
}

// put writes a file that nobody reads until they are told to. It may be repeated after an error.
func put(ctx context.Context, target storage.Path, write func(io.Writer) error) error {
	file, err := target.FS.Create(ctx, target.Name)
	if errors.Is(err, fs.ErrExist) {
		if err = target.FS.Remove(ctx, target.Name); err == nil {
			file, err = target.FS.Create(ctx, target.Name)
		}
	}
	if err != nil {
		return err
	}
	if err := write(file); err != nil {
		_ = file.Close() // the first error is the cause
		return err
	}
	return file.Close()
}

// publish makes a file appear whole, or leaves the one that is there.
func publish(ctx context.Context, target storage.Path, write func(io.Writer) error) error {
	partial := target.Dir().Join(".partial-" + rand.Text())
	err := put(ctx, partial, write)
	if err == nil {
		err = target.FS.Rename(ctx, partial.Name, target.Name)
	}
	if err != nil {
		_ = target.FS.Remove(ctx, partial.Name) // or it goes with its folder
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
