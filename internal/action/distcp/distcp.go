// Package distcp is the distcp action.
package distcp

import (
	"context"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
)

const filesConf = "howdah-files.xml"

// Type is the distcp action. Oozie turns each of its failures into an exception.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: func(int, string) string { return action.CodeLaunch }, Step: process.Exec[request],
	}
}

type request struct {
	process.Command
	Files []process.Cached
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	launch, err := process.NewLaunch(ctx, call, sharelib.Use{Location: shared, Default: "distcp", Engine: []string{"hadoop-distcp"}})
	if err != nil {
		return nil, err
	}
	// Workflows name the other cluster for the launcher, which then hands it on.
	for _, name := range []string{"mapreduce.job.hdfs-servers", "mapreduce.job.hdfs-servers.token-renewal.exclude"} {
		if value := launch.Process.Conf["oozie.launcher."+name]; value != "" {
			launch.Process.Conf[name] = value
		}
	}
	args := []string{"distcp", "-conf", action.ConfFile, "-conf", filesConf}
	for _, arg := range process.Texts(call, "arg") {
		// A mounted URI has become a local path, which DistCp would look for in its default file system.
		if isMounted(call, arg) {
			arg = "file://" + arg
		}
		args = append(args, arg)
	}
	if err := launch.Hadoop(args...); err != nil {
		return nil, err
	}
	return launch.Through(request{launch.Command(), launch.Cache(launch.Files)})
}

func isMounted(call *action.Call, arg string) bool {
	for _, dir := range call.Paths.Mounts {
		if strings.HasPrefix(arg+"/", dir+"/") {
			return true
		}
	}
	return false
}

// Complete hands the action's files to the copying tasks, which may need them for a file system.
func (r *request) Complete(args []string) ([]string, error) {
	conf := map[string]string{}
	process.Distribute(conf, r.Files)
	return args, process.WriteConf(filesConf, conf)
}
