package yarn

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/storage/script"
)

// furnish makes the working folder. What YARN localized is shared with other containers, and is never written to.
func furnish(dir, container string, asked *request, vars variables) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// In this order an archive comes before a file that is to go inside it.
	for _, name := range slices.Sorted(maps.Keys(asked.Links)) {
		target, err := makeRoom(dir, name)
		switch {
		case err != nil:
		case asked.Links[name] == "":
			err = os.MkdirAll(target, 0o700)
		default:
			if err = link(filepath.Join(container, asked.Links[name]), target); err == nil {
				err = mend(target, strings.HasSuffix(name, ".sh"))
			}
		}
		if err != nil {
			return fmt.Errorf("put %s in the working folder: %w", name, err)
		}
	}
	for name, content := range asked.Written {
		target, err := makeRoom(dir, name)
		if err == nil {
			_ = os.Remove(target) // a link would be written through
			err = os.WriteFile(target, []byte(vars.expand(string(content))), 0o600)
		}
		if err != nil {
			return fmt.Errorf("put %s in the working folder: %w", name, err)
		}
	}
	return nil
}

func link(source, name string) error {
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.Symlink(source, name))
}

func mend(name string, known bool) error {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return script.Mend(name, known)
}

// makeRoom makes every folder on the way to a name in dir our own, and returns the name's full path.
func makeRoom(dir, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", errors.New("the name leads out of it")
	}
	parts := strings.Split(filepath.Clean(name), "/")
	for _, part := range parts[:len(parts)-1] {
		dir = filepath.Join(dir, part)
		if err := ownFolder(dir); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, parts[len(parts)-1]), nil
}

// ownFolder makes a folder, or replaces a link to one by a folder of links.
func ownFolder(dir string) error {
	if info, err := os.Lstat(dir); err != nil || info.Mode()&os.ModeSymlink == 0 {
		return os.MkdirAll(dir, 0o700)
	}
	shared, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(shared)
	if err != nil {
		return err
	}
	err = errors.Join(os.Remove(dir), os.Mkdir(dir, 0o700))
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(shared, entry.Name()), filepath.Join(dir, entry.Name())))
	}
	return err
}

// locate returns the file to run. One that was shipped is mended, even inside an archive.
func locate(dir, program, searchPath string) (string, error) {
	candidates, where := []string{program}, ""
	if !strings.Contains(program, "/") {
		candidates, where = nil, " in the PATH ("+searchPath+")"
		for _, folder := range filepath.SplitList(searchPath) {
			candidates = append(candidates, filepath.Join(folder, program))
		}
	}
	for _, candidate := range candidates {
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		info, err := os.Stat(candidate)
		if err != nil || where != "" && (info.IsDir() || info.Mode()&0o111 == 0) {
			continue
		}
		if name, shipped := strings.CutPrefix(filepath.Clean(candidate), dir+"/"); shipped {
			if _, err = makeRoom(dir, name); err == nil {
				err = mend(candidate, true)
			}
		}
		return candidate, err
	}
	host, _ := os.Hostname()
	return "", fmt.Errorf("%s is not found%s on the node %s", program, where, host)
}
