package spark

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/props"
)

// submission is a command line of spark-submit, but for the application's arguments.
type submission struct {
	Master, Mode string
	// Options holds those that have no field here.
	Options []option
	// Properties holds those of --conf, and Lists the values of the options in lists().
	Properties, Lists props.Map
	PropertiesFile    string
	// Tags are the action's, which come on top of any in the properties.
	Tags string
	// Files are the action's own.
	Files []process.Cached
	// Application is a file of the action, or else Elsewhere is a URI that only Spark resolves.
	Application process.Cached
	Elsewhere   string
}

// lists gives the options that hold lists of files, and the properties that each would hide.
func lists() map[string][]string {
	return map[string][]string{
		"--files":    {"spark.files", "spark.yarn.dist.files"},
		"--jars":     {"spark.jars", "spark.yarn.dist.jars"},
		"--archives": {"spark.archives", "spark.yarn.dist.archives"},
		"--py-files": {"spark.submit.pyFiles"},
	}
}

func (s *submission) add(o option) {
	_, isList := lists()[o.Name]
	switch {
	case isList:
		s.Lists[o.Name] = process.JoinLists(s.Lists[o.Name], o.Value)
	case o.Name == "--conf":
		name, value, _ := strings.Cut(o.Value, "=")
		s.Properties[name] = value
	case o.Name == "--driver-class-path":
		s.Properties[driverClassPath] = strings.TrimPrefix(s.Properties[driverClassPath]+":"+o.Value, ":")
	case o.Name == "--master":
		s.Master = o.Value
	case o.Name == "--deploy-mode":
		s.Mode = o.Value
	case o.Name == "--properties-file":
		s.PropertiesFile = o.Value
	default:
		s.Options = append(s.Options, o)
	}
}

const driverClassPath = "spark.driver.extraClassPath"

// settleMaster respells yarn-cluster and yarn-client, which Spark 3 no longer takes.
func (s *submission) settleMaster() error {
	if mode, old := strings.CutPrefix(s.Master, "yarn-"); old && (mode == "cluster" || mode == "client") {
		if s.Mode != "" && s.Mode != mode {
			return fmt.Errorf("the master is %s, but the mode is %s", s.Master, s.Mode)
		}
		s.Master, s.Mode = "yarn", mode
	}
	return nil
}

func (s *submission) onYARN() bool { return s.Master == "yarn" }

func (s *submission) inCluster() bool {
	return cmp.Or(s.Mode, s.Properties["spark.submit.deployMode"]) == "cluster"
}

func (s *submission) value(name string) (value string) {
	for _, o := range s.Options {
		if o.Name == name {
			value = o.Value
		}
	}
	return value
}

// args returns the command line. defaults is what Spark's properties files hold, and dir the working folder.
func (s *submission) args(defaults props.Map, dir string) []string {
	args := []string{"--master", s.Master}
	if s.Mode != "" {
		args = append(args, "--deploy-mode", s.Mode)
	}
	for _, o := range s.Options {
		if args = append(args, o.Name); !o.isSwitch() {
			args = append(args, o.Value)
		}
	}
	properties := s.properties(defaults)
	merged := s.mergeLists(properties, defaults, dir)
	for name, value := range properties.Sorted() {
		args = append(args, "--conf", name+"="+value)
	}
	for name, value := range merged.Sorted() {
		if value != "" {
			args = append(args, name, value)
		}
	}
	if s.Elsewhere != "" {
		return append(args, s.Elsewhere)
	}
	return append(args, s.Application.URI(dir))
}

func (s *submission) properties(defaults props.Map) props.Map {
	properties := props.Merge(s.Properties)
	// As in Oozie, these add to the defaults.
	for name, separator := range map[string]string{
		driverClassPath: ":", "spark.executor.extraClassPath": ":", "spark.driver.extraJavaOptions": " ", "spark.executor.extraJavaOptions": " ",
	} {
		if own, set := properties[name]; set && defaults[name] != "" {
			properties[name] = defaults[name] + separator + own
		}
	}
	if s.Tags != "" {
		properties[process.SparkTags] = process.JoinLists(cmp.Or(properties[process.SparkTags], defaults[process.SparkTags]), s.Tags)
	}
	if s.onYARN() && s.inCluster() {
		// YARN would run the driver again with no <prepare>, on top of what its first run wrote.
		if name := "spark.yarn.maxAppAttempts"; properties[name]+defaults[name] == "" {
			properties[name] = "1"
		}
		if name := "spark.yarn.submit.waitAppCompletion"; properties[name] == "" {
			properties[name] = "true"
		}
	}
	if name := "spark.standalone.submit.waitAppCompletion"; strings.HasPrefix(s.Master, "spark:") && s.inCluster() && properties[name] == "" {
		properties[name] = "true"
	}
	return properties
}

// mergeLists joins the action's files with those of <spark-opts>, which win by name: Spark keeps one file of a name.
func (s *submission) mergeLists(properties, defaults props.Map, dir string) props.Map {
	merged, taken := props.Map{}, map[string]bool{path.Base(s.value("--keytab")): true}
	for name, hidden := range lists() {
		merged[name] = s.Lists[name]
		for _, property := range hidden {
			merged[name] = process.JoinLists(merged[name], cmp.Or(properties[property], defaults[property]))
			delete(properties, property)
		}
		for _, item := range props.List(merged[name]) {
			location, alias, _ := strings.Cut(item, "#")
			taken[path.Base(location)], taken[alias] = true, true
		}
	}
	own := map[string][]string{}
	for _, file := range s.Files {
		list := "--files"
		if file.Archive {
			list = "--archives"
		} else if file.Jar {
			list = "--jars"
		}
		if !taken[file.Name] {
			own[list] = append(own[list], file.URI(dir))
		}
	}
	for _, list := range slices.Sorted(maps.Keys(own)) {
		merged[list] = process.JoinLists(append([]string{merged[list]}, own[list]...)...)
	}
	return merged
}
