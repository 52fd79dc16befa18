package api

import (
	"cmp"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
)

// Coordinator is the reply to v2/job/ID-C?show=info.
type Coordinator struct {
	ID                   string   `json:"coordJobId"`
	Name                 string   `json:"coordJobName"`
	Path                 string   `json:"coordJobPath"`
	Status               string   `json:"status"`
	Frequency            string   `json:"frequency"`
	TimeUnit             string   `json:"timeUnit"`
	TimeZone             string   `json:"timeZone"`
	Concurrency          int      `json:"concurrency"`
	Throttle             int      `json:"mat_throttling"`
	Timeout              int      `json:"timeOut"`
	ExecutionPolicy      string   `json:"executionPolicy"`
	User                 string   `json:"user"`
	Group                *string  `json:"group"`
	ACL                  *string  `json:"acl"`
	BundleID             *string  `json:"bundleId"`
	ExternalID           *string  `json:"coordExternalId"`
	CreatedTime          *string  `json:"createdTime"`
	StartTime            *string  `json:"startTime"`
	EndTime              *string  `json:"endTime"`
	PauseTime            *string  `json:"pauseTime"`
	LastAction           *string  `json:"lastAction"`
	NextMaterializedTime *string  `json:"nextMaterializedTime"`
	ConsoleURL           *string  `json:"consoleUrl"`
	Conf                 *string  `json:"conf"`
	ToString             string   `json:"toString"`
	Total                int      `json:"total"`
	Actions              []Period `json:"actions"`
}

// Period is what Oozie calls a coordinator action.
type Period struct {
	ID                      string  `json:"id"`
	JobID                   string  `json:"coordJobId"`
	Number                  int     `json:"actionNumber"`
	Status                  string  `json:"status"`
	NominalTime             *string `json:"nominalTime"`
	CreatedTime             *string `json:"createdTime"`
	LastModifiedTime        *string `json:"lastModifiedTime"`
	ExternalID              *string `json:"externalId"`
	ExternalStatus          *string `json:"externalStatus"`
	ErrorCode               *string `json:"errorCode"`
	ErrorMessage            *string `json:"errorMessage"`
	MissingDependencies     string  `json:"missingDependencies"`
	PushMissingDependencies *string `json:"pushMissingDependencies"`
	CreatedConf             *string `json:"createdConf"`
	RunConf                 *string `json:"runConf"`
	Type                    *string `json:"type"`
	TrackerURI              *string `json:"trackerUri"`
	ConsoleURL              *string `json:"consoleUrl"`
	ToString                string  `json:"toString"`
}

// Periods is the reply to a call that changes some. Deleted lists the paths that a rerun deletes.
type Periods struct {
	Actions []Period `json:"actions"`
	Deleted []string `json:"deleted,omitempty"`
}

// Bundle is the reply to v2/job/ID-B?show=info.
type Bundle struct {
	ID           string        `json:"bundleJobId"`
	Name         string        `json:"bundleJobName"`
	Path         string        `json:"bundleJobPath"`
	Status       string        `json:"status"`
	User         string        `json:"user"`
	Group        *string       `json:"group"`
	ACL          *string       `json:"acl"`
	ExternalID   *string       `json:"bundleExternalId"`
	TimeUnit     *string       `json:"timeUnit"`
	Timeout      int           `json:"timeOut"`
	KickoffTime  *string       `json:"kickoffTime"`
	CreatedTime  *string       `json:"createdTime"`
	StartTime    *string       `json:"startTime"`
	EndTime      *string       `json:"endTime"`
	PauseTime    *string       `json:"pauseTime"`
	ConsoleURL   *string       `json:"consoleUrl"`
	Conf         *string       `json:"conf"`
	ToString     string        `json:"toString"`
	Coordinators []Coordinator `json:"bundleCoordJobs"`
}

// BulkEntry is one period in the reply to v2/jobs?bulk=.
type BulkEntry struct {
	Bundle      Bundle      `json:"bulkbundle"`
	Coordinator Coordinator `json:"bulkcoord"`
	Action      Period      `json:"bulkaction"`
}

func newCoordinator(job coordinator.Record, zone *time.Location) Coordinator {
	c := Coordinator{
		ID: job.ID, Name: job.Name, Path: job.AppPath, Status: string(job.Status), Frequency: job.Frequency, TimeUnit: job.Unit, TimeZone: job.Zone,
		Concurrency: job.Concurrency, Throttle: job.Throttle, Timeout: int(job.Timeout / time.Minute), ExecutionPolicy: string(job.Order),
		User: job.User, Group: nullable(job.Group), ACL: nullable(job.Group), BundleID: nullable(job.BundleID),
		CreatedTime: date(job.Created, zone), StartTime: date(job.Start, zone), EndTime: date(job.End, zone), PauseTime: date(job.Pause, zone),
		NextMaterializedTime: date(job.Next, zone), Actions: []Period{},
		ToString: fmt.Sprintf("Coordinator application id[%s] status[%s]", job.ID, job.Status),
	}
	if job.LastNumber > 0 {
		c.LastAction = c.NextMaterializedTime // as in Oozie
	}
	return c
}

func newPeriod(p *coordinator.Period, zone *time.Location) Period {
	period := Period{
		ID: p.ID(), JobID: p.JobID, Number: p.Number, Status: string(p.Status),
		NominalTime: date(p.Nominal, zone), CreatedTime: date(p.Created, zone), LastModifiedTime: date(p.Modified, zone),
		ErrorCode: nullable(p.Code), ErrorMessage: nullable(p.Message), MissingDependencies: p.Missing,
		ToString: fmt.Sprintf("CoordinatorAction name[%s] status[%s]", p.ID(), p.Status),
	}
	// A period that is to be rerun has no workflow yet, unless its last one is to be mended.
	if !p.Status.Pending() || p.Mend {
		period.ExternalID = nullable(p.RunID)
	}
	return period
}

func newBundle(job coordinator.Record, zone *time.Location) Bundle {
	return Bundle{
		ID: job.ID, Name: job.Name, Path: job.AppPath, Status: string(job.Status), User: job.User, Group: nullable(job.Group), ACL: nullable(job.Group),
		KickoffTime: date(job.Start, zone), CreatedTime: date(job.Created, zone), StartTime: date(cmp.Or(job.Start, job.Created), zone),
		EndTime: date(job.End, zone), PauseTime: date(job.Pause, zone), Coordinators: []Coordinator{},
		ToString: fmt.Sprintf("Bundle id[%s] status[%s]", job.ID, job.Status),
	}
}

// describeAll never returns nil, which JSON would show as null.
func describeAll[T, U any](all []T, zone *time.Location, describe func(T, *time.Location) U) []U {
	described := make([]U, len(all))
	for i, one := range all {
		described[i] = describe(one, zone)
	}
	return described
}
