package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/yarn"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/settings"
)

const (
	checkPatience     = 20 * time.Second
	containerPatience = 2 * time.Minute
)

// Finding is how one system stands.
type Finding struct {
	System string `json:"system"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

type check struct {
	system   string
	patience time.Duration
	try      func(context.Context) (string, error)
}

// Examine tries every system that is set up, all at once, as a job of that user would.
func (r *Runner) Examine(ctx context.Context, user string) []Finding {
	checks := r.checks(user)
	findings := make([]Finding, len(checks))
	var trying sync.WaitGroup
	for i, c := range checks {
		trying.Go(func() {
			ctx, cancel := context.WithTimeoutCause(ctx, c.patience, fmt.Errorf("there was no answer within %s", c.patience))
			defer cancel()
			detail, err := c.try(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				err = context.Cause(ctx)
			}
			if err != nil {
				detail = err.Error()
			}
			findings[i] = Finding{System: c.system, OK: err == nil, Detail: detail}
		})
	}
	trying.Wait()
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.OK && f.Detail == "" })
}

func (r *Runner) checks(user string) (checks []check) {
	add := func(system string, try func(context.Context) (string, error)) {
		checks = append(checks, check{system, checkPatience, try})
	}
	site := r.site
	add("Hadoop", func(context.Context) (string, error) {
		if !site.hasCluster() {
			return "none is set up; to use one, set HADOOP_CONF_DIR, or hadoop.conf_dir in howdah.yaml", nil
		}
		if len(site.Hadoop.Conf.Names()) == 0 {
			return "", fmt.Errorf("%s holds no core-site.xml with any setting", site.Hadoop.ConfDir)
		}
		return "configured in " + site.Hadoop.ConfDir, nil
	})
	if site.Hadoop.Secure() {
		add("Kerberos", func(ctx context.Context) (string, error) {
			_, err := site.Hadoop.Kerberos(ctx)
			name, _ := site.Hadoop.User() // it fails only if the login does
			return "logged in as " + name, err
		})
	}
	for _, root := range append([]string{site.Remotes.Default()}, site.Settings.Hadoop.FileSystems...) {
		if root != "" {
			add(root, func(ctx context.Context) (string, error) { return r.tryFileSystem(ctx, root, user) })
		}
	}
	if site.YARN != nil {
		checks = append(checks, check{"YARN", containerPatience, func(ctx context.Context) (string, error) { return r.tryContainer(ctx, user) }})
	}
	for _, address := range site.Hive.Metastores() {
		add("Metastore "+address, func(ctx context.Context) (string, error) {
			return "answers to " + user, site.Hive.CheckMetastore(ctx, address, user)
		})
	}
	add("HiveServer2", site.Hive.CheckServers)
	if site.Settings.ShareLib != "" {
		add("Share libraries", func(ctx context.Context) (string, error) {
			_, err := sharelib.Location(site.Settings.ShareLib).Open(ctx, r.trialCall(user).Paths.Resolver)
			return "are in " + site.Settings.ShareLib, err
		})
	}
	add("This machine", func(context.Context) (string, error) { return r.findPrograms() })
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		if try := r.types[name].Check; try != nil {
			add(name, func(ctx context.Context) (string, error) { return try(ctx, r.trialCall(user)) })
		}
	}
	return checks
}

func (r *Runner) trialCall(user string) *action.Call {
	inputs := &workflow.Inputs{Conf: props.Map{"user.name": user}}
	return &action.Call{Job: inputs.Conf, Paths: action.Paths{Resolver: r.resolver(inputs)}, Environment: r.environment, Programs: r.site.Settings.Programs}
}

func (r *Runner) tryFileSystem(ctx context.Context, root, user string) (string, error) {
	top, err := r.trialCall(user).Paths.Resolve(strings.TrimSuffix(root, "/") + "/")
	if err == nil {
		_, err = top.List(ctx)
	}
	if errors.Is(err, fs.ErrPermission) && !strings.Contains(err.Error(), "impersonate") {
		return fmt.Sprintf("answers, though %s may not list its root", user), nil
	}
	return "answers to " + user, err
}

// clientPrograms are those that action types run.
func clientPrograms() []string {
	return strings.Fields("java hadoop mapred spark-submit hive beeline pig git")
}

func describePrograms(missing []string) string {
	if len(missing) == 0 {
		return "has every client program"
	}
	return "lacks " + strings.Join(missing, ", ") + " (see programs in howdah.yaml, if your jobs need them)"
}

// findPrograms fails only for a program that the settings locate wrongly, since few sites use them all.
func (r *Runner) findPrograms() (string, error) {
	var missing []string
	onlyHere := r.site.YARN == nil || r.site.Settings.Executor == settings.ExecutorLocal
	for _, name := range clientPrograms() {
		err := process.Program(r.trialCall(""), &action.Process{}, name)
		if err != nil && onlyHere && r.site.Settings.Programs[name] != "" {
			return "", err
		} else if err != nil {
			missing = append(missing, name)
		}
	}
	return describePrograms(missing), nil
}

// tryContainer runs a real one, since only that shows whether the nodes can run this binary.
func (r *Runner) tryContainer(ctx context.Context, user string) (string, error) {
	if err := r.site.YARN.Check(ctx, user); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "howdah-doctor-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	const script = `for program; do command -v "${program#*=}" >/dev/null || echo "${program%%=*}"; done`
	command := &yarn.Command{Name: "howdah doctor", Path: "sh", Args: []string{"sh", "-c", script, "sh"}, MemoryMB: 128, CaptureStdout: true, CaptureLimit: 4096}
	for _, name := range clientPrograms() {
		if place := r.site.Settings.Programs[name]; place != "" {
			name += "=" + place
		}
		command.Args = append(command.Args, name)
	}
	attempt := yarn.Attempt{Key: "doctor-" + rand.Text(), User: user, Log: filepath.Join(dir, "log"), Capture: filepath.Join(dir, "missing")}
	waiting := ""
	exit := r.site.YARN.Run(ctx, attempt, command, yarn.Events{Waiting: func(reason string) { waiting = cmp.Or(reason, waiting) }})
	r.site.YARN.Forget(attempt)
	switch {
	case exit.Stopped:
		return "", fmt.Errorf("no container ran: %s", cmp.Or(waiting, context.Cause(ctx).Error()))
	case exit.Fate != executor.Exited || exit.Code != 0:
		return "", fmt.Errorf("a container failed: %s", cmp.Or(exit.Reason, fmt.Sprint("status ", exit.Code)))
	}
	missing, _ := os.ReadFile(attempt.Capture) // there is none if nothing is missing
	return fmt.Sprintf("ran %s as %s, whose node %s", exit.ApplicationID, user, describePrograms(strings.Fields(string(missing)))), nil
}
