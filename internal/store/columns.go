package store

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
)

// column ties a column to a field. One list for each table serves reading and writing alike.
// The key's columns come first.
type column struct {
	name  string
	field any
}

func runColumns(r *workflow.Record) []column {
	return []column{
		{"id", &r.ID}, {"name", (*rawText)(&r.Name)}, {"user_name", (*rawText)(&r.User)},
		{"parent_id", &r.ParentID}, {"parent_seq", &r.ParentSeq},
		{"status", (*string)(&r.Status)}, {"ending", (*string)(&r.Ending)}, {"rerun", &r.Rerun},
		{"created_ms", (*instant)(&r.Created)}, {"started_ms", (*instant)(&r.Started)}, {"ended_ms", (*instant)(&r.Ended)},
		{"modified_ms", (*instant)(&r.Modified)}, {"queued", &r.Queued},
		{"group_name", (*rawText)(&r.Group)}, {"external_id", (*rawText)(&r.ExternalID)}, {"app_path", (*rawText)(&r.AppPath)},
		{"code", &r.Code}, {"message", (*rawText)(&r.Message)},
		{"lock_name", (*rawText)(&r.LockName)}, {"lock_state", (*string)(&r.LockState)}, {"lock_since_ms", (*instant)(&r.LockSince)},
	}
}

func inputsColumns(r *workflow.Record, in *workflow.Inputs) []column {
	return []column{
		{"run_id", &r.ID}, {"rerun", &r.Rerun},
		{"app_path", (*rawText)(&in.AppPath)}, {"file", (*rawText)(&in.File)},
		{"given", (*properties)(&in.Given)}, {"conf", (*properties)(&in.Conf)},
		{"defaults", (*properties)(&in.Defaults)}, {"mounts", (*properties)(&in.Mounts)},
		{"name_node", (*rawText)(&in.Inherited.NameNode)}, {"resource_manager", (*rawText)(&in.Inherited.ResourceManager)},
		{"inherited", (*properties)(&in.Inherited.Conf)}, {"job_xml", (*rawText)(&in.Inherited.JobXML)},
		{"secrets", (*properties)(&in.Secrets)}, {"definition", &in.Definition},
	}
}

func stepColumns(r *workflow.Record, s *workflow.Step) []column {
	return []column{
		{"run_id", &r.ID}, {"seq", &s.Seq}, {"node", &s.Node}, {"type", &s.Type},
		{"status", (*string)(&s.Status)}, {"rerun", &s.Rerun}, {"superseded", &s.Superseded}, {"mendable", &s.Mendable},
		{"retries", &s.Retries}, {"user_retries", &s.UserRetries}, {"user_retry_max", &s.UserRetryMax},
		{"user_retry_ns", (*int64)(&s.UserRetryInterval)},
		{"due_ms", (*instant)(&s.Due)}, {"started_ms", (*instant)(&s.Started)}, {"ended_ms", (*instant)(&s.Ended)},
		{"place", &s.Place}, {"transition", &s.Transition},
		{"external_id", &s.ExternalID}, {"external_status", &s.ExternalStatus}, {"child_ids", &s.ChildIDs},
		{"error_code", &s.ErrorCode}, {"error_message", (*rawText)(&s.ErrorMessage)},
		{"conf", (*rawText)(&s.Conf)}, {"output", &s.Output},
	}
}

func auditColumns(a *workflow.Audit) []column {
	return []column{{"at_ms", (*instant)(&a.At)}, {"user_name", (*rawText)(&a.User)}, {"operation", &a.Operation}, {"source", &a.Source}}
}

func alertColumns(a *workflow.Alert) []column {
	return []column{{"at_ms", (*instant)(&a.At)}, {"kind", &a.Kind}, {"subject", &a.Subject}, {"message", (*rawText)(&a.Message)}}
}

func jobColumns(r *coordinator.Record) []column {
	return []column{
		{"id", &r.ID}, {"name", (*rawText)(&r.Name)}, {"user_name", (*rawText)(&r.User)}, {"group_name", (*rawText)(&r.Group)},
		{"app_path", (*rawText)(&r.AppPath)}, {"status", (*string)(&r.Status)}, {"imposed", (*string)(&r.Imposed)},
		{"message", (*rawText)(&r.Message)}, {"version", &r.Version},
		{"start_ms", (*date)(&r.Start)}, {"end_ms", (*date)(&r.End)}, {"pause_ms", (*date)(&r.Pause)}, {"next_ms", (*date)(&r.Next)},
		{"created_ms", (*instant)(&r.Created)}, {"modified_ms", (*instant)(&r.Modified)}, {"ended_ms", (*instant)(&r.Ended)},
		{"bundle_id", &r.BundleID}, {"critical", &r.Critical},
		{"timeout_ns", (*int64)(&r.Timeout)}, {"concurrency", &r.Concurrency}, {"throttle", &r.Throttle}, {"execution", (*string)(&r.Order)},
		{"frequency", &r.Frequency}, {"unit", &r.Unit}, {"zone", &r.Zone},
		{"closed", &r.Closed}, {"last_number", &r.LastNumber}, {"last_backfill", &r.LastBackfill},
		{"good", &r.Good}, {"failed", &r.Failed}, {"killed", &r.Killed}, {"timed_out", &r.TimedOut},
	}
}

func versionColumns(jobID *string, v *coordinator.Version) []column {
	return []column{
		{"job_id", jobID}, {"version", &v.Number}, {"app_path", (*rawText)(&v.AppPath)}, {"file", (*rawText)(&v.File)},
		{"given", (*properties)(&v.Given)}, {"conf", (*properties)(&v.Conf)}, {"includes", (*properties)(&v.Includes)}, {"definition", &v.Definition},
	}
}

func periodColumns(p *coordinator.Period) []column {
	return []column{
		{"job_id", &p.JobID}, {"number", &p.Number}, {"nominal_ms", (*date)(&p.Nominal)}, {"status", (*string)(&p.Status)}, {"version", &p.Version},
		{"created_ms", (*instant)(&p.Created)}, {"since_ms", (*instant)(&p.Since)}, {"modified_ms", (*instant)(&p.Modified)},
		{"asked", &p.Asked}, {"backfill", &p.Backfill}, {"status_before", (*string)(&p.Before)},
		{"queued", &p.Queued}, {"clean", &p.Clean}, {"mend", &p.Mend}, {"resolved", &p.Resolved}, {"run_id", &p.RunID},
		{"code", &p.Code}, {"message", (*rawText)(&p.Message)}, {"missing", (*rawText)(&p.Missing)},
		{"extra", (*properties)(&p.Extra)}, {"conf", (*properties)(&p.Conf)},
	}
}

func backfillColumns(jobID *string, b *coordinator.Backfill) []column {
	return []column{
		{"job_id", jobID}, {"number", &b.Number}, {"from_ms", (*date)(&b.From)}, {"to_ms", (*date)(&b.To)},
		{"missing", &b.Missing}, {"failed", &b.Failed}, {"rest", &b.Rest}, {"concurrency", &b.Concurrency}, {"newest_first", &b.NewestFirst},
		{"user_name", (*rawText)(&b.User)}, {"created_ms", (*instant)(&b.Created)},
	}
}

func fields(columns []column) []any {
	pointers := make([]any, len(columns))
	for i, c := range columns {
		pointers[i] = c.field
	}
	return pointers
}

func names(columns []column) string {
	listed := make([]string, len(columns))
	for i, c := range columns {
		listed[i] = c.name
	}
	return strings.Join(listed, ", ")
}

func upsert(table string, keyLength int, columns []column) string {
	var places, updates []string
	for i, c := range columns {
		places = append(places, "$"+strconv.Itoa(i+1))
		if i >= keyLength {
			updates = append(updates, c.name+" = excluded."+c.name)
		}
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (%s) DO UPDATE SET %s",
		table, names(columns), strings.Join(places, ", "), names(columns[:keyLength]), strings.Join(updates, ", "))
}

// rawText is users' text. It is stored as bytes, since PostgreSQL's text refuses a NUL or bad UTF-8.
type rawText string

func (t *rawText) Value() (driver.Value, error) { return []byte(*t), nil }

func (t *rawText) Scan(value any) error {
	data, _ := value.([]byte)
	*t = rawText(data)
	return nil
}

// instant is stored as milliseconds since 1970, with 0 for none.
type instant time.Time

func (t *instant) Value() (driver.Value, error) {
	if time.Time(*t).IsZero() {
		return int64(0), nil
	}
	return time.Time(*t).UnixMilli(), nil
}

func (t *instant) Scan(value any) error {
	if milliseconds, _ := value.(int64); milliseconds != 0 {
		*t = instant(time.UnixMilli(milliseconds))
	}
	return nil
}

// date is an instant that a user names, which may be 1970 itself. It is null for none.
type date time.Time

func (t *date) Value() (driver.Value, error) {
	if time.Time(*t).IsZero() {
		return nil, nil
	}
	return time.Time(*t).UnixMilli(), nil
}

func (t *date) Scan(value any) error {
	if milliseconds, ok := value.(int64); ok {
		*t = date(time.UnixMilli(milliseconds).UTC())
	}
	return nil
}

// properties are stored in Java's format, which keeps every byte.
type properties props.Map

func (p *properties) Value() (driver.Value, error) { return []byte(props.Format(props.Map(*p))), nil }

func (p *properties) Scan(value any) error {
	data, _ := value.([]byte)
	parsed, err := props.Parse(string(data))
	*p = properties(parsed)
	return err
}
