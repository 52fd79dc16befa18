// Package store keeps runs in a database. Its queries are written once, for SQLite and PostgreSQL.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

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
	Reader
	term int64

	checkTerm, putRun, putInputs, putStep, putCount, putAudit *sql.Stmt
}

// Open brings a database's tables up to date and takes it over: whoever had it before can commit no more.
func Open(ctx context.Context, db *sql.DB, dialect Dialect) (*Store, error) {
	if err := migrate(ctx, db, dialect); err != nil {
		return nil, err
	}
	s := &Store{Reader: Reader{db: db, dialect: dialect}}
	if err := db.QueryRowContext(ctx, `UPDATE leader SET term = term + 1 RETURNING term`).Scan(&s.term); err != nil {
		return nil, err
	}
	for statement, query := range map[**sql.Stmt]string{
		// An update rather than a select, so that it holds the row until the commit.
		&s.checkTerm: `UPDATE leader SET term = term WHERE term = $1`,
		&s.putCount:  countRun,
		&s.putAudit: `INSERT INTO audit (run_id, seq, at_ms, user_name, operation, source)
			VALUES ($1, (SELECT coalesce(max(seq), 0) + 1 FROM audit WHERE run_id = $1), $2, $3, $4, $5)`,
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
func (s Reader) Close() error { return s.db.Close() }
