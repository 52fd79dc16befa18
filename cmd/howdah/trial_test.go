package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/api"
)

// trial is a home with settings, an account's home beside it, and a folder that is mounted as hdfs://nn:8020.
type trial struct {
	*testServer
	dir string
	env []string
	// unmounted is for a job that uses a real cluster.
	unmounted bool
}

func newTrial(t *testing.T, settings string) *trial {
	r := &trial{testServer: newServer(t), dir: t.TempDir()}
	r.write("hdfs/empty", "")
	r.write("me/empty", "")
	r.write(r.home+"/howdah.yaml", settings)
	return r
}

func (r *trial) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *trial) write(name, content string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.dir, name)
	}
	r.check(errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)))
	return name
}

func (r *trial) howdah(args ...string) *exec.Cmd {
	command := r.command(args...)
	command.Env = append(append(command.Env, "HOME="+r.dir+"/me", "SSH_AUTH_SOCK=", "HADOOP_CONF_DIR="), r.env...)
	return command
}

// launch prepares `howdah run` of one action.
func (r *trial) launch(body string, args ...string) *exec.Cmd {
	if !r.unmounted {
		args = append([]string{"--mount", "hdfs://nn:8020=" + r.dir + "/hdfs"}, args...)
	}
	return r.howdah(append([]string{"run", r.write("app/workflow.xml", chainOf(body)), "-D", "oozie.wf.action.max.retries=0"}, args...)...)
}

// ending is how the one action of a job ended.
type ending struct{ job, code, message, data, log string }

func (r *trial) run(body string, args ...string) ending {
	r.t.Helper()
	var complaints strings.Builder
	command := r.launch(body, append(args, "--json")...)
	command.Stderr = &complaints
	out, _ := command.Output() // the status of the job says as much
	return r.ending(string(out), complaints.String())
}

func (r *trial) ending(out, complaints string) (e ending) {
	r.t.Helper()
	var job api.Job
	if err := json.Unmarshal([]byte(out), &job); err != nil {
		r.t.Fatalf("%v: %s%s", err, out, complaints)
	}
	for _, a := range job.Actions {
		if a.Name == "a" {
			e.code, e.message, e.data = *cmp.Or(a.ErrorCode, new("")), *cmp.Or(a.ErrorMessage, new("")), *cmp.Or(a.Data, new(""))
		}
	}
	e.job, e.log = job.Status, r.log(job.ID)
	return e
}

// log returns what the steps of the runs that match a pattern have printed.
func (r *trial) log(id string) (text string) {
	for _, dir := range []string{"attempts", "attempts/server"} {
		files, _ := filepath.Glob(filepath.Join(r.home, dir, id, "*.log"))
		for _, file := range files {
			text += contentOf(file)
		}
	}
	return text
}

// expect checks the job's status, the action's code, and a piece of its message or log.
func (r *trial) expect(e ending, job, code, says string) {
	r.t.Helper()
	if e.job != job || e.code != code || !strings.Contains(e.message+e.log, says) {
		r.t.Fatalf("got %+v\nwant %s, the code %q, and the words %q", e, job, code, says)
	}
}
