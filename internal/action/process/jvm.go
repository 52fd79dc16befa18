package process

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
)

// JavaErrorCode tells an exception from System.exit(1). The JVM exits with 1 for both, so only the log can.
func JavaErrorCode(status int, endOfLog string) string {
	thrown := slices.ContainsFunc([]string{`Exception in thread "main"`, "Error: Could not ", "Error: Main method", "Error: LinkageError"},
		func(sign string) bool { return strings.Contains(endOfLog, sign) })
	switch {
	case status == 1 && thrown:
		return action.CodeLaunch
	case status == 255:
		return "JA019" // System.exit(-1)
	}
	return strconv.Itoa(status)
}

// JavaOptions returns the JVM's options. The action's come last, so they win over the launcher's.
func (l *Launch) JavaOptions() ([]string, error) {
	call, conf := l.call, l.Process.Conf
	var all []string
	if megabytes, err := strconv.Atoi(Setting(conf, "memory.mb", "memory.mb")); err == nil && megabytes > 0 {
		all = append(all, "-Xmx"+strconv.Itoa(megabytes*8/10)+"m") // Oozie's share of the container for the heap
	}
	for _, line := range append([]string{Setting(conf, "javaopts", "java.opts")}, call.Body.Texts("java-opts")...) {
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

// UseUTF8 gives a JVM a locale if it has none. Under cron or YARN it would turn all but ASCII in its arguments into "?".
func (l *Launch) UseUTF8() {
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} {
		if value := Getenv(l.call, l.Process, name); value != "" && value != action.Deferred(name) {
			return
		}
	}
	l.Process.Env = append(l.Process.Env, "LC_CTYPE=C.UTF-8")
}

// JavaClient makes the process a program that is a script around a JVM. The script takes
// a class path and JVM options from the two variables, and splits the options at spaces.
func (l *Launch) JavaClient(classPathVariable, optionsVariable, name string, args ...string) error {
	options, err := l.JavaOptions()
	if err != nil {
		return err
	}
	var plain, spaced []string
	for _, option := range options {
		if strings.ContainsAny(option, " \t\n") {
			spaced = append(spaced, "'"+strings.ReplaceAll(option, "'", `'"'"'`)+"'")
		} else {
			plain = append(plain, option)
		}
	}
	l.Append(optionsVariable, " ", strings.Join(plain, " "))
	l.Append("JAVA_TOOL_OPTIONS", " ", strings.Join(spaced, " "))
	l.Append(classPathVariable, ":", ClassPath(l.Files))
	l.UseUTF8()
	return Program(l.call, l.Process, name, args...)
}

// Hadoop makes the process the hadoop program, with the job's jars before Hadoop's own.
func (l *Launch) Hadoop(args ...string) error {
	l.Process.Env = append(l.Process.Env, "HADOOP_USER_CLASSPATH_FIRST=true")
	return l.JavaClient("HADOOP_CLASSPATH", "HADOOP_CLIENT_OPTS", "hadoop", args...)
}

// QuoteOption keeps a JVM option whole in SPARK_SUBMIT_OPTS.
func QuoteOption(option string) string {
	if !strings.ContainsAny(option, " \t\n\"'\\") {
		return option
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(option) + `"`
}
