// Package ssh is the ssh action.
package ssh

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/remotehost"
	"github.com/howdah-dev/howdah/internal/settings"
)

const (
	defaultConnectFor   = 3 * time.Minute
	defaultAbandonAfter = 30 * time.Minute
)

// Type is the ssh action.
func Type(site settings.SSH) action.Type {
	return action.Type{Plan: planner(site).plan, Step: step, ErrorCode: errorCode, Local: true}
}

// request is what the step is to do.
type request struct {
	Account                  remotehost.Account
	Target                   remotehost.Target
	JobUser                  string
	Task, Try, Script        string
	Capture                  bool
	ConnectFor, AbandonAfter time.Duration
}

type planner settings.SSH

func (s planner) plan(_ context.Context, call *action.Call) (*action.Plan, error) {
	host, user := call.Body.Child("host").Text(), call.Job.Get("user.name")
	line, err := readCommandLine(call.Body)
	if err != nil {
		return nil, err
	}
	target, err := remotehost.ParseTarget(host)
	switch {
	case call.Preview && (err == nil || strings.Contains(host, "${")):
		return &action.Plan{Process: &action.Process{Args: []string{"ssh", host, line.text}}}, nil
	case err != nil:
		return nil, model.AsFault(err, model.SeverityError, codeUnknown)
	case s.OnlyAsJobUser && cmp.Or(target.User, user) != user:
		return nil, model.Faultf(model.SeverityError, "ERR_USER_MISMATCH", "%s may not sign in as %s, since ssh.only_as_job_user is set", user, target.User)
	case s.OnlyAsJobUser:
		target.User = user
	}
	p := &action.Process{CaptureStdout: call.Body.Child("capture-output") != nil}
	return &action.Plan{Process: p}, process.Self(call, p, request{
		Account: remotehost.Account{Home: os.Getenv("HOME"), Agent: os.Getenv("SSH_AUTH_SOCK"), Config: s.Config, KnownHosts: s.KnownHosts, Keys: s.Keys},
		Target:  target, JobUser: user, Script: line.script(), Capture: p.CaptureStdout,
		// Two homes may give out the same run id.
		Task: call.RunID + "-" + digest(machine()+"\x00"+call.Paths.Home+"\x00"+call.Node), Try: digest(call.Dir),
		ConnectFor: cmp.Or(s.ConnectFor, defaultConnectFor), AbandonAfter: cmp.Or(s.AbandonAfter, defaultAbandonAfter),
	})
}

func machine() string {
	name, _ := os.Hostname() // it only makes a key more distinct
	return name
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
