// Package java is the java action.
package java

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/model"
)

// Type is the java action.
func Type() action.Type { return action.Type{Plan: plan, ErrorCode: errorCode} }

// errorCode tells an exception from System.exit(1). The JVM exits with 1 for both, so only the log can.
func errorCode(status int, endOfLog string) string {
	thrown := slices.ContainsFunc([]string{`Exception in thread "main"`, "Error: Could not ", "Error: Main method", "Error: LinkageError"},
		func(sign string) bool { return strings.Contains(endOfLog, sign) })
	if status == 1 && thrown {
		return action.CodeLaunch
	}
	return strconv.Itoa(status)
}

func plan(ctx context.Context, call *action.Call) (*action.Plan, error) {
	plan, err := process.Plan(ctx, call)
	if err != nil {
		return nil, err
	}
	p := plan.Process
	if home := process.Getenv(call, p, "JAVA_HOME"); home != "" {
		p.Path = filepath.Join(home, "bin", "java")
	} else if p.Path, err = process.LookPath("java", process.SearchPath(call, p)); err != nil && !call.Preview {
		return nil, model.Faultf(model.SeverityError, action.CodeLaunch, "%v; install Java, or set JAVA_HOME", err)
	}
	options, err := options(call, p)
	if err != nil {
		return nil, err
	}
	if process.Getenv(call, p, "LC_ALL")+process.Getenv(call, p, "LC_CTYPE")+process.Getenv(call, p, "LANG") == "" {
		p.Env = append(p.Env, "LC_CTYPE=C.UTF-8") // under cron the JVM would turn all but ASCII in its arguments into "?"
	}
	p.Args = slices.Concat([]string{"java"}, systemProperties(call), options,
		[]string{"-cp", classPath(plan.Files), call.Body.Child("main-class").Text()}, process.Texts(call, "arg"))
	return plan, nil
}

// options returns the JVM's options. The action's come last, so they win over the launcher's.
func options(call *action.Call, p *action.Process) ([]string, error) {
	var all []string
	if megabytes, err := strconv.Atoi(process.Setting(p.Conf, "memory.mb", "memory.mb")); err == nil && megabytes > 0 {
		all = append(all, "-Xmx"+strconv.Itoa(megabytes*8/10)+"m") // Oozie's share of the container for the heap
	}
	for _, line := range append([]string{process.Setting(p.Conf, "javaopts", "java.opts")}, call.Body.Texts("java-opts")...) {
		words, err := shellquote.Split(line)
		if err != nil {
			return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "the Java options %q: %v", line, err)
		}
		all = append(all, words...)
	}
	for _, option := range call.Body.Texts("java-opt") {
		// One <java-opt> is one option, spaces and all, but Oozie lets several through in one too.
		words, err := shellquote.Split(option)
		if err != nil || slices.ContainsFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") }) {
			words = []string{option}
		}
		all = append(all, words...)
	}
	for i, option := range all {
		all[i] = call.Paths.Rewrite(option)
	}
	return all, nil
}

func systemProperties(call *action.Call) []string {
	output := filepath.Join(call.Dir, "output.properties")
	if call.Body.Child("capture-output") != nil {
		output = call.Output
	}
	return []string{
		"-Doozie.job.id=" + call.RunID,
		"-Doozie.action.id=" + call.RunID + "@" + call.Node,
		"-Doozie.action.conf.xml=" + filepath.Join(call.Dir, action.ConfFile),
		"-Doozie.action.output.properties=" + output,
		"-Doozie.action.externalChildIDs=" + filepath.Join(call.Dir, "externalChildIDs"),
		"-Doozie.action.stats.properties=" + filepath.Join(call.Dir, "stats.properties"),
		"-Doozie.action.error.properties=" + filepath.Join(call.Dir, "error.properties"),
	}
}

// classPath lists the jars by name, not with *, so that their order is the same every time.
func classPath(files []action.File) string {
	entries := []string{"."}
	for _, file := range files {
		if strings.HasSuffix(strings.ToLower(file.Name), ".jar") {
			entries = append(entries, file.Name)
		}
	}
	if joined := strings.Join(entries, ":"); len(joined) < 100_000 {
		return joined
	}
	return ".:*" // one argument cannot be longer than 128 KiB
}
