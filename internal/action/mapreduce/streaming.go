package mapreduce

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// addStreaming sets what <streaming> stands for, where the configuration does not say otherwise.
func addStreaming(conf props.Map, streaming *model.Field) error {
	implied := props.Map{
		"mapred.mapper.class":           "org.apache.hadoop.streaming.PipeMapper",
		"mapred.reducer.class":          "org.apache.hadoop.streaming.PipeReducer",
		"mapred.map.runner.class":       "org.apache.hadoop.streaming.PipeMapRunner",
		"mapred.input.format.class":     "org.apache.hadoop.mapred.TextInputFormat",
		"mapred.output.format.class":    "org.apache.hadoop.mapred.TextOutputFormat",
		"mapred.output.key.class":       "org.apache.hadoop.io.Text",
		"mapred.output.value.class":     "org.apache.hadoop.io.Text",
		"stream.map.streamprocessor":    streaming.Child("mapper").Text(),
		"stream.reduce.streamprocessor": streaming.Child("reducer").Text(),
		"stream.recordreader.class":     streaming.Child("record-reader").Text(),
		"stream.addenvironment":         strings.Join(streaming.Texts("env"), " "),
	}
	for _, mapping := range streaming.Texts("record-reader-mapping") {
		name, value, assigns := strings.Cut(mapping, "=")
		if !assigns {
			return model.Faultf(model.SeverityError, action.CodeLaunch, "<record-reader-mapping> %q is not of the form name=value", mapping)
		}
		implied["stream.recordreader."+name] = value
	}
	// Hadoop lets a property's new name and its old one overwrite each other in no fixed order.
	for _, kind := range []string{"key", "value"} {
		if _, set := conf["mapreduce.job.output."+kind+".class"]; set {
			delete(implied, "mapred.output."+kind+".class")
		}
	}
	for name, value := range implied {
		if _, set := conf[name]; !set && value != "" {
			conf[name] = value
		}
	}
	return nil
}

// addStreamingJar takes the jar from the Hadoop installation if the job brings none. It is on few clusters' class paths.
func (r *request) addStreamingJar() error {
	if slices.ContainsFunc(r.Files, func(file process.Cached) bool { return file.Jar && strings.HasPrefix(file.Name, "hadoop-streaming") }) {
		return nil
	}
	jar := findStreamingJar(r.Path)
	if jar == "" {
		fmt.Fprintln(os.Stderr, "howdah: warning: found no hadoop-streaming jar; if the tasks lack it, put it in lib/ or set HADOOP_MAPRED_HOME")
		return nil
	}
	r.Conf["tmpjars"] = process.JoinLists(r.Conf["tmpjars"], (&url.URL{Scheme: "file", Path: jar}).String())
	return process.AppendEnv("HADOOP_CLASSPATH", ":", jar)
}

func findStreamingJar(hadoop string) string {
	homes := []string{os.Getenv("HADOOP_MAPRED_HOME"), os.Getenv("HADOOP_HOME")}
	if !filepath.IsAbs(hadoop) {
		hadoop, _ = process.LookPath(hadoop, os.Getenv("PATH")) // a missing one is reported when it is started
	}
	if program, err := filepath.EvalSymlinks(hadoop); err == nil {
		homes = append(homes, filepath.Join(program, "../.."), filepath.Join(program, "../../lib/hadoop-mapreduce"))
	}
	for _, home := range slices.DeleteFunc(homes, func(home string) bool { return !filepath.IsAbs(home) }) {
		for _, dir := range []string{".", "share/hadoop/tools/lib", "share/hadoop/*"} {
			if found, _ := filepath.Glob(filepath.Join(home, dir, "hadoop-streaming*.jar")); len(found) > 0 {
				return found[0]
			}
		}
	}
	return ""
}
