package api

import (
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
	"github.com/howdah-dev/howdah/internal/service"
)

// Job is the reply to v2/job/ID?show=info.
type Job struct {
	ID          string   `json:"id"`
	AppName     string   `json:"appName"`
	AppPath     string   `json:"appPath"`
	Status      string   `json:"status"`
	Run         int      `json:"run"`
	User        string   `json:"user"`
	Group       *string  `json:"group"`
	ACL         *string  `json:"acl"`
	ExternalID  *string  `json:"externalId"`
	ParentID    *string  `json:"parentId"`
	CreatedTime *string  `json:"createdTime"`
	StartTime   *string  `json:"startTime"`
	LastModTime *string  `json:"lastModTime"`
	EndTime     *string  `json:"endTime"`
	ConsoleURL  *string  `json:"consoleUrl"`
	Conf        *string  `json:"conf"`
	ToString    string   `json:"toString"`
	Actions     []Action `json:"actions"`
}

// Action is one node of a Job.
type Action struct {
	ID                string  `json:"id"`
	Name              string  `json:"name"`
	Type              string  `json:"type"`
	Status            string  `json:"status"`
	Transition        *string `json:"transition"`
	StartTime         *string `json:"startTime"`
	EndTime           *string `json:"endTime"`
	ErrorCode         *string `json:"errorCode"`
	ErrorMessage      *string `json:"errorMessage"`
	Retries           int     `json:"retries"`
	UserRetryCount    int     `json:"userRetryCount"`
	UserRetryMax      int     `json:"userRetryMax"`
	UserRetryInterval int     `json:"userRetryInterval"`
	Data              *string `json:"data"`
	Stats             *string `json:"stats"`
	Cred              *string `json:"cred"`
	ExternalID        *string `json:"externalId"`
	ExternalStatus    *string `json:"externalStatus"`
	ExternalChildIDs  *string `json:"externalChildIDs"`
	TrackerURI        *string `json:"trackerUri"`
	ConsoleURL        *string `json:"consoleUrl"`
	Conf              string  `json:"conf"`
	ToString          string  `json:"toString"`
}

// Jobs is a page of a list.
type Jobs struct {
	Total     int   `json:"total"`
	Offset    int   `json:"offset"`
	Len       int   `json:"len"`
	Workflows []Job `json:"workflows"`
}

// newSummary describes a run as a list does, without its properties and actions.
func newSummary(run workflow.Record, zone *time.Location) Job {
	return Job{
		ID: run.ID, AppName: run.Name, AppPath: run.AppPath, Status: string(run.Status), Run: run.Rerun,
		User: run.User, Group: nullable(run.Group), ACL: nullable(run.Group), ExternalID: nullable(run.ExternalID), ParentID: nullable(run.ParentID),
		CreatedTime: date(run.Created, zone), StartTime: date(run.Started, zone), EndTime: date(run.Ended, zone), LastModTime: date(run.Modified, zone),
		ToString: fmt.Sprintf("Workflow id[%s] status[%s]", run.ID, run.Status), Actions: []Action{},
	}
}

// NewJob describes a run, with each node's latest try and with secrets masked.
func NewJob(state workflow.State, zone *time.Location) Job {
	job, masker := newSummary(state.Record, zone), state.Inputs.Masker()
	job.Conf = nullable(props.FormatXML(service.ShownConf(state)))
	modified := state.Modified
	for _, step := range state.Steps {
		if modified = latest(modified, latest(step.Started, step.Ended)); !step.Superseded {
			job.Actions = append(job.Actions, newAction(state.ID, step, masker, zone))
		}
	}
	job.LastModTime = date(modified, zone)
	return job
}

func newAction(runID string, step *workflow.Step, masker *secret.Masker, zone *time.Location) Action {
	action := Action{
		ID: runID + "@" + step.Node, Name: step.Node, Type: step.Type, Status: string(step.Status), Transition: nullable(step.Transition),
		StartTime: date(step.Started, zone), EndTime: date(step.Ended, zone), ErrorCode: nullable(step.ErrorCode), ErrorMessage: nullable(step.ErrorMessage),
		Retries: step.Retries, UserRetryCount: step.UserRetries, UserRetryMax: step.UserRetryMax, UserRetryInterval: int(step.UserRetryInterval.Minutes()),
		ExternalID: nullable(step.ExternalID), ExternalStatus: nullable(step.ExternalStatus), TrackerURI: nullable(step.Host()),
		ExternalChildIDs: nullable(step.ChildIDs), Conf: step.Conf, ToString: fmt.Sprintf("Action name[%s] status[%s]", step.Node, step.Status),
	}
	action.Data = nullable(props.Format(masker.Properties(step.Data())))
	return action
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// DateLayout is the form of every date in a reply.
const DateLayout = "Mon, 02 Jan 2006 15:04:05 MST"

func date(t time.Time, zone *time.Location) *string {
	if t.IsZero() {
		return nil
	}
	return nullable(FormatIn(t, DateLayout, zone))
}
