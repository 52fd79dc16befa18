//go:build integration

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestJavaScripts(t *testing.T) { runScripts(t, "testdata/java") }

func TestApachesJavaClient(t *testing.T) {
	jars := os.Getenv("HOWDAH_TEST_OOZIE_CLIENT")
	if jars == "" {
		t.Fatal("HOWDAH_TEST_OOZIE_CLIENT is not set; run this through `make integration`")
	}
	for _, way := range []string{"header", "basic"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			s := newServer(t).start()
			java := []string{"-XX:TieredStopAtLevel=1", "-Duser.home=" + s.home, "-cp", jars + "/*"}
			var login []string
			if way == "header" {
				java = append(java, "-Dheader:Authorization=Bearer "+s.token)
			} else {
				login = []string{"-auth", "BASIC", "-username", "admin", "-password", s.token}
			}
			oozie := func(want, line string) string {
				t.Helper()
				command := exec.CommandContext(t.Context(), "java", slices.Concat(java, []string{"org.apache.oozie.cli.OozieCLI"}, strings.Fields(line)[:1], login, strings.Fields(line)[1:])...)
				command.Env = append(os.Environ(), "OOZIE_URL="+s.URL)
				out, err := command.Output()
				if failed, ok := errors.AsType[*exec.ExitError](err); ok {
					out = append(out, failed.Stderr...)
				}
				if !strings.Contains(string(out), want) || (err != nil) != strings.HasPrefix(want, "Error") {
					t.Fatalf("oozie %s: %v\n%s\nwant %q", line, err, out, want)
				}
				return string(out)
			}
			if driveWithClient(t, s, oozie); way == "header" {
				driveSchedulesWithClient(t, s, oozie)
			}
		})
	}
}

func driveWithClient(t *testing.T, s *testServer, oozie func(want, line string) string) {
	config := s.home + "/job.properties"
	if err := errors.Join(syscall.Mkfifo(s.home+"/gate", 0o600),
		os.WriteFile(s.home+"/workflow.xml", []byte(chainOf(shell("echo k=v"), shell("[ ${wf:run()} = 1 ] || read _ <"+s.home+"/gate"))), 0o600),
		os.WriteFile(config, []byte("oozie.wf.application.path=file://"+s.home+"\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	oozie("System mode: NORMAL", "admin -status")
	oozie("Valid workflow-app", "validate "+s.home+"/workflow.xml")
	oozie("OK", "job -dryrun -config "+config)
	id := strings.TrimSpace(strings.TrimPrefix(oozie("job: ", "job -submit -config "+config), "job: "))
	oozie("", "job -start "+id)
	oozie("", "job -suspend "+id)
	oozie(id+"     chain        SUSPENDED", "jobs -filter status=SUSPENDED;name=chain")
	oozie("", "job -resume "+id)
	oozie("Error: E0805", "job -rerun "+id+" -config "+config)
	oozie("", "job -kill "+id)
	s.awaitStatus(id, "KILLED")
	oozie("", "job -rerun "+id+" -config "+config+" -Doozie.wf.rerun.failnodes=true")
	s.awaitStatus(id, "SUCCEEDED")
	oozie("Error: E0604", "job -info 0000009-000000000000000-oozie-howd-W")
	for _, flag := range []string{"-version", "-servers", "-configuration", "-osenv", "-metrics", "-instrumentation", "-queuedump", "-shareliblist", "-sharelibupdate", "-purge wf=30"} {
		oozie("", "admin "+flag)
	}

	compareOutputs(t, s, oozie, id, "job -info ID", "job -info ID -verbose -timezone Asia/Tokyo", "job -info ID@b -verbose", "job -retries ID@b", "job -retries ID@a",
		"job -log ID", "job -configcontent ID", "jobs", "jobs -verbose", "jobs -filter user=nobody", "jobs -kill -filter name=chain")
}

// Scripts parse this output, so ours must be Apache's to the byte.
func compareOutputs(t *testing.T, s *testServer, oozie func(want, line string) string, id string, lines ...string) {
	for _, line := range lines {
		line = strings.Replace(line, "ID", id, 1)
		ours, err := s.command(strings.Fields(line)...).Output()
		if theirs := oozie("", line); string(ours) != theirs || err != nil {
			t.Errorf("%s: %v\nours:\n%s\nApache's:\n%s", line, err, ours, theirs)
		}
	}
}

func driveSchedulesWithClient(t *testing.T, s *testServer, oozie func(want, line string) string) {
	examples, _ := filepath.Abs("../../examples")
	data := t.TempDir()
	settings := " -Ddata=" + data + " -Doozie.coord.application.path=" + examples + "/daily-pipeline"
	pipeline := "-config " + examples + "/daily-pipeline/job.properties" + settings
	submit := func(line string) string { return strings.TrimSpace(strings.TrimPrefix(oozie("job: ", line), "job: ")) }
	awaitSuccess := func(id string) {
		s.await(id+" to succeed", func() bool {
			return strings.Contains(s.call("GET /oozie/v2/job/"+id+"?show=status", "").body, "SUCCEEDED")
		})
	}
	id := submit("job -run " + pipeline)
	s.await("a look", func() bool { return strings.Contains(s.call("GET /oozie/v2/job/"+id, "").body, "03/_SUCCESS") })
	oozie("Valid", "validate "+examples+"/daily-pipeline/coordinator.xml")
	oozie("", "job -suspend "+id)
	oozie("", "job -change "+id+" -value concurrency=2;pausetime=2126-01-01T00:00Z")
	oozie("", "job -resume "+id)
	oozie("@3\t2026-08-0", "job -kill "+id+" -date 2026-08-03T02:00Z")
	oozie("\tIGNORED", "job -ignore "+id+" -action 3")
	compareOutputs(t, s, oozie, id, "job -dryrun "+pipeline, "job -info ID", "job -info ID -verbose -order desc -len 2", "job -info ID@1", "job -missingdeps ID -action 1-2",
		"job -update ID -dryrun "+pipeline+" -Dnew=1", "job -kill ID -action 3", "job -log ID -action 1", "job -configcontent ID", "jobs -jobtype coordinator -verbose")

	bundle := submit("job -submit -config " + examples + "/bundle/job.properties -DwithTotals=false -Ddata=" + data + " -Doozie.bundle.application.path=" + examples + "/bundle")
	awaitSuccess(bundle)
	awaitSuccess(id)
	oozie("@3\t2026-08-0", "job -rerun "+id+" -action 1,3 -refresh")
	awaitSuccess(id)
	oozie("Coordinators [extract] of bundle", "job -rerun "+bundle+" -coordinator extract -nocleanup")
	awaitSuccess(bundle)
	compareOutputs(t, s, oozie, id, "job -info ID@1 -allruns", "jobs -jobtype coordinator")
	compareOutputs(t, s, oozie, bundle, "job -info ID", "jobs -jobtype bundle", "jobs -jobtype bundle -verbose", "jobs -bulk bundle=orders",
		"jobs -bulk bundle=orders;actionstatus=SUCCEEDED", "jobs -bulk bundle=orders;actionstatus=SUCCEEDED -verbose -len 1")
}
