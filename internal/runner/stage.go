package runner

import (
	"bytes"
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
)

// longestScript bounds what is read whole to mend its line ends.
const longestScript = 16 << 20

// stage makes a working folder that holds the plan's files and configuration.
func (r *Runner) stage(ctx context.Context, plan *action.Plan, dir string) error {
	if err := r.folders.make(dir, []byte(props.FormatXML(plan.Process.Conf))); err != nil {
		return err
	}
	for _, file := range plan.Files {
		if err := r.ship(ctx, file, filepath.Join(dir, file.Name)); err != nil {
			return fmt.Errorf("fetch %s: %w", file.Source, withoutPath(err))
		}
	}
	// A program that came in an archive or a folder may lack its run bit too.
	if program := plan.Process.Path; strings.HasPrefix(program, dir+"/") {
		if info, err := os.Lstat(program); err == nil && info.Mode().IsRegular() {
			return errors.Join(os.Chmod(program, 0o700), mendScript(program, true))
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
	return mendScript(target, strings.HasSuffix(target, ".sh"))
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

// mendScript takes out the byte order mark and the carriage returns that a Windows editor puts in a script,
// which would make it fail with "not found". A file counts as a script if it begins with #!, or is known to be one.
func mendScript(name string, known bool) error {
	const mark = "\uFEFF"
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	var buffer [512]byte
	size, _ := file.Read(buffer[:])
	info, err := file.Stat()
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	head, marked := bytes.CutPrefix(buffer[:size], []byte(mark))
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	isScript := known || bytes.HasPrefix(head, []byte("#!"))
	if !isScript || !marked && !bytes.HasSuffix(firstLine, []byte("\r")) || info.Size() > longestScript {
		return nil
	}
	content, err := os.ReadFile(name)
	if err != nil || bytes.IndexByte(content, 0) >= 0 { // a binary payload must stay as it is
		return err
	}
	return os.WriteFile(name, bytes.ReplaceAll(bytes.TrimPrefix(content, []byte(mark)), []byte("\r\n"), []byte("\n")), 0o700)
}
