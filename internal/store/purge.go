package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// EndedBefore returns top-level runs that ended before a time, oldest first, going on after the last of an earlier call.
func (s Reader) EndedBefore(ctx context.Context, cutoff time.Time, after workflow.Record, limit int) ([]workflow.Record, error) {
	return records(ctx, s.db, s.using("runs_by_modified_ms")+` WHERE (modified_ms, id) > ($1, $2) AND modified_ms < $3
		AND ended_ms <> 0 AND (parent_id = '' OR parent_id LIKE '%@%') ORDER BY modified_ms, id LIMIT $4`, (*instant)(&after.Modified), after.ID, cutoff.UnixMilli(), limit)
}

// Family returns a run and all the sub-workflows that it has ever started, parents first.
func (s Reader) Family(ctx context.Context, id string) ([]workflow.Record, error) {
	return family(ctx, s.db, id)
}

func family(ctx context.Context, db querier, id string) ([]workflow.Record, error) {
	members, err := records(ctx, db, "WHERE id = $1", id)
	for i := 0; i < len(members) && err == nil; i++ {
		var children []workflow.Record
		children, err = records(ctx, db, "WHERE parent_id = $1 AND parent_id <> ''", members[i].ID)
		members = append(members, children...)
	}
	return members, err
}

// Expired reports whether every run of a family ended before a time. Until then a rerun may need any of them.
func Expired(family []workflow.Record, cutoff time.Time) bool {
	return !slices.ContainsFunc(family, func(run workflow.Record) bool {
		return !run.Status.Over() || !run.Ended.Before(cutoff) || run.LockState == workflow.LockStuck
	})
}

// Purge deletes the families of those runs that have still expired, and returns the ids of all that it deleted.
func (s *Store) Purge(ctx context.Context, ids []string, cutoff time.Time) (deleted []string, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		for _, id := range ids {
			members, err := family(ctx, tx, id)
			if err != nil {
				return err
			}
			if !Expired(members, cutoff) {
				continue
			}
			for _, run := range members {
				if err := s.delete(ctx, tx, run); err != nil {
					return err
				}
				deleted = append(deleted, run.ID)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return deleted, nil
}

func (s *Store) delete(ctx context.Context, tx *sql.Tx, run workflow.Record) error {
	if err := s.count(ctx, tx, run.ID, -1); err != nil {
		return err
	}
	_, countsErr := tx.ExecContext(ctx, "DELETE FROM run_counts WHERE n = 0 AND (hour = -1 AND name = $1 OR hour = $2)", []byte(run.Name), run.Created.UnixMilli()/hour)
	_, err := tx.ExecContext(ctx, "DELETE FROM runs WHERE id = $1", run.ID)
	if job, number, ok := coordinator.SplitPeriodID(run.ParentID); ok && err == nil {
		// The period keeps its outcome, but not the bulk of its properties.
		_, err = tx.ExecContext(ctx, "UPDATE periods SET resolved = FALSE, conf = $1 WHERE job_id = $2 AND number = $3 AND run_id = $4 AND NOT "+livePeriod, []byte{}, job, number, run.ID)
	}
	return errors.Join(countsErr, err)
}

// PurgeJobs deletes some of the coordinators and bundles that ended before their times, and old alerts.
// A bundle's coordinators go only with it. It returns how many jobs it deleted.
func (s *Store) PurgeJobs(ctx context.Context, coordinators, bundles time.Time, limit int) (deleted int, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		ids, err := values[string](ctx, tx, `SELECT id FROM jobs WHERE ended_ms > 0 AND bundle_id = ''
			AND (id LIKE '%-C' AND ended_ms < $1 OR id LIKE '%-B' AND ended_ms < $2) LIMIT $3`, coordinators.UnixMilli(), bundles.UnixMilli(), limit)
		for deleted = 0; deleted < len(ids) && err == nil; deleted++ {
			_, err = tx.ExecContext(ctx, "DELETE FROM jobs WHERE id = $1 OR bundle_id = $1", ids[deleted])
		}
		if err == nil { // the newest stays, so that its number is not used again
			_, err = tx.ExecContext(ctx, "DELETE FROM alerts WHERE at_ms < $1 AND seq < (SELECT max(seq) FROM alerts)", coordinators.UnixMilli())
		}
		return err
	})
	return deleted, err
}

// Freeze makes a copy of a database safe to start a server on. The original has gone on since, so no run
// in the copy may move until a person says so, and no attempt may be taken for one that never started.
func (s *Store) Freeze(ctx context.Context, reason string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		_, stepsErr := tx.ExecContext(ctx, `UPDATE steps SET place = 'the server that was backed up/' WHERE status = 'RUNNING'
			AND run_id IN (SELECT id FROM runs WHERE status IN ('RUNNING', 'SUSPENDED'))`)
		_, queuedErr := tx.ExecContext(ctx, "UPDATE runs SET queued = FALSE, lock_state = '', message = $1 WHERE queued OR lock_state = 'waiting'", []byte(reason))
		_, jobsErr := tx.ExecContext(ctx, "UPDATE jobs SET imposed = 'SUSPENDED', message = $1 WHERE ended_ms = 0 AND imposed = ''", []byte(reason))
		_, periodsErr := tx.ExecContext(ctx, "UPDATE periods SET clean = FALSE WHERE clean")
		_, err := tx.ExecContext(ctx, "UPDATE runs SET status = 'SUSPENDED', message = $1 WHERE status = 'RUNNING' AND ending = ''", []byte(reason))
		return errors.Join(stepsErr, queuedErr, jobsErr, periodsErr, err)
	})
}
