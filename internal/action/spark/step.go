package spark

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/props"
)

const (
	defaultsFile = "spark-defaults.conf"
	mergedFile   = "howdah-spark.properties"
)

type request struct {
	process.Command
	Submission submission
	Preferred  string
}

// Complete makes the command line, which depends on this machine's Spark.
func (r *request) Complete(args []string) ([]string, error) {
	if found, err := process.LookPath(r.Preferred, os.Getenv("PATH")); r.Preferred != "" && err == nil {
		r.Path = found
	}
	s := &r.Submission
	defaults, err := r.defaults()
	if err != nil {
		return nil, err
	}
	implied := props.Map{}
	if s.value("--keytab") != "" {
		_ = os.Unsetenv(process.ProxyUser) // it fails only for a name that is not valid
	} else if os.Getenv(process.TokenFile) != "" {
		// Tokens cannot get more tokens, and older versions fail in trying.
		for _, service := range []string{"hadoopfs", "hive", "hbase"} {
			implied["spark.security.credentials."+service+".enabled"] = "false"
		}
	}
	if os.Getenv("HADOOP_CONF_DIR") == "" { // else the configuration is in that folder
		for name, value := range r.Conf {
			if !strings.HasPrefix(name, "oozie.") {
				implied["spark.hadoop."+name] = value
			}
		}
	}
	s.Properties = props.Merge(implied, s.Properties)
	dir, err := os.Getwd()
	return slices.Concat(args[:1], s.args(defaults, dir), args[1:]), err
}

// defaults reads the site's properties, a shipped spark-defaults.conf and that of --properties-file.
// Spark reads one file, so if the action brings any they are merged, as in Oozie.
func (r *request) defaults() (props.Map, error) {
	site, err := readProperties(filepath.Join(r.siteDir(), defaultsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	shipped, err := readProperties(defaultsFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var named props.Map
	if name := r.Submission.PropertiesFile; name != "" {
		if named, err = readProperties(name); err != nil {
			return nil, fmt.Errorf("--properties-file: %w; ship it with <file>", err)
		}
	}
	if len(shipped)+len(named) == 0 {
		return site, nil
	}
	merged := props.Merge(site, shipped, named)
	r.Submission.Options = append(r.Submission.Options, option{"--properties-file", mergedFile})
	return merged, os.WriteFile(mergedFile, []byte(props.Format(merged)), 0o600)
}

func readProperties(name string) (props.Map, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	properties, err := props.Parse(strings.TrimPrefix(string(content), "\uFEFF"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for name, value := range properties {
		properties[name] = strings.TrimSpace(value)
	}
	return properties, nil
}

// siteDir finds the folder with Spark's configuration: as its scripts do, else where packages put it.
func (r *request) siteDir() string {
	if dir := os.Getenv("SPARK_CONF_DIR"); dir != "" {
		return dir
	}
	found, _ := process.LookPath(r.Path, os.Getenv("PATH")) // a path with a slash is taken as it is
	program, _ := filepath.EvalSymlinks(cmp.Or(found, r.Path))
	dir := filepath.Join(cmp.Or(os.Getenv("SPARK_HOME"), filepath.Join(program, "../..")), "conf")
	if _, err := os.Stat(filepath.Join(dir, defaultsFile)); err == nil {
		return dir
	}
	return filepath.Join("/etc", strings.TrimSuffix(filepath.Base(r.Path), "-submit"), "conf")
}
