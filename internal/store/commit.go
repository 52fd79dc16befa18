package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Commit stores all the changes or none, and returns once they are on disk.
func (s *Store) Commit(ctx context.Context, changes []workflow.Change) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return s.write(ctx, tx, changes) })
}

// transact commits what do writes, unless another engine has taken the database over.
func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	result, err := tx.StmtContext(ctx, s.checkTerm).ExecContext(ctx, s.term)
	if err != nil {
		return err
	}
	if held, err := result.RowsAffected(); err != nil || held != 1 {
		return errors.Join(ErrFenced, err)
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) write(ctx context.Context, tx *sql.Tx, changes []workflow.Change) error {
	putStep := tx.StmtContext(ctx, s.putStep)
	for i := range changes {
		change, record := &changes[i], &changes[i].Record
		if change.RecordChanged {
			if err := s.putRecord(ctx, tx, record); err != nil {
				return err
			}
		}
		if change.Inputs != nil {
			if _, err := tx.StmtContext(ctx, s.putInputs).ExecContext(ctx, fields(inputsColumns(record, change.Inputs))...); err != nil {
				return err
			}
		}
		for _, audit := range change.Audit {
			if _, err := tx.StmtContext(ctx, s.putAudit).ExecContext(ctx, append([]any{record.ID}, fields(auditColumns(&audit))...)...); err != nil {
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

// countRun adds $2 to both counts of run $3, if it has ended. $1 is no name.
const countRun = `INSERT INTO run_counts (hour, name, user_name, group_name, status, n)
	SELECT CASE WHEN named = 1 THEN -1 ELSE created_ms / 3600000 END, CASE WHEN named = 1 THEN name ELSE $1 END,
		user_name, group_name, status, CAST($2 AS BIGINT)
	FROM runs, (SELECT 0 AS named UNION ALL SELECT 1) AS kinds WHERE id = $3 AND ended_ms <> 0
	ON CONFLICT (hour, name, user_name, group_name, status) DO UPDATE SET n = run_counts.n + excluded.n`

func (s *Store) count(ctx context.Context, tx *sql.Tx, id string, change int) error {
	_, err := tx.StmtContext(ctx, s.putCount).ExecContext(ctx, []byte{}, change, id)
	return err
}

func (s *Store) putRecord(ctx context.Context, tx *sql.Tx, record *workflow.Record) error {
	// A run that had ended is changed only by a rerun, or by being linked to its parent just before one.
	if record.Rerun > 0 {
		if err := s.count(ctx, tx, record.ID, -1); err != nil {
			return err
		}
	}
	if _, err := tx.StmtContext(ctx, s.putRun).ExecContext(ctx, fields(runColumns(record))...); err != nil || !record.Status.Over() {
		return err
	}
	return s.count(ctx, tx, record.ID, 1)
}

// Probe makes a synced write that changes nothing.
func (s *Store) Probe(ctx context.Context) error {
	return s.transact(context.WithoutCancel(ctx), func(tx *sql.Tx) error {
		_, up := tx.ExecContext(ctx, "UPDATE leader SET term = term + 1")
		_, down := tx.ExecContext(ctx, "UPDATE leader SET term = term - 1")
		return errors.Join(up, down)
	})
}
