package store

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// Filter picks runs. A run must match every field that is set, and one of the values in each list.
type Filter struct {
	IDs, Names, Users, Groups, Statuses []string
	// Text is a part of the name or the user, or the whole id.
	Text string
	// From and To bound the time of creation, and are included.
	From, To time.Time
	// ByModified orders by last change rather than by creation.
	ByModified bool
	// Frequency and Unit pick coordinators.
	Frequency, Unit string
}

const (
	hour = int64(time.Hour / time.Millisecond)
	// maxRanges is the most index ranges that one query merges.
	maxRanges = 200
)

// query gathers the arguments of a statement, which must be written from left to right.
type query struct {
	Reader
	args []any
}

func (q *query) arg(column string, value any) string {
	if text, ok := value.(string); ok && column != "id" && column != "status" {
		value = []byte(text)
	}
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

func (f *Filter) lists() map[string]*[]string {
	return map[string]*[]string{"id": &f.IDs, "name": &f.Names, "user_name": &f.Users, "group_name": &f.Groups, "status": &f.Statuses}
}

func (q *query) contains(column, text string) string {
	if q.dialect == Postgres {
		return "position(" + q.arg(column, text) + " IN " + column + ") > 0"
	}
	return "instr(" + column + ", " + q.arg(column, text) + ") > 0"
}

func (q *query) where(f Filter) string {
	conditions := []string{"TRUE"}
	for column, values := range f.lists() {
		var places []string
		for _, value := range *values {
			places = append(places, q.arg(column, value))
		}
		if places != nil {
			conditions = append(conditions, column+" IN ("+strings.Join(places, ", ")+")")
		}
	}
	if f.Text != "" {
		conditions = append(conditions, "("+q.contains("name", f.Text)+" OR "+q.contains("user_name", f.Text)+")")
	}
	if !f.From.IsZero() {
		conditions = append(conditions, "created_ms >= "+q.arg("", f.From.UnixMilli()))
	}
	if !f.To.IsZero() {
		conditions = append(conditions, "created_ms <= "+q.arg("", f.To.UnixMilli()))
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// lister answers one List from one snapshot.
type lister struct {
	Reader
	ctx context.Context
	tx  *sql.Tx
	err error
}

// List returns a page of the runs that match, newest first, and how many match in all.
func (s Reader) List(ctx context.Context, f Filter, offset, limit int) (page []workflow.Record, total int, err error) {
	err = s.snapshot(ctx, func(tx *sql.Tx) error {
		l := &lister{Reader: s, ctx: ctx, tx: tx}
		f = l.simplify(f)
		// Knowing the total also lets the search stop at the last match, rather than at the last run.
		if total = l.count(f); l.err == nil && total > offset {
			page = l.page(f, offset, min(limit, total-offset), total)
		}
		return l.err
	})
	return page, total, err
}

// simplify turns a text into the id or the few names that it stands for, which an index can find.
func (l *lister) simplify(f Filter) Filter {
	for _, values := range f.lists() {
		*values = slices.Compact(slices.Sorted(slices.Values(*values)))
	}
	if f.Text == "" {
		return f
	}
	if _, err := record(l.ctx, l.tx, f.Text); err == nil && (f.IDs == nil || slices.Contains(f.IDs, f.Text)) {
		f.IDs, f.Text = []string{f.Text}, ""
		return f
	}
	q, text := &query{Reader: l.Reader}, Filter{Text: f.Text}
	statement := "SELECT name FROM run_counts" + q.where(text) + " AND hour = -1 AND n > 0 UNION SELECT name FROM runs" +
		l.using("runs_by_status") + q.where(text) + " AND " + unended + " LIMIT " + strconv.Itoa(maxRanges+1)
	names, err := values[string](l.ctx, l.tx, statement, q.args...)
	byUser := slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(name, f.Text) })
	if l.err = err; len(names) > 0 && len(names) <= maxRanges && !byUser && f.Names == nil {
		f.Names, f.Text = names, ""
	}
	return f
}

const unended = "status IN ('PREP', 'RUNNING', 'SUSPENDED')"

func (l *lister) number(from string, f Filter, more string) (n int) {
	q := &query{Reader: l.Reader}
	if statement := "SELECT " + from + q.where(f) + more; l.err == nil {
		l.err = l.tx.QueryRowContext(l.ctx, statement, q.args...).Scan(&n)
	}
	return n
}

func (l *lister) count(f Filter) int {
	const counted = "coalesce(sum(n), 0) FROM run_counts"
	named, timed := f.Names != nil || f.Text != "", !f.From.IsZero() || !f.To.IsZero()
	if named && timed && f.IDs == nil {
		// Names that rule nothing out can go, which brings the hourly counts into play.
		always, unnamed := f, f
		always.From, always.To, unnamed.Names, unnamed.Text = time.Time{}, time.Time{}, nil, ""
		with := l.count(always)
		if always.Names, always.Text = nil, ""; with == l.count(always) {
			return l.count(unnamed)
		}
	}
	if f.IDs != nil || named && timed {
		return l.number("count(*) FROM runs"+l.index(l.narrowest(f), f), f, "")
	}
	live := l.number("count(*) FROM runs"+l.using("runs_by_status"), f, " AND "+unended)
	if named {
		return live + l.number(counted, f, " AND hour = -1")
	}
	// Whole hours come from the counts, and the broken ones at each end from the runs themselves.
	first, end := int64(0), int64(math.MaxInt32)
	if !f.From.IsZero() {
		first = max(0, (f.From.UnixMilli()+hour-1)/hour)
	}
	if !f.To.IsZero() {
		end = (f.To.UnixMilli() + 1) / hour
	}
	ended := func(from, to time.Time) int {
		part := f
		part.From, part.To = from, to
		return l.number("count(*) FROM runs"+l.using("runs_by_created_ms"), part, " AND ended_ms <> 0")
	}
	if first >= end {
		return live + ended(f.From, f.To)
	}
	whole := f
	whole.From, whole.To = time.Time{}, time.Time{}
	total := live + l.number(counted, whole, fmt.Sprintf(" AND hour >= %d AND hour < %d", first, end))
	if !f.From.IsZero() {
		total += ended(f.From, time.UnixMilli(first*hour-1))
	}
	if !f.To.IsZero() {
		total += ended(time.UnixMilli(end*hour), f.To)
	}
	return total
}

// narrowest returns the column of the filter that matches the fewest runs, or "".
func (l *lister) narrowest(f Filter) (column string) {
	if f.IDs != nil {
		return "id"
	}
	candidates := f.lists()
	maps.DeleteFunc(candidates, func(_ string, values *[]string) bool { return *values == nil || len(*values) > maxRanges })
	fewest := math.MaxInt
	for candidate, values := range candidates {
		if len(candidates) == 1 {
			return candidate
		}
		var alone Filter
		*alone.lists()[candidate] = *values
		if n := l.count(alone); n < fewest {
			column, fewest = candidate, n
		}
	}
	return column
}

func (l *lister) index(column string, f Filter) string {
	switch {
	case column == "id":
		return ""
	case column != "":
		return l.using("runs_by_" + column)
	case f.ByModified:
		return l.using("runs_by_modified_ms")
	}
	return l.using("runs_by_created_ms")
}

// page reads the newest matches of each value of the narrowest column, each from its own range of an index, and merges them.
func (l *lister) page(f Filter, offset, limit, total int) []workflow.Record {
	const sortable = 5000
	column, key := l.narrowest(f), "created_ms"
	if f.ByModified {
		if key = "modified_ms"; column != "id" && total > sortable {
			column = ""
		}
	}
	newestFirst := " ORDER BY " + key + " DESC, id DESC"
	order := newestFirst
	if fromOldest := total - offset - limit; fromOldest < offset && offset > 0 {
		order, offset = " ORDER BY "+key+", id", fromOldest // the page is nearer that end
	}
	q := &query{Reader: l.Reader}
	pick := func(part Filter) string {
		return "SELECT id, " + key + " FROM runs" + l.index(column, f) + q.where(part)
	}
	var statement string
	if column == "" || column == "id" || len(*f.lists()[column]) == 1 {
		statement = pick(f)
	} else {
		var ranges []string
		for _, value := range *f.lists()[column] {
			part := f
			*part.lists()[column] = []string{value}
			ranges = append(ranges, fmt.Sprintf("SELECT * FROM (%s%s LIMIT %d) AS part", pick(part), order, offset+limit))
		}
		statement = strings.Join(ranges, " UNION ALL ")
	}
	page, err := records(l.ctx, l.tx, fmt.Sprintf("WHERE id IN (SELECT id FROM (%s%s LIMIT %d OFFSET %d) AS page)%s", statement, order, limit, offset, newestFirst), q.args...)
	if l.err == nil {
		l.err = err
	}
	return page
}
