package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// MaxMatches is the most paths that one pattern may match, as in Oozie.
const MaxMatches = 50_000

// ErrTooManyMatches is returned by Glob past MaxMatches.
var ErrTooManyMatches = fmt.Errorf("the pattern matches more than the limit of %d paths", MaxMatches)

const wildcards = `*?[{\`

var starRuns = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*\*+`) })

// IsPattern reports whether the path holds a wildcard.
func (p Path) IsPattern() bool { return strings.ContainsAny(p.Name, wildcards) }

// Fixed returns the folder above the path's first wildcard, or the path itself if it has none.
func (p Path) Fixed() Path {
	for p.IsPattern() {
		p = p.Dir()
	}
	return p
}

// Glob returns the paths that exist and match p as a Hadoop pattern, in order.
func (p Path) Glob(ctx context.Context) ([]Path, error) {
	pattern, err := p.escapeExisting(ctx)
	if err != nil {
		return nil, err
	}
	if pattern == "" {
		if _, err := p.FS.Lstat(ctx, p.Name); err != nil {
			return nil, IgnoreMissing(err)
		}
		return []Path{p}, nil
	}
	var names []string
	// In Hadoop ** is no more than *: it never crosses a slash.
	err = doublestar.GlobWalk(p.FS.Reader(ctx), starRuns().ReplaceAllString(pattern, "*"), func(name string, _ fs.DirEntry) error {
		if names = append(names, name); len(names) > MaxMatches {
			return ErrTooManyMatches
		}
		return ctx.Err()
	}, doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	slices.Sort(names)
	matches := make([]Path, 0, len(names))
	for _, name := range slices.Compact(names) {
		matches = append(matches, Path{FS: p.FS, Name: "/", root: p.root}.Join(name))
	}
	return matches, nil
}

// escapeExisting returns p as a pattern, or "" if it is none. The brackets in the name of a folder
// that exists, such as "reports [old]", are taken as written.
func (p Path) escapeExisting(ctx context.Context) (string, error) {
	for literal := p; literal.IsPattern(); literal = literal.Dir() {
		if strings.ContainsAny(literal.Name, "*?") {
			continue
		}
		if _, err := p.FS.Lstat(ctx, literal.Name); errors.Is(err, ErrUnavailable) {
			return "", err // taken for a pattern, the name could match other paths
		} else if err == nil {
			rest := p.Name[len(literal.Name):]
			if !strings.ContainsAny(rest, wildcards) {
				return "", nil
			}
			return strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(literal.relative()) + rest, nil
		}
	}
	if !p.IsPattern() {
		return "", nil
	}
	return p.relative(), nil
}

// IgnoreMissing returns nil for an error that only says that a file is not there.
func IgnoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
