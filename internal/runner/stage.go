package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/archive"
	"github.com/howdah-dev/howdah/internal/storage/script"
)

// stage makes a working folder that holds the plan's files and configuration.
func (r *Runner) stage(ctx context.Context, plan *action.Plan, dir string) error {
	if err := r.folders.make(dir, []byte(props.FormatXML(plan.Process.Conf))); err != nil {
		return err
	}
	for name, content := range plan.Process.Written {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	for _, file := range plan.Files {
		if err := r.ship(ctx, file, filepath.Join(dir, file.Name)); err != nil {
			return fmt.Errorf("fetch %s: %w", file.Source, withoutPath(err))
		}
	}
	// A program that came in an archive or a folder may lack its run bit too.
	if program := plan.Process.Path; strings.HasPrefix(program, dir+"/") {
		if info, err := os.Lstat(program); err == nil && info.Mode().IsRegular() {
			return errors.Join(os.Chmod(program, 0o700), script.Mend(program, true))
		}
	}
	return nil
}

// withoutPath drops a name that the message already gives.
func withoutPath(err error) error {
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // a wrapped one names another file
		return failed.Err
	}
	return err
}

func (r *Runner) ship(ctx context.Context, file action.File, target string) error {
	info, err := file.Source.Stat(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return r.shipFolder(ctx, file.Source, target)
	case file.Unpack && archive.Known(file.Source.Base()):
		return r.unpack(ctx, file.Source, info, target)
	}
	// As on YARN, everything shipped can be run, so one script can call another.
	if err := r.cache.Copy(ctx, file.Source, target, 0o700); err != nil {
		return err
	}
	return script.Mend(target, strings.HasSuffix(target, ".sh"))
}

func (r *Runner) shipFolder(ctx context.Context, source storage.Path, target string) error {
	if storage.LocalPath(source.OnDisk()).Contains(storage.LocalPath(target)) {
		return errors.New("the folder holds Howdah's home, so it would be copied into itself")
	}
	entries, err := source.List(ctx)
	if err != nil {
		return err
	}
	err = os.Mkdir(target, 0o700)
	for _, entry := range entries {
		if err == nil {
			err = r.ship(ctx, action.File{Source: source.Join(entry.Name())}, filepath.Join(target, entry.Name()))
		}
	}
	return err
}

func (r *Runner) unpack(ctx context.Context, source storage.Path, info fs.FileInfo, target string) error {
	fetched, err := r.cache.Fetch(ctx, source)
	if err != nil {
		return err
	}
	name := fetched.OnDisk()
	if !info.Mode().IsRegular() { // a zip file is read from its end, which a stream does not have yet
		name = target + ".packed"
		defer func() { _ = os.Remove(name) }()
		if err := r.cache.Copy(ctx, source, name, 0o600); err != nil {
			return err
		}
	}
	return archive.Unpack(ctx, name, source.Base(), target)
}
