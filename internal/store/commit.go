package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Commit stores all the changes or none, and returns once they are on disk.
func (s *Store) Commit(ctx context.Context, runs []workflow.Change, jobs ...coordinator.Change) error {
	if len(jobs) > 0 {
		if err := s.prepareForJobs(ctx); err != nil {
			return err
		}
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		err := s.write(ctx, tx, runs)
		for i := 0; i < len(jobs) && err == nil; i++ {
			err = s.writeJob(ctx, tx, &jobs[i])
		}
		return err
	})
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
		if err := putAlerts(ctx, tx, change.Alerts); err != nil {
			return err
		}
		for _, step := range change.Steps {
			if _, err := putStep.ExecContext(ctx, fields(stepColumns(record, step))...); err != nil {
				return err
			}
		}
	}
	return nil
}

// prepareForJobs is put off until there is a job, since `howdah run` has none and would pay for it at every start.
func (s *Store) prepareForJobs(ctx context.Context) error {
	if s.jobsPrepared {
		return nil
	}
	err := s.prepare(ctx, map[**sql.Stmt]string{
		&s.putJob:      upsert("jobs", 1, jobColumns(&coordinator.Record{})),
		&s.putVersion:  upsert("job_versions", 2, versionColumns(nil, &coordinator.Version{})),
		&s.putPeriod:   upsert("periods", 2, periodColumns(&coordinator.Period{})),
		&s.putBackfill: upsert("backfills", 2, backfillColumns(nil, &coordinator.Backfill{})),
		&s.putJobAudit: appendAudit("job_audit", "job_id"),
		&s.dropPeriod:  "DELETE FROM periods WHERE job_id = $1 AND number = $2",
	})
	s.jobsPrepared = err == nil
	return err
}

func (s *Store) writeJob(ctx context.Context, tx *sql.Tx, change *coordinator.Change) (err error) {
	exec := func(statement *sql.Stmt, args ...any) {
		if err == nil {
			_, err = tx.StmtContext(ctx, statement).ExecContext(ctx, args...)
		}
	}
	id := &change.Record.ID
	exec(s.putJob, fields(jobColumns(&change.Record))...)
	for _, version := range change.Versions {
		exec(s.putVersion, fields(versionColumns(id, version))...)
	}
	for _, backfill := range change.Backfills {
		exec(s.putBackfill, fields(backfillColumns(id, backfill))...)
	}
	for _, number := range change.Dropped {
		exec(s.dropPeriod, id, number)
	}
	for _, period := range change.Periods {
		exec(s.putPeriod, fields(periodColumns(period))...)
	}
	for _, audit := range change.Audit {
		exec(s.putJobAudit, append([]any{id}, fields(auditColumns(&audit))...)...)
	}
	if err != nil {
		return err
	}
	return putAlerts(ctx, tx, change.Alerts)
}

func appendAudit(table, key string) string {
	return fmt.Sprintf(`INSERT INTO %s (%s, seq, at_ms, user_name, operation, source)
		VALUES ($1, (SELECT coalesce(max(seq), 0) + 1 FROM %[1]s WHERE %[2]s = $1), $2, $3, $4, $5)`, table, key)
}

func putAlerts(ctx context.Context, tx *sql.Tx, alerts []workflow.Alert) error {
	for _, alert := range alerts {
		const insert = "INSERT INTO alerts (seq, at_ms, kind, subject, message) VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM alerts), $1, $2, $3, $4)"
		if _, err := tx.ExecContext(ctx, insert, fields(alertColumns(&alert))...); err != nil {
			return err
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
	// A run that had ended is changed only by a rerun, by being linked to its parent just before one, or by the release of its lock.
	if record.Rerun > 0 || record.LockName != "" {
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
