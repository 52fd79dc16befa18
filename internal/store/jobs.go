package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
)

const livePeriod = "status IN ('WAITING', 'READY', 'SUBMITTED', 'RUNNING', 'SUSPENDED')"

// ofJob is a row of something that does not itself say whose it is.
type ofJob[T any] struct {
	jobID string
	row   T
}

func rowsOfJobs[T any](ctx context.Context, db querier, columns func(*string, *T) []column, from string, args ...any) ([]ofJob[T], error) {
	return rowsOf(ctx, db, func(r *ofJob[T]) []column { return columns(&r.jobID, &r.row) }, from, args...)
}

// LiveJobs returns the coordinators and bundles that have not ended, oldest first.
func (s Reader) LiveJobs(ctx context.Context) ([]coordinator.State, error) {
	return s.states(ctx, "ended_ms = $1", 0)
}

// LoadJob returns a coordinator or a bundle, or ErrNotFound.
func (s Reader) LoadJob(ctx context.Context, id string) (coordinator.State, error) {
	states, err := s.states(ctx, "id = $1", id)
	return only(states, err, id)
}

func only[T any](rows []T, err error, id string) (row T, _ error) {
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return row, err
	}
	return rows[0], nil
}

// states reads each table once, however many jobs there are.
func (s Reader) states(ctx context.Context, which string, arg any) (states []coordinator.State, err error) {
	picked := " IN (SELECT id FROM jobs WHERE " + which + ")"
	livePeriods := "periods" + s.using("periods_by_status") + " WHERE job_id" + picked + " AND " + livePeriod
	err = s.snapshot(ctx, func(tx *sql.Tx) error {
		jobs, err := rowsOf(ctx, tx, jobColumns, "jobs WHERE "+which+" ORDER BY created_ms, id", arg)
		if err != nil || len(jobs) == 0 {
			return err
		}
		states = make([]coordinator.State, len(jobs))
		of := make(map[string]*coordinator.State, len(jobs))
		for i, job := range jobs {
			states[i].Record, of[job.ID] = job, &states[i]
		}
		periods, periodsErr := rowsOf(ctx, tx, periodColumns, livePeriods+" ORDER BY job_id, nominal_ms", arg)
		for _, p := range periods {
			of[p.JobID].Periods = append(of[p.JobID].Periods, &p)
		}
		versions, versionsErr := rowsOfJobs(ctx, tx, versionColumns,
			"job_versions WHERE (job_id, version) IN (SELECT id, version FROM jobs WHERE "+which+" UNION SELECT job_id, version FROM "+livePeriods+")", arg)
		for _, v := range versions {
			of[v.jobID].Versions = append(of[v.jobID].Versions, &v.row)
		}
		backfills, backfillsErr := rowsOfJobs(ctx, tx, backfillColumns, "backfills WHERE (job_id, number) IN (SELECT job_id, backfill FROM "+livePeriods+")", arg)
		for _, b := range backfills {
			of[b.jobID].Backfills = append(of[b.jobID].Backfills, &b.row)
		}
		ahead, aheadErr := rowsOfJobs(ctx, tx, func(id *string, t *time.Time) []column { return []column{{"job_id", id}, {"nominal_ms", (*date)(t)}} },
			"jobs CROSS JOIN periods"+s.using("periods_by_nominal_ms")+" WHERE job_id = id AND nominal_ms >= next_ms AND "+which, arg)
		for _, t := range ahead {
			of[t.jobID].Ahead = append(of[t.jobID].Ahead, t.row)
		}
		members, err := rowsOf(ctx, tx, jobColumns, "jobs WHERE bundle_id"+picked+" ORDER BY created_ms, id", arg)
		for _, member := range members {
			of[member.BundleID].Members = append(of[member.BundleID].Members, member)
		}
		return cmp.Or(periodsErr, versionsErr, backfillsErr, aheadErr, err)
	})
	return states, err
}

// Job returns the row of a coordinator or a bundle, or ErrNotFound.
func (s Reader) Job(ctx context.Context, id string) (coordinator.Record, error) {
	jobs, err := rowsOf(ctx, s.db, jobColumns, "jobs WHERE id = $1", id)
	return only(jobs, err, id)
}

// Members returns a bundle's coordinators.
func (s Reader) Members(ctx context.Context, id string) ([]coordinator.Record, error) {
	return rowsOf(ctx, s.db, jobColumns, "jobs WHERE bundle_id = $1 ORDER BY created_ms, id", id)
}

// JobsNamed returns the coordinators and bundles of a name that have not ended, or else the newest that has.
func (s Reader) JobsNamed(ctx context.Context, name string) ([]coordinator.Record, error) {
	from := "jobs" + s.using("jobs_by_name") + " WHERE name = $1"
	live, err := rowsOf(ctx, s.db, jobColumns, from+" AND ended_ms = 0 ORDER BY created_ms, id", []byte(name))
	if err != nil || len(live) > 0 {
		return live, err
	}
	return rowsOf(ctx, s.db, jobColumns, from+" ORDER BY created_ms DESC, id DESC LIMIT 1", []byte(name))
}

// Version returns one version of a job, without its schedule, or ErrNotFound.
func (s Reader) Version(ctx context.Context, id string, number int) (*coordinator.Version, error) {
	versions, err := rowsOfJobs(ctx, s.db, versionColumns, "job_versions WHERE job_id = $1 AND version = $2", id, number)
	version, err := only(versions, err, "the definition of "+id)
	return &version.row, err
}

// ListJobs returns a page of the coordinators or the bundles that match, newest first, and how many match in all.
func (s Reader) ListJobs(ctx context.Context, bundles bool, f Filter, offset, limit int) (page []coordinator.Record, total int, err error) {
	q := &query{Reader: s}
	if coordinator.IsID(f.Text) || coordinator.IsBundleID(f.Text) {
		if _, err := s.Job(ctx, f.Text); err == nil && f.IDs == nil {
			f.IDs, f.Text = []string{f.Text}, ""
		}
	}
	from, order := "jobs"+q.where(f)+" AND id LIKE "+map[bool]string{true: "'%-B'", false: "'%-C'"}[bundles], "created_ms"
	if f.Frequency != "" {
		from += " AND frequency = " + q.arg("id", f.Frequency) + " AND unit = " + q.arg("id", f.Unit)
	}
	if f.ByModified {
		order = "modified_ms"
	}
	err = s.snapshot(ctx, func(tx *sql.Tx) (err error) {
		if err := tx.QueryRowContext(ctx, "SELECT count(*) FROM "+from, q.args...).Scan(&total); err != nil {
			return err
		}
		page, err = rowsOf(ctx, tx, jobColumns, fmt.Sprintf("%s ORDER BY %s DESC, id DESC LIMIT %d OFFSET %d", from, order, limit, offset), q.args...)
		return err
	})
	return page, total, err
}

// PeriodFilter picks the periods of some jobs. What is zero rules nothing out, and bounds are included.
type PeriodFilter struct {
	Jobs                   []string
	Statuses               []string
	First, Last            int
	From, To               time.Time
	CreatedFrom, CreatedTo time.Time
	// Queued picks those that have yet to be let in to wait, and Active all others.
	Queued, Active bool
	NewestFirst    bool
}

func (q *query) periods(f PeriodFilter) string {
	conditions, index := []string{"job_id IN (" + q.list(f.Jobs) + ")"}, q.using("periods_by_nominal_ms")
	if f.Statuses != nil {
		conditions, index = append(conditions, "status IN ("+q.list(f.Statuses)+")"), q.using("periods_by_status")
	}
	if f.Queued != f.Active {
		conditions = append(conditions, "queued = "+q.arg("", f.Queued))
	}
	if f.Last > 0 {
		conditions, index = append(conditions, "number BETWEEN "+q.arg("", f.First)+" AND "+q.arg("", f.Last)), ""
	}
	for _, bound := range []struct {
		test string
		at   time.Time
	}{{"nominal_ms >= ", f.From}, {"nominal_ms <= ", f.To}, {"created_ms >= ", f.CreatedFrom}, {"created_ms <= ", f.CreatedTo}} {
		if !bound.at.IsZero() {
			conditions = append(conditions, bound.test+q.arg("", bound.at.UnixMilli()))
		}
	}
	return "periods" + index + " WHERE " + strings.Join(conditions, " AND ")
}

func (q *query) list(texts []string) string {
	places := []string{"''"} // a list may not be empty
	for _, text := range texts {
		places = append(places, q.arg("id", text))
	}
	return strings.Join(places[min(1, len(texts)):], ", ")
}

// Periods returns a page of the periods that match, by nominal time.
func (s Reader) Periods(ctx context.Context, f PeriodFilter, offset, limit int) ([]*coordinator.Period, error) {
	q := &query{Reader: s}
	order := map[bool]string{true: " DESC"}[f.NewestFirst]
	rows, err := rowsOf(ctx, s.db, periodColumns, fmt.Sprintf("%s ORDER BY nominal_ms%s, job_id%[2]s LIMIT %d OFFSET %d", q.periods(f), order, limit, offset), q.args...)
	periods := make([]*coordinator.Period, len(rows))
	for i := range rows {
		periods[i] = &rows[i]
	}
	return periods, err
}

// CountPeriods returns how many periods match.
func (s Reader) CountPeriods(ctx context.Context, f PeriodFilter) (n int, err error) {
	q := &query{Reader: s}
	err = s.db.QueryRowContext(ctx, "SELECT count(*) FROM "+q.periods(f), q.args...).Scan(&n)
	return n, err
}

// Period returns one period, or ErrNotFound.
func (s Reader) Period(ctx context.Context, job string, number int) (*coordinator.Period, error) {
	rows, err := rowsOf(ctx, s.db, periodColumns, "periods WHERE job_id = $1 AND number = $2", job, number)
	period, err := only(rows, err, coordinator.PeriodID(job, number))
	return &period, err
}

// Progress is a backfill, with how many of its periods have each status.
type Progress struct {
	coordinator.Backfill
	Periods map[coordinator.PeriodStatus]int
}

// Backfills returns those of a job, in order.
func (s Reader) Backfills(ctx context.Context, job string) (all []Progress, err error) {
	type count struct {
		backfill, n int
		status      string
	}
	err = s.snapshot(ctx, func(tx *sql.Tx) error {
		backfills, listErr := rowsOfJobs(ctx, tx, backfillColumns, "backfills WHERE job_id = $1 ORDER BY number", job)
		counts, err := rowsOf(ctx, tx, func(c *count) []column {
			return []column{{"backfill", &c.backfill}, {"status", &c.status}, {"count(*)", &c.n}}
		},
			"periods"+s.using("periods_by_backfill")+" WHERE job_id = $1 AND backfill <> 0 GROUP BY backfill, status", job)
		if err = cmp.Or(listErr, err); err != nil {
			return err
		}
		for _, b := range backfills {
			all = append(all, Progress{b.row, map[coordinator.PeriodStatus]int{}})
		}
		for _, c := range counts {
			all[c.backfill-1].Periods[coordinator.PeriodStatus(c.status)] = c.n
		}
		return nil
	})
	return all, err
}
