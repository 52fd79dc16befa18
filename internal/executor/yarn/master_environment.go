package yarn

import (
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop"
)

const tokenVariable = "HADOOP_TOKEN_FILE_LOCATION"

// Hadoop's defaults for yarn.application.classpath and mapreduce.application.classpath.
const (
	defaultYARNClassPath = "$HADOOP_CONF_DIR,$HADOOP_COMMON_HOME/share/hadoop/common/*,$HADOOP_COMMON_HOME/share/hadoop/common/lib/*," +
		"$HADOOP_HDFS_HOME/share/hadoop/hdfs/*,$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*," +
		"$HADOOP_YARN_HOME/share/hadoop/yarn/*,$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*"
	defaultMapReduceClassPath = "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*,$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/lib/*"
)

// variables is an environment.
type variables map[string]string

func (v variables) set(assignments []string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		v[name] = value
	}
}

func (v variables) list() (assignments []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		assignments = append(assignments, name+"="+v[name])
	}
	return assignments
}

// expand replaces each NUL NAME NUL.
func (v variables) expand(text string) string {
	if !strings.Contains(text, "\x00") {
		return text
	}
	return regexp.MustCompile(`\x00[A-Za-z_]\w*\x00`).ReplaceAllStringFunc(text, func(mark string) string { return v[mark[1:len(mark)-1]] })
}

func (v variables) expandAll(texts []string) []string {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = v.expand(text)
	}
	return expanded
}

// environment returns the container's variables as the command is to see them.
func (m *master) environment() (variables, error) {
	v := variables{}
	v.set(os.Environ())
	v["PWD"], v["HOWDAH"] = m.workDir(), filepath.Join(m.container, binaryLink)
	// A node's own settings suit it best, but some distributions keep them from users.
	v["HADOOP_CONF_DIR"] = m.confDir()
	for _, dir := range []string{os.Getenv("HADOOP_CONF_DIR"), os.Getenv("HADOOP_CLIENT_CONF_DIR")} {
		if _, err := os.ReadFile(filepath.Join(dir, "core-site.xml")); dir != "" && err == nil {
			v["HADOOP_CONF_DIR"] = dir
		}
	}
	v["CLASSPATH"] = classPath(m.site.Conf, v)
	delete(v, tokenVariable)
	if !m.site.Secure() {
		v["HADOOP_USER_NAME"] = m.User
	} else if account, err := user.Current(); err == nil && account.Username != m.User {
		// With Kerberos, Java's clients take the account for the user, and would look in its home.
		v["HADOOP_PROXY_USER"] = m.User
	}
	tokens := slices.DeleteFunc(slices.Clone(m.site.HeldTokens()), func(token hadoop.Token) bool { return token.Kind == hadoop.KindMaster })
	if len(tokens) == 0 {
		return v, nil
	}
	v[tokenVariable] = filepath.Join(m.container, masterDir, "tokens")
	return v, hadoop.WriteTokenFile(v[tokenVariable], tokens)
}

// classPath returns the working folder and the cluster's libraries, leaving out those under a variable that the node lacks.
func classPath(conf *hadoop.Conf, v variables) string {
	listed := func(setting, otherwise string) []string {
		if entries := conf.List(setting); entries != nil {
			return entries
		}
		return strings.Split(otherwise, ",")
	}
	portable := strings.NewReplacer("{{", "${", "}}", "}", "<CPS>", ":")
	entries := []string{v["PWD"], v["PWD"] + "/*", v["HADOOP_CONF_DIR"]}
	for _, item := range slices.Concat(listed("yarn.application.classpath", defaultYARNClassPath), listed("mapreduce.application.classpath", defaultMapReduceClassPath)) {
		for entry := range strings.SplitSeq(portable.Replace(item), ":") {
			complete := true
			entry = os.Expand(entry, func(name string) string {
				complete = complete && v[name] != ""
				return v[name]
			})
			if complete && entry != "" && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	}
	return strings.Join(entries, ":")
}
