package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Reader reads runs.
type Reader struct {
	db      *sql.DB
	dialect Dialect
}

// snapshot calls read with a view of the database that no commit changes.
func (s Reader) snapshot(ctx context.Context, read func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it only reads
	return read(tx)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func records(ctx context.Context, db querier, rest string, args ...any) ([]workflow.Record, error) {
	rows, err := db.QueryContext(ctx, "SELECT "+names(runColumns(&workflow.Record{}))+" FROM runs "+rest, args...)
	return collect(rows, err, func() (record workflow.Record, err error) {
		err = rows.Scan(fields(runColumns(&record))...)
		return record, err
	})
}

func record(ctx context.Context, db querier, id string) (workflow.Record, error) {
	found, err := records(ctx, db, "WHERE id = $1", id)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return workflow.Record{}, err
	}
	return found[0], nil
}

func values[T any](ctx context.Context, db querier, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	return collect(rows, err, func() (value T, err error) {
		err = rows.Scan(&value)
		return value, err
	})
}

// Record returns a run's own row, or ErrNotFound.
func (s Reader) Record(ctx context.Context, id string) (workflow.Record, error) {
	return record(ctx, s.db, id)
}

// Load returns a run with its latest inputs and all its steps, or ErrNotFound.
func (s Reader) Load(ctx context.Context, id string) (workflow.State, error) {
	state := workflow.State{Inputs: &workflow.Inputs{}}
	err := s.snapshot(ctx, func(tx *sql.Tx) (err error) {
		if state.Record, err = record(ctx, tx, id); err != nil {
			return err
		}
		columns := inputsColumns(&state.Record, state.Inputs)
		err = tx.QueryRowContext(ctx, "SELECT "+names(columns)+" FROM run_inputs WHERE run_id = $1 AND rerun = $2", id, state.Rerun).Scan(fields(columns)...)
		if err != nil {
			return err
		}
		rows, err := tx.QueryContext(ctx, "SELECT "+names(stepColumns(&state.Record, &workflow.Step{}))+" FROM steps WHERE run_id = $1 ORDER BY seq", id)
		state.Steps, err = collect(rows, err, func() (*workflow.Step, error) {
			step := &workflow.Step{}
			return step, rows.Scan(fields(stepColumns(&state.Record, step))...)
		})
		return err
	})
	return state, err
}

// Audit returns what people have asked of a run, in order.
func (s Reader) Audit(ctx context.Context, id string) ([]workflow.Audit, error) {
	rows, err := s.db.QueryContext(ctx, "SELECT "+names(auditColumns(&workflow.Audit{}))+" FROM audit WHERE run_id = $1 ORDER BY seq", id)
	return collect(rows, err, func() (audit workflow.Audit, err error) {
		err = rows.Scan(fields(auditColumns(&audit))...)
		return audit, err
	})
}

// Live returns the ids of the runs that have started and not ended, oldest first.
func (s Reader) Live(ctx context.Context) ([]string, error) {
	return values[string](ctx, s.db, "SELECT id FROM runs"+s.using("runs_by_status")+" WHERE status IN ('RUNNING', 'SUSPENDED') ORDER BY created_ms, id")
}

// Queued returns the ids of the runs that have waited longest for their turn.
func (s Reader) Queued(ctx context.Context, limit int) ([]string, error) {
	return values[string](ctx, s.db, "SELECT id FROM runs"+s.using("queued_runs")+" WHERE queued ORDER BY created_ms, id LIMIT $1", limit)
}

// LastID returns the greatest id of any run, or "".
func (s Reader) LastID(ctx context.Context) (id string, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT coalesce(max(id), '') FROM runs").Scan(&id)
	return id, err
}

// ByExternalID returns the id of the newest top-level run that was submitted with that oozie.wf.external.id, or "".
func (s Reader) ByExternalID(ctx context.Context, externalID string) (string, error) {
	ids, err := values[string](ctx, s.db, "SELECT id FROM runs"+s.using("runs_by_external_id")+
		" WHERE external_id = $1 AND length(external_id) > 0 AND parent_id = '' ORDER BY created_ms DESC LIMIT 1", []byte(externalID))
	return append(ids, "")[0], err
}

// using names the index for a query. SQLite has no statistics to choose by, where PostgreSQL has.
func (s Reader) using(index string) string {
	if s.dialect == SQLite {
		return " INDEXED BY " + index
	}
	return ""
}

func collect[T any](rows *sql.Rows, err error, scan func() (T, error)) ([]T, error) {
	if err != nil {
		return nil, err
	}
	var all []T
	for rows.Next() {
		one, err := scan()
		if err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		all = append(all, one)
	}
	return all, rows.Err()
}
