package service

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// archive writes a run to ARCHIVE/yyyy-mm/ID.zip, if there is an archive, and returns once that is on disk.
func (s *Server) archive(ctx context.Context, id string) error {
	if s.Settings.Retention.Archive == "" {
		return nil
	}
	state, err := s.runs.Load(ctx, id)
	if err != nil {
		return err
	}
	audit, err := s.runs.Audit(ctx, id)
	dir := filepath.Join(s.Settings.Retention.Archive, state.Created.UTC().Format("2006-01"))
	if err = errors.Join(err, storage.Local{}.MkdirAll(ctx, dir)); err != nil {
		return err
	}
	name := filepath.Join(dir, id+".zip")
	file, err := os.OpenFile(name+".partial", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	if err := errors.Join(s.writeArchive(archive, state, audit), archive.Close(), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return errors.Join(os.Rename(file.Name(), name), storage.SyncDir(dir))
}

func (s *Server) writeArchive(archive *zip.Writer, state workflow.State, audit []workflow.Audit) error {
	add := func(name string, write func(io.Writer) error) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: state.Ended})
		if err != nil {
			return err
		}
		return write(entry)
	}
	type step struct {
		*workflow.Step
		Output props.Map
	}
	masker := logMasker(state)
	steps := make([]step, len(state.Steps))
	var err error
	for i, stored := range state.Steps {
		steps[i] = step{stored, masker.Properties(stored.Data())}
		if log := ifExists(s.Home.Attempt(state.ID, stored.Seq, stored.Node).Log()); log != "" && err == nil {
			err = add("logs/"+filepath.Base(log), func(out io.Writer) error {
				source := &attemptLog{file: log, masker: masker}
				return (&logStream{out: out, last: source}).copy(source)
			})
		}
	}
	return errors.Join(err,
		add("workflow.xml", func(out io.Writer) error { _, err := out.Write(state.Inputs.Definition); return err }),
		add("run.json", func(out io.Writer) error {
			return json.NewEncoder(out).Encode(map[string]any{"Run": state.Record, "Conf": masker.Properties(state.Inputs.Conf), "Steps": steps, "Audit": audit})
		}))
}
