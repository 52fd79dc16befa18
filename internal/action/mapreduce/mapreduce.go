// Package mapreduce is the map-reduce action.
package mapreduce

import (
	"context"
	_ "embed"
	"os"
	"slices"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
)

//go:generate java/build
//go:embed submit.jar
var submitJar []byte

const (
	submitJarName = ".howdah-submit.jar"
	jobFile       = "howdah-job.xml"
)

// Type is the map-reduce action. Its output is the job's counters.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: func(int, string) string { return action.CodeLaunch }, Step: process.Exec[request], Outputs: true,
	}
}

type request struct {
	process.Command
	Files     []process.Cached
	JobJar    *process.Cached
	Streaming bool
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	if call.Body.Child("pipes") != nil {
		return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "<pipes> is not supported; run `mapred pipes` in a shell action")
	}
	streaming, configClass := call.Body.Child("streaming"), call.Body.Child("config-class").Text()
	use := sharelib.Use{Location: shared}
	if streaming != nil {
		use.Default = "mapreduce-streaming"
	}
	launch, err := process.NewLaunch(ctx, call, use)
	if err != nil {
		return nil, err
	}
	conf := launch.Process.Conf
	if conf["mapred.job.name"]+conf["mapreduce.job.name"] == "" {
		conf["mapreduce.job.name"] = "oozie:action:T=map-reduce:A=" + call.Node + ":ID=" + call.RunID
	}
	r := request{Streaming: streaming != nil}
	if r.Streaming {
		err = addStreaming(conf, streaming)
	} else if uberJar := conf["oozie.mapreduce.uber.jar"]; uberJar != "" {
		var file action.File
		file, err = launch.Ship(ctx, uberJar)
		r.JobJar = &process.Cached{Path: file.Name, Name: file.Name}
	}
	if err != nil {
		return nil, err
	}
	args := []string{"dev.howdah.SubmitJob", jobFile, call.Output}
	if configClass != "" {
		args = append(args, configClass)
	}
	if err := launch.Hadoop(args...); err != nil {
		return nil, err
	}
	r.Command = launch.Command()
	r.Files = launch.Cache(slices.DeleteFunc(slices.Clone(launch.Files), func(file action.File) bool { return r.JobJar != nil && file.Name == r.JobJar.Name }))
	return launch.Through(r)
}

// Complete writes the job and the class that submits it.
func (r *request) Complete(args []string) ([]string, error) {
	process.Distribute(r.Conf, r.Files)
	if r.JobJar != nil {
		r.Conf["mapreduce.job.jar"] = r.JobJar.Path
	}
	if r.Streaming {
		if err := r.addStreamingJar(); err != nil {
			return nil, err
		}
	}
	if err := process.WriteConf(jobFile, r.Conf); err != nil {
		return nil, err
	}
	if err := os.WriteFile(submitJarName, submitJar, 0o600); err != nil {
		return nil, err
	}
	return args, process.AppendEnv("HADOOP_CLASSPATH", ":", submitJarName)
}
