// Package spark is the spark action, and Cloudera's spark3.
package spark

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

const submit = "spark-submit"

// Type is the spark action.
func Type(shared sharelib.Location) action.Type {
	return action.Type{
		Plan:      func(ctx context.Context, call *action.Call) (*action.Plan, error) { return plan(ctx, call, shared) },
		ErrorCode: process.ErrorCodes(process.JavaErrorCode), Step: process.Exec[request],
	}
}

func plan(ctx context.Context, call *action.Call, shared sharelib.Location) (*action.Plan, error) {
	launch, err := process.NewLaunch(ctx, call, sharelib.Use{Location: shared, Default: call.Body.Name, Engine: []string{"spark-core", "spark-assembly"}})
	if err != nil {
		return nil, err
	}
	s, err := read(call, launch)
	if err != nil {
		return nil, model.AsFault(err, model.SeverityError, action.CodeLaunch)
	}
	if err := addFiles(ctx, call, launch, s); err != nil {
		return nil, err
	}
	if err := sizeDriver(launch, s); err != nil {
		return nil, err
	}
	// A driver on this machine finds the likes of hive-site.xml and application.conf in the working folder.
	launch.Append("SPARK_DIST_CLASSPATH", ":", ".")
	if strings.HasSuffix(s.Application.Name, ".py") {
		launch.Append("PYTHONPATH", ":", ".") // in a container the script is a link, and Python looks beside its target
	}
	launch.UseUTF8()
	args := process.Texts(call, "arg")
	if call.Preview {
		args = append(s.args(nil, ""), args...)
	}
	name, preferred := program(call, launch.Process)
	if err := process.Program(call, launch.Process, name, args...); err != nil {
		return nil, err
	}
	r := request{Command: launch.Command(), Submission: *s, Preferred: preferred}
	r.WholeConf = true
	return launch.Through(r)
}

// read takes the elements and <spark-opts>, which wins.
func read(call *action.Call, launch *process.Launch) (*submission, error) {
	body, conf := call.Body, launch.Process.Conf
	s := &submission{Master: body.Child("master").Text(), Mode: body.Child("mode").Text(), Properties: props.Map{}, Lists: props.Map{}}
	if call.Tag != "" {
		s.Tags = process.JoinLists(conf[process.SparkTags], conf[process.MapReduceTags])
	}
	for _, element := range []string{"name", "class"} {
		if text := body.Child(element).Text(); text != "" {
			s.add(option{"--" + element, text})
		}
	}
	for name, value := range conf {
		if strings.HasPrefix(name, "oozie.") && !strings.HasPrefix(name, "oozie.launcher") && !strings.HasPrefix(name, "oozie.spark") {
			s.Properties["spark."+name] = value
		}
	}
	options, ignored := splitOptions(call.Paths.Rewrite(body.Child("spark-opts").Text()))
	if ignored != "" && !call.Preview {
		launch.Notes = append(launch.Notes, "warning: as in Oozie, the text before the first --option of <spark-opts> is ignored")
	}
	for _, o := range options {
		if err := o.check(); err != nil && !call.Preview {
			return nil, errors.New("in <spark-opts>, " + err.Error())
		}
		s.add(o)
	}
	if s.Master == "" {
		return nil, errors.New("<master> is empty")
	}
	return s, s.settleMaster()
}

func addFiles(ctx context.Context, call *action.Call, launch *process.Launch, s *submission) error {
	items := props.List(call.Body.Child("jar").Text())
	if len(items) == 0 {
		return model.Faultf(model.SeverityError, action.CodeLaunch, "<jar> is empty")
	}
	var application action.File
	for i, item := range items {
		file, ours, err := find(ctx, call, launch, item)
		switch {
		case err != nil:
			return err
		case i == 0 && ours:
			application = file
		case i == 0:
			s.Elsewhere = item
		case !strings.HasSuffix(item, ".jar") && ours:
			s.add(option{"--py-files", file.Name})
		case !strings.HasSuffix(item, ".jar"):
			s.add(option{"--py-files", item})
		case !ours:
			s.add(option{"--jars", item})
		}
	}
	files := slices.DeleteFunc(slices.Clone(launch.Files), func(file action.File) bool {
		// A local master's tasks have the working folder itself.
		return file.Name == application.Name || strings.HasPrefix(s.Master, "local") && (file.Unpack || !process.IsJar(file))
	})
	s.Files = launch.Cache(files)
	s.Application = process.Cached{Path: application.Name, Name: path.Base(application.Name)}
	if root := application.Source.Root(); s.inCluster() && application.Name == application.Source.Base() && strings.HasPrefix(application.Source.OnDisk(), "hdfs:") {
		s.Application.Root, s.Application.Path = root, application.Source.Name
	}
	if !s.onYARN() {
		// Only YARN renames files, and the others would fetch what is already here.
		for i, file := range s.Files {
			if !file.Archive {
				s.Files[i] = process.Cached{Path: file.Name, Name: path.Base(file.Name), Jar: file.Jar}
			}
		}
	}
	return nil
}

// find makes an item of <jar> a file of the action. As in Oozie, one that is shipped already is known by its name alone.
// ours is false for a URI that is left to Spark, such as local:/opt/job.jar.
func find(ctx context.Context, call *action.Call, launch *process.Launch, item string) (file action.File, ours bool, err error) {
	for _, name := range []string{item, path.Base(item)} {
		if at := slices.IndexFunc(launch.Files, func(file action.File) bool { return !file.Unpack && file.Name == name }); at >= 0 {
			return launch.Files[at], true, nil
		}
	}
	for _, file := range launch.Files {
		if file.Unpack && strings.HasPrefix(path.Clean(item), file.Name+"/") {
			return action.File{Name: path.Clean(item)}, true, nil
		}
	}
	source, err := call.Paths.Resource(ctx, item)
	if _, unmounted := errors.AsType[*storage.UnmountedError](err); unmounted || strings.HasPrefix(item, "local:") ||
		call.Remote && strings.HasPrefix(item, "file:") && !call.Paths.App.Contains(source) {
		return file, false, nil
	}
	file, err = launch.Ship(ctx, item)
	return file, true, err
}

// sizeDriver hands on the launcher's JVM options. In Oozie a driver in client mode is the launcher, and has its heap.
func sizeDriver(launch *process.Launch, s *submission) error {
	options, err := launch.JavaOptions()
	heap, others := "", []string{}
	for _, option := range options {
		if size, is := strings.CutPrefix(option, "-Xmx"); is {
			heap = size
		} else {
			others = append(others, process.QuoteOption(option))
		}
	}
	launch.Append("SPARK_SUBMIT_OPTS", " ", strings.Join(others, " "))
	if heap != "" && !s.inCluster() && s.value("--driver-memory")+s.Properties["spark.driver.memory"] == "" {
		s.add(option{"--driver-memory", heap})
	}
	return err
}

// program picks the likes of spark3-submit, which Cloudera installs beside an older spark-submit, for an action
// that asks for that version. In a container, preferred is one to take if it turns out to be there.
func program(call *action.Call, p *action.Process) (name, preferred string) {
	for _, wanted := range append([]string{call.Body.Name}, sharelib.Names(call)...) {
		if _, err := strconv.Atoi(strings.TrimPrefix(wanted, "spark")); err != nil || !strings.HasPrefix(wanted, "spark") {
			continue
		}
		name = wanted + "-submit"
		if _, err := process.LookPath(name, process.SearchPath(call, p)); call.Programs[name] != "" || err == nil && !call.Remote {
			return name, ""
		}
		if call.Remote {
			return submit, name
		}
	}
	return submit, ""
}
