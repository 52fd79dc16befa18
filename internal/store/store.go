// Package store keeps runs, coordinators and bundles in a database. Its queries are written once, for SQLite and PostgreSQL.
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

// ErrNotFound is returned for a job that is not in the store.
var ErrNotFound = workflow.ErrNotStored

// ErrFenced is returned by Commit once another engine has taken the database over.
var ErrFenced = errors.New("another engine has taken over this database")

//go:embed migrations
var migrations embed.FS

// Store is a database of runs, open for writing.
type Store struct {
	Reader
	term int64

	checkTerm, putRun, putInputs, putStep, putCount, putAudit *sql.Stmt

	jobsPrepared                                                        bool
	putJob, putVersion, putPeriod, putBackfill, putJobAudit, dropPeriod *sql.Stmt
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
	return s, s.prepare(ctx, map[**sql.Stmt]string{
		// An update rather than a select, so that it holds the row until the commit.
		&s.checkTerm: `UPDATE leader SET term = term WHERE term = $1`,
		&s.putCount:  countRun,
		&s.putAudit:  appendAudit("audit", "run_id"),
		&s.putRun:    upsert("runs", 1, runColumns(&workflow.Record{})),
		&s.putInputs: upsert("run_inputs", 2, inputsColumns(&workflow.Record{}, &workflow.Inputs{})),
		&s.putStep:   upsert("steps", 2, stepColumns(&workflow.Record{}, &workflow.Step{})),
	})
}

func (s *Store) prepare(ctx context.Context, queries map[**sql.Stmt]string) (err error) {
	for statement, query := range queries {
		if *statement, err = s.db.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	return nil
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
