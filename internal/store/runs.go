package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Commit stores all the changes or none, and returns once they are on disk.
func (s *Store) Commit(ctx context.Context, changes []workflow.Change) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := s.write(ctx, tx, changes); err != nil {
		_ = tx.Rollback() // the database may have rolled back already
		return err
	}
	return tx.Commit()
}

func (s *Store) write(ctx context.Context, tx *sql.Tx, changes []workflow.Change) error {
	result, err := tx.StmtContext(ctx, s.checkTerm).ExecContext(ctx, s.term)
	if err != nil {
		return err
	}
	if held, err := result.RowsAffected(); err != nil || held != 1 {
		return errors.Join(ErrFenced, err)
	}
	putStep := tx.StmtContext(ctx, s.putStep)
	for i := range changes {
		change, record := &changes[i], &changes[i].Record
		if change.RecordChanged {
			if _, err := tx.StmtContext(ctx, s.putRun).ExecContext(ctx, fields(runColumns(record))...); err != nil {
				return err
			}
		}
		if change.Inputs != nil {
			if _, err := tx.StmtContext(ctx, s.putInputs).ExecContext(ctx, fields(inputsColumns(record, change.Inputs))...); err != nil {
				return err
			}
		}
		for _, step := range change.Steps {
			if _, err := putStep.ExecContext(ctx, fields(stepColumns(record, step))...); err != nil {
				return err
			}
		}
	}
	return nil
}

// Load returns a run with its latest inputs and all its steps, or ErrNotFound.
func (s *Store) Load(ctx context.Context, id string) (workflow.State, error) {
	state := workflow.State{Inputs: &workflow.Inputs{}}
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable, ReadOnly: true})
	if err != nil {
		return state, err
	}
	defer func() { _ = tx.Rollback() }() // it only reads

	columns := runColumns(&state.Record)
	err = tx.QueryRowContext(ctx, "SELECT "+names(columns)+" FROM runs WHERE id = $1", id).Scan(fields(columns)...)
	if errors.Is(err, sql.ErrNoRows) {
		return state, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return state, err
	}
	columns = inputsColumns(&state.Record, state.Inputs)
	err = tx.QueryRowContext(ctx, "SELECT "+names(columns)+" FROM run_inputs WHERE run_id = $1 AND rerun = $2", id, state.Rerun).Scan(fields(columns)...)
	if err != nil {
		return state, err
	}
	rows, err := tx.QueryContext(ctx, "SELECT "+names(stepColumns(&state.Record, &workflow.Step{}))+" FROM steps WHERE run_id = $1 ORDER BY seq", id)
	state.Steps, err = collect(rows, err, func() (*workflow.Step, error) {
		step := &workflow.Step{}
		return step, rows.Scan(fields(stepColumns(&state.Record, step))...)
	})
	return state, err
}

// Live returns the ids of the runs that have not ended, oldest first.
func (s *Store) Live(ctx context.Context) ([]string, error) {
	rows, err := s.db.QueryContext(ctx, "SELECT id FROM runs WHERE ended_ms = 0 ORDER BY id")
	return collect(rows, err, func() (id string, err error) {
		err = rows.Scan(&id)
		return id, err
	})
}

// LastID returns the greatest id of any run, or "".
func (s *Store) LastID(ctx context.Context) (id string, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT coalesce(max(id), '') FROM runs").Scan(&id)
	return id, err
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
