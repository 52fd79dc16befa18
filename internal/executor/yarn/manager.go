package yarn

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

// applicationType marks our own applications.
const applicationType = "Howdah"

// The values of YarnApplicationStateProto, and one for an application that the ResourceManager does not know.
const (
	stateAbsent = iota
	stateNew
	_
	_
	stateAccepted
	stateRunning
	_
	stateFailed
)

// applicationID is an id as YARN prints it.
type applicationID string

const idFormat = "application_%d_%04d"

func idFrom(f wire.Fields) applicationID {
	return applicationID(fmt.Sprintf(idFormat, f.Int(2), f.Int(1)))
}

func (id applicationID) message() wire.Message {
	var cluster, number int64
	_, _ = fmt.Sscanf(string(id), "application_%d_%d", &cluster, &number) // zeros name no application
	return wire.Message{}.Int(1, number).Int(2, cluster)
}

// report is what the ResourceManager says of an application.
type report struct {
	id          applicationID
	state       int64
	kind        string
	diagnostics string
	submitted   time.Time
	attempt     wire.Message
}

func reportFrom(f wire.Fields) report {
	return report{
		id: idFrom(f.Message(1)), state: f.Int(8), diagnostics: f.Text(10),
		submitted: time.UnixMilli(f.Int(11)), attempt: f.Bytes(16), kind: f.Text(18),
	}
}

func (r report) alive() bool { return r.state >= stateNew && r.state <= stateRunning }

// explanation returns the diagnostics on one line, without stack traces or the pointer to the web page.
func (r report) explanation() string {
	const longest = 2000
	var words []string
	text, _, _ := strings.Cut(r.diagnostics, "For more detailed output")
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "\tat ") && !strings.HasPrefix(line, "\t... ") {
			words = append(words, strings.Fields(line)...)
		}
	}
	text = strings.Join(words, " ")
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

// manager is the ResourceManager, as one user calls it.
type manager struct{ *hadoop.Client }

func (m manager) newApplication(ctx context.Context) (applicationID, error) {
	reply, err := m.Call(ctx, "getNewApplication", nil)
	return idFrom(reply.Message(1)), err
}

// submit may be repeated: the ResourceManager ignores an id that it has.
func (m manager) submit(ctx context.Context, submission wire.Message) error {
	_, err := m.Call(ctx, "submitApplication", wire.Message{}.Bytes(1, submission))
	return err
}

func (m manager) report(ctx context.Context, id applicationID) (report, error) {
	reply, err := m.Call(ctx, "getApplicationReport", wire.Message{}.Bytes(1, id.message()))
	if hadoop.IsException(err, "ApplicationNotFoundException") {
		return report{id: id}, nil
	}
	return reportFrom(reply.Message(1)), err
}

// earlierEnd says why an application's last master but one ended, if it had one. YARN counts neither pre-emption nor
// a lost node against the limit of one, and the diagnostics are then those of a master that refused to start again.
func (m manager) earlierEnd(ctx context.Context, application report) (string, error) {
	latest, err := wire.Parse(application.attempt)
	if latest.Int(2) < 2 {
		return "", err
	}
	reply, err := m.Call(ctx, "getApplicationAttemptReport", wire.Message{}.Bytes(1, wire.Message{}.Bytes(1, latest.Bytes(1)).Int(2, latest.Int(2)-1)))
	return report{diagnostics: reply.Message(1).Text(5)}.explanation(), err
}

// tagged returns the applications with a tag, which YARN keeps in lower case.
func (m manager) tagged(ctx context.Context, tag string) ([]report, error) {
	return m.list(ctx, wire.Message{}.Text(10, strings.ToLower(tag)))
}

// masters returns our own applications of a user that have not ended.
func (m manager) masters(ctx context.Context, user string) ([]report, error) {
	filter := wire.Message{}.Text(1, applicationType).Text(3, user)
	for state := int64(stateNew); state <= stateRunning; state++ {
		filter = filter.Int(2, state)
	}
	return m.list(ctx, filter)
}

func (m manager) list(ctx context.Context, filter wire.Message) (reports []report, err error) {
	reply, err := m.Call(ctx, "getApplications", filter)
	for _, application := range reply.Messages(1) {
		reports = append(reports, reportFrom(application))
	}
	return reports, err
}

// kill only sets the killing off.
func (m manager) kill(ctx context.Context, id applicationID) error {
	_, err := m.Call(ctx, "forceKillApplication", wire.Message{}.Bytes(1, id.message()).Text(2, "Howdah ended the step that it belongs to"))
	if hadoop.IsException(err, "ApplicationNotFoundException") {
		return nil
	}
	return err
}

// terminate sends SIGTERM to the processes in an application's master container, with no SIGKILL to follow.
func (m manager) terminate(ctx context.Context, id applicationID) error {
	const gracefulShutdown = 2
	application, err := m.report(ctx, id)
	if err != nil {
		return err
	}
	reply, err := m.Call(ctx, "getApplicationAttemptReport", wire.Message{}.Bytes(1, application.attempt))
	if err == nil {
		_, err = m.Call(ctx, "signalToContainer", wire.Message{}.Bytes(1, reply.Message(1).Bytes(7)).Int(2, gracefulShutdown))
	}
	return err
}
