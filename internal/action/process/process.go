// Package process is what the action types that start a program have in common:
// <prepare>, <file>, <archive>, libraries, and the launcher's settings.
package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/fs"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Plan returns a plan that lacks only the program and its arguments.
func Plan(ctx context.Context, call *action.Call) (*action.Plan, error) {
	conf := props.Map{"oozie.job.id": call.RunID, "oozie.action.id": call.RunID + "@" + call.Node}
	for name := range call.Conf {
		if slices.Contains([]string{"user.name", "mapreduce.job.user.name"}, name) {
			return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "an action's configuration may not set %s", name)
		}
		conf[name] = call.Paths.Rewrite(call.Conf.Get(name))
	}
	addCluster(call, conf)
	plan := &action.Plan{Process: &action.Process{Conf: conf, Written: map[string][]byte{}}}
	for _, variable := range launcherEnv(Setting(conf, "env", "env")) {
		// YARN's launch script is a shell's, so these may refer to other variables.
		plan.Process.Env = append(plan.Process.Env, os.Expand(variable, func(name string) string {
			if name == "PWD" {
				return call.Dir
			}
			return Getenv(call, plan.Process, name)
		}))
	}
	var err error
	if plan.Operations, err = fs.Prepare(call); err != nil {
		return nil, err
	}
	plan.Files, err = files(ctx, call)
	return plan, err
}

// Texts returns the text of each element of that name, with mounted URIs rewritten.
func Texts(call *action.Call, name string) []string {
	texts := call.Body.Texts(name)
	for i, text := range texts {
		texts[i] = call.Paths.Rewrite(text)
	}
	return texts
}

// Setting returns a launcher's setting, by its own name or by one of the Hadoop names that Oozie takes for it.
func Setting(conf props.Map, name, hadoopName string) string {
	am := map[string]string{"env": "env", "java.opts": "command-opts", "memory.mb": "resource.mb"}[hadoopName]
	for _, spelling := range []string{"yarn.app.mapreduce.am." + am, "mapreduce.map." + hadoopName, "mapred.job.map." + hadoopName, "mapred.child." + hadoopName} {
		if value := conf.Get("oozie.launcher." + spelling); value != "" && conf.Get("oozie.launcher."+name) == "" {
			return value
		}
	}
	return conf.Get("oozie.launcher." + name)
}

// launcherEnv splits A=1:B=2 and Hadoop's A=1,B=2, and keeps the colons of a value such as PATH=/a:/b.
func launcherEnv(text string) []string {
	var variables []string
	for len(text) > 0 {
		end := len(text)
		if next := strings.IndexAny(text[1:], ":,"); next >= 0 {
			end = next + 1
		}
		if name, _, assigns := strings.Cut(text[:end], "="); assigns && !strings.Contains(name, "/") {
			variables = append(variables, strings.TrimSpace(strings.TrimLeft(text[:end], ":,")))
		} else if len(variables) > 0 {
			variables[len(variables)-1] += text[:end]
		}
		text = text[end:]
	}
	return variables
}

// Getenv returns the value that a variable will have in the process.
func Getenv(call *action.Call, process *action.Process, name string) string {
	for _, variables := range [][]string{process.Env, call.Environment} {
		for _, variable := range slices.Backward(variables) {
			if len(variable) > len(name) && variable[len(name)] == '=' && strings.HasPrefix(variable, name) {
				return variable[len(name)+1:]
			}
		}
	}
	if call.Remote {
		return action.Deferred(name)
	}
	return ""
}

// SearchPath returns the PATH that the process will have.
func SearchPath(call *action.Call, process *action.Process) string {
	return cmp.Or(Getenv(call, process, "PATH"), "/usr/local/bin:/usr/bin:/bin")
}

// LookPath finds a program in the process's PATH, where exec.LookPath would look in ours.
func LookPath(name, searchPath string) (string, error) {
	for _, dir := range filepath.SplitList(searchPath) {
		candidate := filepath.Join(dir, name)
		if info, err := os.Stat(candidate); filepath.IsAbs(dir) && err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return candidate, nil
		}
	}
	return "", fmt.Errorf("there is no program %q on the PATH", name)
}
