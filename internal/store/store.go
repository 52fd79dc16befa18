// Package store keeps runs in a database. Its queries are written once, for SQLite and PostgreSQL.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	_ "github.com/ncruces/go-sqlite3/driver" // registers "sqlite3"
	"github.com/pressly/goose/v3"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Dialect names a kind of database.
type Dialect string

// The databases that the store runs on.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "postgres"
)

// ErrNotFound is returned for a run that is not in the store.
var ErrNotFound = errors.New("no such run")

// ErrFenced is returned by Commit once another engine has taken the database over.
var ErrFenced = errors.New("another engine has taken over this database")

//go:embed migrations
var migrations embed.FS

// Store is a database of runs, open for writing.
type Store struct {
	db   *sql.DB
	term int64

	checkTerm, putRun, putInputs, putStep *sql.Stmt
}

// OpenSQLite opens or creates a database file. It holds the file exclusively until Close.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	pragmas := []string{
		"busy_timeout(5000)",
		"locking_mode(exclusive)",
		"synchronous(full)",
		"fullfsync(on)", // on macOS a plain fsync stops at the drive's cache
		"foreign_keys(on)",
		// A short log is soon written over in place, and that syncs twice as fast as appending.
		"wal_autocheckpoint(128)",
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: url.Values{"_pragma": pragmas}.Encode()}
	// Setting up needs no syncs of its own: the log keeps its order, and the first commit syncs all of it.
	setup := "PRAGMA journal_mode = wal; PRAGMA synchronous = normal"
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		setup = "PRAGMA journal_mode = memory; " + setup // a new file has nothing to roll back to
	}
	db, err := sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	var store *Store
	if _, err = db.ExecContext(ctx, setup); err == nil {
		store, err = Open(ctx, db, SQLite)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, "PRAGMA synchronous = full")
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, errors.Join(err, db.Close()))
	}
	return store, nil
}

// Open brings a database's tables up to date and takes it over: whoever had it before can commit no more.
func Open(ctx context.Context, db *sql.DB, dialect Dialect) (*Store, error) {
	if err := migrate(ctx, db, dialect); err != nil {
		return nil, err
	}
	s := &Store{db: db}
	if err := db.QueryRowContext(ctx, `UPDATE leader SET term = term + 1 RETURNING term`).Scan(&s.term); err != nil {
		return nil, err
	}
	for statement, query := range map[**sql.Stmt]string{
		// An update rather than a select, so that it holds the row until the commit.
		&s.checkTerm: `UPDATE leader SET term = term WHERE term = $1`,
		&s.putRun:    upsert("runs", 1, runColumns(&workflow.Record{})),
		&s.putInputs: upsert("run_inputs", 2, inputsColumns(&workflow.Record{}, &workflow.Inputs{})),
		&s.putStep:   upsert("steps", 2, stepColumns(&workflow.Record{}, &workflow.Step{})),
	} {
		var err error
		if *statement, err = db.PrepareContext(ctx, query); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func migrate(ctx context.Context, db *sql.DB, dialect Dialect) error {
	scripts, err := fs.Sub(migrations, "migrations/"+string(dialect))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(map[Dialect]goose.Dialect{SQLite: goose.DialectSQLite3, Postgres: goose.DialectPostgres}[dialect], db, scripts)
	if err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > newest:
		return fmt.Errorf("the database has format %d, from a newer Howdah; this one reads up to %d", current, newest)
	case current < newest:
		_, err = provider.Up(ctx)
	}
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }
