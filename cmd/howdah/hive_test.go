//go:build integration

package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterHive(t *testing.T) { runHiveScripts(t, "testdata/hive", testcluster.Hadoop(t), "") }

func TestClusterHiveUnderKerberos(t *testing.T) {
	secured := testcluster.Kerberos(t)
	secured.Control(t, "start", "hbase")
	runHiveScripts(t, "testdata/hive/kerberos", secured.Cluster,
		"hadoop: {keytab: "+secured.Keytab("howdah")+"}\n", "KRB5_CONFIG="+secured.Krb5Conf, "REALM="+secured.Realm)
}

// runHiveScripts gives each script a name for a database, $DB, a free $PORT, and a folder in alice's home, $SCRATCH.
func runHiveScripts(t *testing.T, dir string, cluster testcluster.Cluster, settings string, more ...string) {
	more = append(cluster.Env(t), more...)
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			ownPath, scratch, home := env.Getenv("PATH"), cluster.Scratch("alice"), filepath.Join(env.WorkDir, "howdah-home")
			env.Vars = append(env.Vars, more...)
			env.Vars = append(env.Vars, "HOWDAH_HOME="+home, "HOME="+env.WorkDir, "GORACE=atexit_sleep_ms=0",
				"HIVE2="+cluster.Hive2, "METASTORE="+cluster.Metastore, "HCAT="+strings.Replace(cluster.Metastore, "thrift:", "hcat:", 1),
				"HDFS="+cluster.HDFS, "SCRATCH="+scratch, "EXAMPLES_ROOT="+path.Base(scratch), "EXAMPLES="+os.Getenv("HOWDAH_TEST_OOZIE_EXAMPLES"),
				"DB=db_"+strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(path.Base(scratch))))
			env.Setenv("PATH", filepath.SplitList(ownPath)[0]+":"+env.Getenv("PATH")) // the binary under test comes first
			free, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			_, port, _ := net.SplitHostPort(free.Addr().String())
			env.Setenv("PORT", port)
			if err := errors.Join(free.Close(), os.Mkdir(home, 0o700)); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(home, "howdah.yaml"), []byte(settings), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "await": await, "chain": chain, "job": job, "id": id, "until": until, "logs": hiveLogs, "hql": runHQL, "setting": addSetting,
		},
	})
}

// logs: prints the logs of the steps so far, and removes them.
func hiveLogs(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-c", `cat "$HOWDAH_HOME"/attempts/*/*.log && rm "$HOWDAH_HOME"/attempts/*/*.log`))
}

// hql QUERY: runs statements as alice, and prints their log.
func runHQL(ts *testscript.TestScript, _ bool, args []string) {
	chain(ts, false, []string{"hql", `<hive2 xmlns="uri:oozie:hive2-action:1.0"><jdbc-url>` + ts.Getenv("HIVE2") + "</jdbc-url><query>" + args[0] + "</query></hive2>"})
	ts.Check(ts.Exec("howdah", "run", "hql", "-D", "user.name=alice", "-D", "howdah.executor=local"))
	hiveLogs(ts, false, nil)
}

// setting LINE: adds a line to howdah.yaml.
func addSetting(ts *testscript.TestScript, _ bool, args []string) {
	file := filepath.Join(ts.Getenv("HOWDAH_HOME"), "howdah.yaml")
	ts.Check(os.WriteFile(file, []byte(ts.ReadFile(file)+args[0]+"\n"), 0o600))
}

func TestClusterHiveOverOtherTransports(t *testing.T) {
	const dir = "testdata/hive/transports"
	jetty := t.TempDir()
	fetch := exec.CommandContext(t.Context(), "mvn", "-q", "-B", "-f", dir+"/pom.xml", "dependency:copy-dependencies", "-DoutputDirectory="+jetty, "-DmarkersDirectory="+jetty)
	if output, err := fetch.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	runHiveScripts(t, dir, testcluster.Hadoop(t), "", "JETTY="+jetty)
}
