// Package hive is the hive2 and hive actions.
package hive

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/hive/hql"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/settings"
)

const (
	maxScript   = 64 << 20
	defaultWait = 10 * time.Minute
	// scriptFile is the script in the working folder, as UTF-8 with plain line ends.
	scriptFile = ".howdah-script.hql"
	// statusFailed is Beeline's exit status when it can't connect or a statement fails.
	statusFailed = 2
)

// The step's variables. A dry run shows them, and a container fills in the paths.
const (
	outputVariable = "HOWDAH_HIVE_OUTPUT"
	runVariable    = "HOWDAH_HIVE_RUN"
)

// request is what the step does.
type request struct {
	// Script is the name to give in errors.
	Script string
	Client hql.Client
	// Program, if not empty, runs the script, with Arguments after ours. Missing says what to do if it is not there.
	Program, Missing string
	Arguments        []string
	// Jars are shipped files that the Hive client and its jobs load classes from.
	Jars []string
	// URL is empty for the Hive client.
	URL, User, Password string
	Variables, Conf     props.Map
	// Optional holds the settings that a server may refuse.
	Optional props.Map
	Tag      string
	Wait     time.Duration
	// Secrets are hidden in the log.
	Secrets props.Map
}

// Hive2 is the hive2 action.
func Hive2(config settings.Hive) action.Type {
	return newType(config, hql.Beeline, planHive2, func(status int, _ string) string { return codeOf(status) })
}

// Hive is the hive action.
func Hive(config settings.Hive) action.Type {
	return newType(config, hql.HiveCLI, func(ctx context.Context, j *job) error {
		if config.ConfDir != "" && !j.call.Remote && process.Getenv(j.call, j.plan.Process, "HIVE_CONF_DIR") == "" {
			j.plan.Process.Env = append(j.plan.Process.Env, "HIVE_CONF_DIR="+config.ConfDir)
		}
		return planHive(ctx, j, config.Map)
	}, hiveCode)
}

func codeOf(status int) string {
	if status == 1 {
		return action.CodeLaunch
	}
	return strconv.Itoa(status)
}

// hiveCode finds the code that Hive exited with, such as 10001, of which a status keeps only the last byte.
func hiveCode(status int, endOfLog string) string {
	for _, match := range slices.Backward(regexp.MustCompile(`(?:\[Error |code=)(\d+)`).FindAllStringSubmatch(endOfLog, -1)) {
		if code, _ := strconv.Atoi(match[1]); code > 0 && statusOf(code) == status {
			return match[1]
		}
	}
	const generic = 40000 // Hive prints every code but this one
	if status == generic%256 {
		return strconv.Itoa(generic)
	}
	return codeOf(status)
}

func statusOf(code int) int { return cmp.Or(code&0xFF, statusFailed) }

// job is an action that is being planned.
type job struct {
	request
	call *action.Call
	plan *action.Plan
	// reason says why a client program has to run the script.
	reason     string
	statements []hql.Statement
}

func newType(config settings.Hive, client hql.Client, complete func(context.Context, *job) error, code func(int, string) string) action.Type {
	plan := func(ctx context.Context, call *action.Call) (_ *action.Plan, err error) {
		j := &job{call: call, request: request{
			Client: client, User: call.Paths.User, Tag: call.Tag, Wait: cmp.Or(config.Wait, defaultWait),
			Variables: props.Map{}, Conf: props.Map{}, Optional: props.Map{}, Arguments: process.Texts(call, "argument"),
		}}
		if j.plan, err = process.Plan(ctx, call); err != nil {
			return nil, err
		}
		for _, param := range process.Texts(call, "param") {
			if name, value, assigns := strings.Cut(param, "="); assigns && name != "" {
				j.Variables[name] = value
			} else if !j.unknown(param) {
				return nil, refusef("<param> %q is not of the form NAME=value", param)
			}
		}
		if err = j.readScript(ctx); err == nil {
			err = complete(ctx, j)
		}
		if err != nil {
			return nil, err
		}
		return j.plan, j.finish()
	}
	return action.Type{Plan: plan, ErrorCode: code, Step: step, Outputs: true}
}

func refusef(format string, args ...any) error {
	return model.Faultf(model.SeverityError, action.CodeLaunch, format, args...)
}

// unknown is true in a dry run, of text that only a run can complete.
func (j *job) unknown(text string) bool { return j.call.Preview && strings.Contains(text, "${") }

func (j *job) readScript(ctx context.Context) (err error) {
	content := []byte(j.call.Body.Child("query").Text())
	j.Script = "query"
	if script := j.call.Body.Child("script"); script != nil {
		if j.Script = script.Text(); j.unknown(j.Script) {
			return nil
		}
		file, err := j.call.Paths.Resource(ctx, j.Script)
		if err == nil {
			content, err = file.ReadAll(ctx, maxScript)
		}
		if err != nil {
			return fmt.Errorf("read the script %s: %w", j.Script, err)
		}
		j.Script = file.Base()
	}
	text, err := hql.Decode(content)
	if err != nil {
		return refusef("%s: %v", j.Script, err)
	}
	j.plan.Process.Written[scriptFile] = []byte(text + "\n")
	// With a delimiter of its own, a script is for Beeline to split.
	ownDelimiter := strings.Contains(text, "!delimiter") || strings.Contains(strings.Join(j.Arguments, " "), "--delimiter")
	if j.statements, err = hql.Split(text, j.Client); err != nil && !ownDelimiter {
		return refusef("%s:%v", j.Script, err)
	}
	if line := hql.FirstGarbled(j.statements); line > 0 {
		return refusef("%s:%d: the line is not UTF-8; save the file as UTF-8", j.Script, line)
	}
	return nil
}

func (j *job) needsProgram(reason string) { j.reason = cmp.Or(j.reason, reason) }

func (j *job) refuseArguments(refused ...string) error {
	for _, argument := range j.Arguments {
		if slices.Contains(refused, argument) {
			return refusef("the argument %s is not allowed in a %s action", argument, j.call.Type)
		}
	}
	return nil
}

func (j *job) useProgram(name string) error {
	var p action.Process
	p.Env = j.plan.Process.Env
	if err := process.Program(j.call, &p, name); err != nil {
		return refusef("%s needs %s: %s", j.reason, name, model.AsFault(err, model.SeverityError, "").Message)
	}
	j.Program, j.Missing = p.Path, p.Missing
	return nil
}

func (j *job) finish() error {
	p := j.plan.Process
	how := "at " + shownURL(j.URL)
	if j.URL == "" {
		how = "with " + j.Program
	} else if j.Program != "" {
		how += " with " + j.Program + ", for " + j.reason
	}
	j.Secrets = secretsOf(j.call.Job, p.Conf, j.Variables, j.Conf, props.Map{"password": j.Password, "url": j.URL})
	p.Env = append(p.Env, runVariable+"="+j.Script+" "+how, outputVariable+"="+j.call.Output)
	return process.Self(j.call, p, j.request)
}

// shownURL leaves out the options, among which may be passwords.
func shownURL(url string) string { return url[:strings.IndexAny(url+";", ";?#")] }
