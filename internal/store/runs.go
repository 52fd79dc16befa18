package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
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

// rowsOf reads the columns of a type from what follows FROM.
func rowsOf[T any](ctx context.Context, db querier, columns func(*T) []column, from string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, "SELECT "+names(columns(new(T)))+" FROM "+from, args...)
	return collect(rows, err, func() (row T, err error) {
		err = rows.Scan(fields(columns(&row))...)
		return row, err
	})
}

func records(ctx context.Context, db querier, rest string, args ...any) ([]workflow.Record, error) {
	return rowsOf(ctx, db, runColumns, "runs "+rest, args...)
}

func record(ctx context.Context, db querier, id string) (workflow.Record, error) {
	found, err := records(ctx, db, "WHERE id = $1", id)
	return only(found, err, id)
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

// Audit returns what people have asked of a run, a coordinator or a bundle, in order.
func (s Reader) Audit(ctx context.Context, id string) ([]workflow.Audit, error) {
	from := "audit WHERE run_id"
	if coordinator.IsID(id) || coordinator.IsBundleID(id) {
		from = "job_audit WHERE job_id"
	}
	return rowsOf(ctx, s.db, auditColumns, from+" = $1 ORDER BY seq", id)
}

// Live returns the ids of the runs that have started and not ended, or have a place in a lock's queue, oldest first.
func (s Reader) Live(ctx context.Context) ([]string, error) {
	return values[string](ctx, s.db, "SELECT id FROM (SELECT id, created_ms FROM runs"+s.using("runs_by_status")+" WHERE status IN ('RUNNING', 'SUSPENDED')"+
		" UNION SELECT id, created_ms FROM runs"+s.using("runs_with_locks")+" WHERE lock_state <> '') AS live ORDER BY created_ms, id")
}

// Children returns the runs that a run or a period has started, oldest first.
func (s Reader) Children(ctx context.Context, id string) ([]workflow.Record, error) {
	return records(ctx, s.db, s.using("runs_by_parent")+" WHERE parent_id = $1 AND parent_id <> '' ORDER BY created_ms, id", id)
}

// NumberedAlert is an alert with its place among all of them.
type NumberedAlert struct {
	Seq int
	workflow.Alert
}

// Alerts returns those after a number, in order.
func (s Reader) Alerts(ctx context.Context, after, limit int) ([]NumberedAlert, error) {
	columns := func(a *NumberedAlert) []column { return append(alertColumns(&a.Alert), column{"seq", &a.Seq}) }
	return rowsOf(ctx, s.db, columns, "alerts WHERE seq > $1 ORDER BY seq LIMIT $2", after, limit)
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

// NewestIDs returns the ids of the newest run and of the newest coordinator or bundle.
func (s Reader) NewestIDs(ctx context.Context) ([]string, error) {
	const newest = "SELECT id FROM (SELECT id FROM %s%s ORDER BY created_ms DESC, id DESC LIMIT 1) AS newest"
	return values[string](ctx, s.db, fmt.Sprintf(newest, "runs", s.using("runs_by_created_ms"))+" UNION ALL "+fmt.Sprintf(newest, "jobs", s.using("jobs_by_created_ms")))
}

// ByExternalID returns the id of the newest top-level run that was submitted with that oozie.wf.external.id, or "".
func (s Reader) ByExternalID(ctx context.Context, externalID string) (string, error) {
	ids, err := values[string](ctx, s.db, "SELECT id FROM runs"+s.using("runs_by_external_id")+
		" WHERE external_id = $1 AND length(external_id) > 0 AND parent_id NOT LIKE '%-W' ORDER BY created_ms DESC LIMIT 1", []byte(externalID))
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
