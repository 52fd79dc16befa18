//go:build integration

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterEngines(t *testing.T) {
	cluster := testcluster.Hadoop(t)
	runEngineScripts(t, cluster, "testdata/engines", "HADOOP_USER_NAME=alice")
}

// Only the script's own commands use alice's ticket.
func TestClusterEnginesWithKerberos(t *testing.T) {
	secured := testcluster.Kerberos(t)
	runEngineScripts(t, secured.Cluster, "testdata/engines/kerberos", "TICKET="+secured.Ticket(t, "alice"), "KEYTAB="+secured.Keytab("howdah"))
}

// runEngineScripts runs scripts in which $DATA is a new folder of alice's in HDFS, and $NAME is its last part.
func runEngineScripts(t *testing.T, cluster testcluster.Cluster, dir string, more ...string) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	variables := slices.Concat(cluster.Env(t), more, []string{"REPOSITORY=" + repository})
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			data := cluster.Scratch("alice")
			env.Vars = append(slices.Concat(env.Vars, variables), "HDFS="+cluster.HDFS, "DATA="+data, "NAME="+filepath.Base(data),
				"HOWDAH_HOME="+filepath.Join(env.WorkDir, "howdah-home"), "HOME="+env.WorkDir, "GORACE=atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "chain": chain, "pack": pack, "id": id, "compile": compile, "run": runAsAlice,
			"start":        func(_ *testscript.TestScript, _ bool, args []string) { cluster.Control(t, "start", args...) },
			"applications": func(ts *testscript.TestScript, _ bool, args []string) { applications(ts, cluster, args[0]) },
		},
	})
}

// compile JAR SOURCE...: builds a jar against Hadoop and Spark.
func compile(ts *testscript.TestScript, _ bool, args []string) {
	classes := ts.MkAbs("classes-" + filepath.Base(args[0]))
	ts.Check(os.MkdirAll(classes, 0o700))
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o700))
	classPath := ts.Getenv("HADOOP_HOME") + "/share/hadoop/common/*:" + ts.Getenv("SPARK_HOME") + "/jars/*:" + ts.Getenv("PIG_HOME") + "/lib/*:" + ts.Getenv("MORE_CLASSES")
	submitJar := ts.Getenv("REPOSITORY") + "/internal/action/mapreduce/submit.jar"
	ts.Check(ts.Exec("javac", append([]string{"-J-XX:TieredStopAtLevel=1", "-proc:none", "-encoding", "UTF-8", "-implicit:none", "-cp", classPath + ":" + submitJar, "-d", classes}, args[1:]...)...))
	pack(ts, false, []string{classes + ".zip", classes})
	ts.Check(os.Rename(classes+".zip", ts.MkAbs(args[0])))
}

// run ARG...: `howdah run` with the properties nameNode, data and name. It sets $ID, and prints the steps' logs.
func runAsAlice(ts *testscript.TestScript, fails bool, args []string) {
	err := ts.Exec("howdah", append([]string{
		"run", "-D", "user.name=alice", "-D", "nameNode=" + ts.Getenv("HDFS"), "-D", "data=" + ts.Getenv("DATA"), "-D", "name=" + ts.Getenv("NAME"), "--json",
	}, args...)...)
	report := ts.ReadFile("stdout")
	id(ts, false, nil)
	ts.Check(os.WriteFile(ts.MkAbs("report"), []byte(report), 0o600))
	if ts.Check(ts.Exec("howdah", "logs", ts.Getenv("ID"))); (err != nil) != fails {
		ts.Fatalf("howdah run: %v", err)
	}
}

// applications TAG: prints a line for each of YARN's applications that has the tag, or that the last output names if it is -.
func applications(ts *testscript.TestScript, cluster testcluster.Cluster, tag string) {
	named, query := regexp.MustCompile(`application_\d+_\d+`).FindAllString(ts.ReadFile("stdout"), -1), "?user=alice"
	if tag != "-" {
		query = "?applicationTags=" + tag
	}
	response, err := http.Get("http://" + cluster.ResourceManagersWeb[0] + "/ws/v1/cluster/apps" + query) // a standby redirects
	ts.Check(err)
	defer func() { _ = response.Body.Close() }()
	var reply struct {
		Apps struct {
			App []struct{ ID, Name, Queue, User, ApplicationType, FinalStatus, ApplicationTags string }
		}
	}
	ts.Check(json.NewDecoder(response.Body).Decode(&reply))
	for _, app := range reply.Apps.App {
		if tag != "-" || slices.Contains(named, app.ID) {
			_, err := fmt.Fprintf(ts.Stdout(), "%s %s user=%s queue=%s tags=%d name=%s\n",
				app.ApplicationType, app.FinalStatus, app.User, app.Queue, len(strings.FieldsFunc(app.ApplicationTags, func(r rune) bool { return r == ',' })), app.Name)
			ts.Check(err)
		}
	}
}
