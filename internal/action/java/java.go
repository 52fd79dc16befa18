// Package java is the java action.
package java

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
)

// Type is the java action.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: process.ErrorCodes(process.JavaErrorCode), Step: process.Exec[request],
	}
}

type request struct{ process.Command }

// Complete finds Java in a container, whose variables the plan could not know.
func (r *request) Complete(args []string) ([]string, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		r.Path = filepath.Join(home, "bin", "java")
	}
	return args, nil
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	launch, err := process.NewLaunch(ctx, call, sharelib.Use{Location: shared, Oozie: true})
	if err != nil {
		return nil, err
	}
	p := launch.Process
	p.Missing = "install Java, or set JAVA_HOME"
	if home := process.Getenv(call, p, "JAVA_HOME"); call.Remote {
		p.Path = "java"
	} else if home != "" {
		p.Path = filepath.Join(home, "bin", "java")
	} else if p.Path, err = process.LookPath("java", process.SearchPath(call, p)); err != nil && !call.Preview {
		return nil, model.Faultf(model.SeverityError, action.CodeLaunch, "%v; %s", err, p.Missing)
	}
	options, err := launch.JavaOptions()
	if err != nil {
		return nil, err
	}
	launch.UseUTF8()
	p.Args = slices.Concat([]string{"java"}, systemProperties(call, p), options,
		[]string{"-cp", classPath(call, launch), call.Body.Child("main-class").Text()}, process.Texts(call, "arg"))
	return launch.Finish()
}

func systemProperties(call *action.Call, p *action.Process) []string {
	output := filepath.Join(call.Dir, "output.properties")
	if call.Body.Child("capture-output") != nil {
		output = call.Output
	}
	properties := []string{
		"-Doozie.job.id=" + call.RunID,
		"-Doozie.action.id=" + call.RunID + "@" + call.Node,
		"-Doozie.action.conf.xml=" + filepath.Join(call.Dir, action.ConfFile),
		"-Doozie.action.output.properties=" + output,
		"-Doozie.action.externalChildIDs=" + filepath.Join(call.Dir, "externalChildIDs"),
		"-Doozie.action.stats.properties=" + filepath.Join(call.Dir, "stats.properties"),
		"-Doozie.action.error.properties=" + filepath.Join(call.Dir, "error.properties"),
	}
	if call.Tag != "" {
		properties = append(properties, "-D"+process.SparkTags+"="+p.Conf[process.SparkTags])
	}
	return properties
}

// classPath puts the job's jars before the launcher's CLASSPATH, and that before Hadoop's.
func classPath(call *action.Call, launch *process.Launch) string {
	p, own := launch.Process, ""
	// Left among the variables, the launcher's would hide Hadoop's.
	p.Env = slices.DeleteFunc(p.Env, func(variable string) bool {
		value, is := strings.CutPrefix(variable, "CLASSPATH=")
		if is {
			own = cmp.Or(value, own)
		}
		return is
	})
	entries := []string{process.ClassPath(launch.Files), own, process.Getenv(call, p, "CLASSPATH")}
	if call.Tag != "" && !call.Preview {
		entries = []string{entries[0], process.ConfDir, own, action.Deferred("CLASSPATH")}
	}
	return strings.Join(slices.DeleteFunc(entries, func(entry string) bool { return entry == "" }), ":")
}
