package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CreateSQLite is OpenSQLite for a file that is not there yet. Making the tables takes longer than
// a short run does, so it copies an empty database that it keeps in the folder templates.
func CreateSQLite(ctx context.Context, path, templates string) (*Store, error) {
	template := filepath.Join(templates, templateName())
	empty, err := os.ReadFile(template)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeTemplate(ctx, template); err == nil {
			empty, err = os.ReadFile(template)
		}
	}
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	// The copy is synced while it is being opened, and is on disk before anything can be committed to it.
	_, err = file.Write(empty)
	synced := make(chan error, 1)
	go func() { synced <- file.Sync() }()
	var s *Store
	if err == nil {
		s, err = OpenSQLite(ctx, path)
	}
	if err = errors.Join(err, <-synced, file.Close()); err != nil && s != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, err
}

// templateName changes whenever a migration does.
func templateName() string {
	hash := sha256.New()
	scripts, _ := fs.Glob(migrations, "migrations/sqlite/*.sql") // the pattern is sound, and the files are embedded
	for _, script := range scripts {
		content, _ := migrations.ReadFile(script)
		hash.Write(content)
	}
	return fmt.Sprintf("empty-%x.db", hash.Sum(nil)[:8])
}

func makeTemplate(ctx context.Context, name string) error {
	partial := name + "." + rand.Text()
	s, err := OpenSQLite(ctx, partial)
	if err != nil {
		return err
	}
	if err := s.Close(); err != nil { // which syncs it
		return err
	}
	return os.Rename(partial, name)
}
