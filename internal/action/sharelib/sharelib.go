// Package sharelib reads Oozie's share libraries: named folders of jars that jobs ask for.
package sharelib

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
)

// maxDepth stops the walk in a loop of links.
const maxDepth = 32

// Location is the path or URI of the folder that holds the lib_<timestamp> folders. It is empty if there is none.
type Location string

// Tree is one version of the share libraries.
type Tree struct {
	Root storage.Path
	// Names lists its libraries in order.
	Names []string
}

// Open finds the newest version. A folder that holds no versions is one itself.
func (l Location) Open(ctx context.Context, resolver storage.Resolver) (Tree, error) {
	if l == "" {
		return Tree{}, nil
	}
	root, err := resolver.Restore(string(l))
	var names []string
	if err == nil {
		_, names, err = Entries(ctx, root)
	}
	for _, name := range slices.Backward(names) {
		if _, notVersion := time.Parse("lib_20060102150405", name); notVersion == nil {
			root = root.Join(name)
			_, names, err = Entries(ctx, root)
			break
		}
	}
	if err != nil {
		return Tree{}, fmt.Errorf("read the share libraries at %s: %w", l, err)
	}
	return Tree{Root: root, Names: names}, nil
}

// Files lists a library: a folder's files by name, and then those of the folders below it.
func (t Tree) Files(ctx context.Context, name string) ([]storage.Path, error) {
	return walk(ctx, t.Root.Join(name), maxDepth)
}

func walk(ctx context.Context, dir storage.Path, depth int) ([]storage.Path, error) {
	if depth == 0 {
		return nil, fmt.Errorf("%s lies more than %d folders deep in a share library", dir, maxDepth)
	}
	files, folders, err := Entries(ctx, dir)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		below, err := walk(ctx, dir.Join(folder), depth-1)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, nil
}

// Entries lists a folder's files and the names of its folders, in order. Only a link costs a call of its own.
func Entries(ctx context.Context, dir storage.Path) (files []storage.Path, folders []string, err error) {
	entries, err := dir.List(ctx)
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := dir.Join(entry.Name()).Stat(ctx)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, nil, err
			}
			isDir = info.IsDir()
		}
		if isDir {
			folders = append(folders, entry.Name())
		} else {
			files = append(files, dir.Join(entry.Name()))
		}
	}
	return files, folders, nil
}
