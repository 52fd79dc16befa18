// Package testcluster finds the services that scripts/cluster starts for the integration tests.
// Each function fails the test when its service's variables are absent; none skips.
package testcluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A Cluster is one instance of HDFS, YARN and Hive. Its users are alice and bob, and its queues are default and etl.
type Cluster struct {
	// Dir holds the instance's conf, log and data folders.
	Dir string
	// ConfDir is the value for HADOOP_CONF_DIR.
	ConfDir string
	// JavaHome is the Java 8 that containers run. Compile classes for them with its javac.
	JavaHome string
	// HDFS is the URL of the nameservice.
	HDFS string
	// Each of these is a pair of host:port, of which one is active.
	NameNodes, WebHDFS, ResourceManagers, ResourceManagersWeb []string
	// Metastore is a thrift:// URL, and Hive2 is a JDBC URL.
	Metastore, Hive2 string
}

// Hadoop returns the instance that has Kerberos off.
func Hadoop(tb testing.TB) Cluster {
	tb.Helper()
	return cluster(tb, "")
}

func cluster(tb testing.TB, prefix string) Cluster {
	tb.Helper()
	pair := func(name string) []string { return strings.Split(variable(tb, prefix+name), ",") }
	return Cluster{
		Dir:                 variable(tb, prefix+"CLUSTER"),
		ConfDir:             variable(tb, prefix+"HADOOP_CONF_DIR"),
		JavaHome:            variable(tb, prefix+"JAVA_HOME"),
		HDFS:                variable(tb, prefix+"HDFS"),
		NameNodes:           pair("NAMENODES"),
		WebHDFS:             pair("WEBHDFS"),
		ResourceManagers:    pair("RESOURCEMANAGERS"),
		ResourceManagersWeb: pair("RESOURCEMANAGERS_WEB"),
		Metastore:           variable(tb, prefix+"METASTORE"),
		Hive2:               variable(tb, prefix+"HIVE2"),
	}
}

func variable(tb testing.TB, name string) string {
	tb.Helper()
	value := os.Getenv("HOWDAH_TEST_" + name)
	if value == "" {
		tb.Fatalf("HOWDAH_TEST_%s is not set; run this through `make integration`", name)
	}
	return value
}

// Env returns the NAME=value pairs that the client programs need, such as PATH and HADOOP_CONF_DIR.
func (c Cluster) Env(tb testing.TB) []string {
	tb.Helper()
	text, err := os.ReadFile(c.clientsFile())
	if err != nil {
		tb.Fatal(err)
	}
	var env []string
	for line := range strings.Lines(string(text)) {
		env = append(env, os.ExpandEnv(strings.TrimSpace(strings.TrimPrefix(line, "export "))))
	}
	return env
}

// Setenv puts Env into the test's own environment, so the test can't be parallel.
func (c Cluster) Setenv(tb testing.TB) {
	tb.Helper()
	for _, pair := range c.Env(tb) {
		name, value, _ := strings.Cut(pair, "=")
		tb.Setenv(name, value)
	}
}

func (c Cluster) clientsFile() string { return filepath.Join(c.Dir, "conf", "clients.env") }

// Command prepares a client program, such as hdfs or beeline, to run as the user in a temporary folder.
func (c Cluster) Command(tb testing.TB, user, program string, args ...string) *exec.Cmd {
	tb.Helper()
	// The shell finds the program on the cluster's PATH, where exec would search ours.
	command := exec.CommandContext(tb.Context(), "sh", append([]string{"-c", `exec "$@"`, "sh", program}, args...)...)
	command.Dir = tb.TempDir()
	command.Env = append(append(os.Environ(), c.Env(tb)...), c.identity(tb, user))
	return command
}

func (c Cluster) identity(tb testing.TB, user string) string {
	tb.Helper()
	if _, err := os.Stat(c.keytabs()); err != nil {
		return "HADOOP_USER_NAME=" + user
	}
	return "KRB5CCNAME=" + Secured{Cluster: c}.Ticket(tb, user)
}

// Run runs a client program as the user and returns its standard output. The test fails if the program does.
func (c Cluster) Run(tb testing.TB, user, program string, args ...string) string {
	tb.Helper()
	return output(tb, c.Command(tb, user, program, args...))
}

// Scratch returns an HDFS path under the user's home that nothing has used. It does not exist yet.
func (Cluster) Scratch(user string) string { return "/user/" + user + "/test-" + rand.Text() }

// Control runs scripts/cluster-ctl, as in Control(t, "restart", "namenode1") or Control(t, "failover", "yarn"),
// and returns when the change is complete. Services that it stops are started again when the test ends.
func (c Cluster) Control(tb testing.TB, verb string, services ...string) {
	tb.Helper()
	if verb == "stop" {
		tb.Cleanup(func() { c.Control(tb, "start", services...) })
	}
	c.control(tb, verb, services...)
}

// Active returns which of the pair of "hdfs" or "yarn" is active, as an index into NameNodes and the like.
func (c Cluster) Active(tb testing.TB, system string) int {
	tb.Helper()
	number, err := strconv.Atoi(strings.TrimSpace(c.control(tb, "active", system)))
	if err != nil {
		tb.Fatal(err)
	}
	return number - 1
}

func (c Cluster) control(tb testing.TB, verb string, services ...string) string {
	tb.Helper()
	// The test's context has ended by the time that a clean-up runs.
	ctx := context.WithoutCancel(tb.Context())
	command := exec.CommandContext(ctx, filepath.Join(c.Dir, "scripts", "cluster-ctl"), append([]string{verb}, services...)...)
	command.Env = append(os.Environ(), "HOWDAH_TEST_CLUSTER="+c.Dir)
	return output(tb, command)
}

func output(tb testing.TB, command *exec.Cmd) string {
	tb.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout)
}
