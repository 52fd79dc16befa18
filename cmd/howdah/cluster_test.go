//go:build integration

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

// site is a server that uses a cluster, with a folder that its containers, which are on this machine, can write to.
type site struct {
	*testServer
	cluster testcluster.Cluster
	dir     string
	// scratch is a URI in alice's home.
	scratch string
}

func newSite(t *testing.T, cluster testcluster.Cluster, settings string) site {
	s := site{testServer: newServer(t), cluster: cluster, dir: t.TempDir(), scratch: "hdfs://testcluster" + cluster.Scratch("alice")}
	s.env, s.patience = cluster.Env(t), 3*time.Minute
	s.write(filepath.Join(s.home, "howdah.yaml"), settings)
	return s
}

func newSecuredSite(t *testing.T) site {
	secured := testcluster.Kerberos(t)
	s := newSite(t, secured.Cluster, "hadoop: {keytab: "+secured.Keytab("howdah")+"}\nenvironment: [JAVA_TOOL_OPTIONS]\n")
	s.env = append(s.env, "KRB5_CONFIG="+secured.Krb5Conf)
	return s
}

func (s site) write(name, content string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) file(name string) string { return filepath.Join(s.dir, name) }

func (s site) run(definition string, conf props.Map) string {
	s.t.Helper()
	return s.submit("?action=start&doAs=alice", inline(definition, conf))
}

func (s site) howdah(args ...string) string {
	output, _ := s.command(args...).CombinedOutput()
	return string(output)
}

func (s site) succeed(id string) map[string]api.Action {
	s.t.Helper()
	s.await(id+" to end", func() bool { return s.info(id).EndTime != nil || s.info(id).Status == "SUSPENDED" })
	job, actions := s.info(id), map[string]api.Action{}
	if job.Status != "SUCCEEDED" {
		s.t.Fatalf("%s\n%s", s.howdah("why", id), s.howdah("logs", id))
	}
	for _, action := range job.Actions {
		actions[action.Name] = action
	}
	return actions
}

func (s site) awaitWhy(id, text string) {
	s.t.Helper()
	s.await("why to say "+text, func() bool { return strings.Contains(s.call("GET /howdah/v1/why?run="+id, "").body, text) })
}

func textOf(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func TestClusterRunsAnApplicationInHDFSAsItsUser(t *testing.T) {
	for name, open := range map[string]func(*testing.T) site{
		"simple":   func(t *testing.T) site { return newSite(t, testcluster.Hadoop(t), "") },
		"kerberos": newSecuredSite,
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			script := func(name string) string {
				return `<shell><prepare><delete path="${dir}/` + name + `"/></prepare><exec>put.sh</exec><argument>${dir}/` + name +
					`</argument><file>put.sh</file><capture-output/></shell>`
			}
			s.write(s.file("app/put.sh"), "#!/bin/sh\r\nset -e\r\necho data | hdfs dfs -put - \"$1\"\r\necho \"container=$CONTAINER_ID\"\r\n"+
				"echo \"keytabs=$(env | grep -c keytab)\"\r\n")
			s.write(s.file("app/workflow.xml"), chainOf(script("a"), script("b"), `<fs><move source="${dir}/a" target="${dir}/moved"/></fs>`,
				shell(`echo "seen=${fs:fileSize(concat(dir, '/moved'))} ${fs:exists(concat(dir, '/a'))} ${hadoop:conf('any', 'fs.defaultFS')}"`)))
			s.cluster.Run(t, "alice", "hdfs", "dfs", "-put", s.file("app"), s.scratch)
			s.start()
			// With no scheme, an application's path is in the cluster's file system, and its other paths are beside it.
			path := strings.TrimPrefix(s.scratch, "hdfs://testcluster")
			actions := s.succeed(s.submit("?action=start&doAs=alice", props.FormatXML(props.Map{
				"oozie.wf.application.path": path, "dir": path, "howdah.executor.b": "local",
			})))
			for name, want := range map[string]string{"a": "container=container_", "b": "container=\nkeytabs=0", "d": "seen=5 false hdfs"} {
				if got := textOf(actions[name].Data); !strings.Contains(got, want) {
					t.Errorf("%s captured %q, want %q", name, got, want)
				}
			}
			if got := textOf(actions["a"].ExternalID); !strings.HasPrefix(got, "application_") {
				t.Errorf("the external id is %q", got)
			}
			if got := s.cluster.Run(t, "alice", "hdfs", "dfs", "-stat", "%u", s.scratch+"/moved", s.scratch+"/b"); got != "alice\nalice\n" {
				t.Errorf("the files belong to %q", got)
			}
			if got := s.howdah("doctor", "--user", "alice"); strings.Contains(got, "FAILED") || !strings.Contains(got, "YARN: ran application_") ||
				!strings.Contains(got, "ok      Metastore") {
				t.Errorf("the doctor says:\n%s", got)
			}
		})
	}
}

func TestClusterJobFinishesOnceThoughItsServerIsKilled(t *testing.T) {
	s := newSite(t, testcluster.Hadoop(t), "parallel: 1\n")
	s.start()
	s.write(s.file("hold"), "")
	id := s.run(chainOf(
		shell(fmt.Sprintf(`echo a >>%s; echo before >&2; while test -e %s; do sleep 0.05; done; echo after >&2; echo n=7`, s.file("log"), s.file("hold"))),
		shell(`echo b${wf:actionData('a')['n']} >>`+s.file("log"))), nil)
	s.await("the log of the step", func() bool { return strings.Contains(s.howdah("logs", id, "a"), "before") })
	s.succeed(s.run(chainOf(shell("true")), props.Map{"howdah.executor": "local"})) // the container does not hold the only slot
	s.kill()
	s.start()
	s.kill()
	if err := os.Remove(s.file("hold")); err != nil {
		t.Fatal(err)
	}
	s.start()
	s.succeed(id)
	if got := contentOf(s.file("log")); got != "a\nb7\n" {
		t.Errorf("the steps wrote %q", got)
	}
	if got := s.howdah("logs", id, "a"); !strings.Contains(got, "after\n") || strings.Count(got, "before") != 1 {
		t.Errorf("the log is %q", got)
	}
}

func TestClusterStepsAreStoppedAndTheirFaultsNamed(t *testing.T) {
	s := newSite(t, testcluster.Hadoop(t), "")
	s.start()
	killed := s.run(chainOf(shell(`trap 'echo ended >`+s.file("end")+`; exit 1' TERM; echo $$ >`+s.file("pid")+`; sleep 600 & wait`)), nil)
	for body, want := range map[string]string{
		shell("sleep 600") + "<timeout>1s</timeout>":                                  "killed after its timeout",
		"<shell><exec>no-such-program</exec></shell>":                                 "ship it with",
		"<shell><exec>sh</exec><file>hdfs://testcluster/no/such/file</file></shell>":  "JA008",
		"<shell><launcher><queue>nowhere</queue></launcher><exec>true</exec></shell>": "unknown queue: nowhere",
		`<fs><mkdir path="hdfs://testcluster/user/bob/not-alices"/></fs>`:             "Permission denied",
		`<fs><mkdir path="hdfs://elsewhere.invalid:8020/x"/></fs>`:                    "no file system is set up",
	} {
		id := s.run(chainOf(body), nil)
		defer s.awaitWhy(id, want)
	}
	s.await("the step to start", func() bool { return contentOf(s.file("pid")) != "" })
	s.call("PUT /oozie/v2/job/"+killed+"?action=kill", "")
	s.awaitStatus(killed, "KILLED")
	if contentOf(s.file("end")) == "" {
		t.Error("the job was KILLED before its process had ended")
	}
}

func TestClusterOutageIsOutwaitedAndExplained(t *testing.T) {
	s := newSite(t, testcluster.Hadoop(t), "parallel: 1\ninputs: {poll: 100ms}\n")
	s.start()
	s.write(s.file("app/workflow.xml"), chainOf(`<fs><touchz path="`+s.scratch+`/seen"/></fs>`))
	s.write(s.file("app/coordinator.xml"), `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="1440" start="2026-08-01T00:00Z" end="2026-08-02T00:00Z" timezone="UTC">
<controls><timeout>0</timeout></controls>
<datasets><dataset name="in" frequency="1440" initial-instance="2026-08-01T00:00Z"><uri-template>`+s.scratch+`/${DAY}</uri-template></dataset></datasets>
<input-events><data-in name="in" dataset="in"><instance>${coord:current(0)}</instance></data-in></input-events>
<action><workflow><app-path>.</app-path></workflow></action></coordinator-app>`)
	s.succeed(s.run(chainOf(`<fs><touchz path="`+s.scratch+`/01/_SUCCESS"/></fs>`), nil))

	s.cluster.Control(t, "stop", "namenode1", "namenode2")
	schedule := s.submit("?doAs=alice", props.FormatXML(props.Map{"oozie.coord.application.path": "file://" + s.file("app")}))
	files := s.run(chainOf(`<fs><mkdir path="`+s.scratch+`/x"/><move source="`+s.scratch+`/x" target="`+s.scratch+`/y"/></fs>`), nil)
	container := s.run(chainOf(shell("echo once >>"+s.file("log"))), nil)
	s.awaitWhy(schedule, "held up by a storage error")
	s.awaitWhy(files, "Step a waits: ")
	s.awaitWhy(container, "Step a waits: ")
	s.succeed(s.run(chainOf(shell("true")), props.Map{"howdah.executor": "local"}))
	if got := s.howdah("doctor"); !strings.Contains(got, "FAILED  hdfs://testcluster") {
		t.Errorf("the doctor says:\n%s", got)
	}

	s.cluster.Control(t, "start", "namenode1", "namenode2")
	s.succeed(files)
	s.succeed(container)
	s.await("the schedule to succeed", func() bool {
		return strings.Contains(s.call("GET /oozie/v2/job/"+schedule+"?show=status", "").body, "SUCCEEDED")
	})
	if got := contentOf(s.file("log")); got != "once\n" {
		t.Errorf("the step wrote %q", got)
	}
}
