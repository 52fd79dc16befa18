//go:build integration

package yarn

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == MasterCommand {
		os.Exit(Master(os.Args[2:], func(site *hadoop.Site) (storage.Remotes, error) { return remote.New(site), nil }))
	}
	os.Exit(m.Run())
}

// rig is an executor and one attempt. The cluster's node is this machine, so a command can leave marks in dir.
type rig struct {
	*testing.T
	*Executor
	account
	attempt Attempt
	dir     string
}

func setup(t *testing.T) *rig {
	return setupWith(t, hadoop.Options{ConfDir: testcluster.Hadoop(t).ConfDir})
}

func setupWith(t *testing.T, options hadoop.Options) *rig {
	site, err := hadoop.Open(options)
	must(t, err)
	r := &rig{T: t, Executor: New(site, remote.New(site), Options{}), dir: t.TempDir()}
	r.account, err = r.Executor.account("alice")
	must(t, err)
	r.attempt = Attempt{Key: rand.Text() + "/1", User: "alice", Tag: "Test-" + rand.Text(), Log: filepath.Join(r.dir, "log"), Capture: filepath.Join(r.dir, "capture")}
	t.Cleanup(func() {
		r.Forget(r.attempt)
		r.Close()
	})
	return r
}

func (r *rig) script(text string) *Command {
	return &Command{Path: "bash", Args: []string{"bash", "-c", text}, Env: []string{"MARKS=" + r.dir}, MemoryMB: 512}
}

func (r *rig) run(command *Command) Exit {
	return r.Executor.Run(r.Context(), r.attempt, command, Events{})
}

func (r *rig) start(ctx context.Context, attempt Attempt, command *Command) <-chan Exit {
	done, executor := make(chan Exit, 1), r.Executor
	go func() { done <- executor.Run(ctx, attempt, command, Events{}) }()
	return done
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(content)
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); sleep(r.Context(), 50*time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("%s never came; the log is %q", what, r.read("log"))
		}
	}
}

func (r *rig) awaitStart() {
	r.Helper()
	r.await("its first line", func() bool { return strings.Contains(r.read("log"), "waiting") })
}

func (r *rig) wantFinal(id string, want int64) {
	r.Helper()
	var got int64
	r.await("the final status", func() bool {
		reply, _ := r.manager.Call(r.Context(), "getApplicationReport", wire.Message{}.Bytes(1, applicationID(id).message()))
		got = reply.Message(1).Int(13)
		return got != 0
	})
	if got != want {
		r.Errorf("the final status is %d, want %d", got, want)
	}
}

func (r *rig) want(exit Exit, fate executor.Fate, code int, log string) {
	r.Helper()
	if exit.Fate != fate || exit.Code != code || r.read("log") != log {
		r.Fatalf("got %+v and the log %q, want fate %d, code %d and %q", exit, r.read("log"), fate, code, log)
	}
}

const waitForGo = `echo waiting; until [ -e "$MARKS/go" ] || [ ! -d "$MARKS" ]; do sleep 0.2; done; `

func (r *rig) release() { must(r.T, os.WriteFile(filepath.Join(r.dir, "go"), nil, 0o600)) }

func TestClusterRunsACommandOnceWithItsTextUntouched(t *testing.T) {
	t.Parallel()
	r := setup(t)
	const odd = "$HOME `id` \"'{{PWD}} <LOG_DIR> 数据 \xff"
	command := r.script(`echo ran >>"$MARKS/runs"; printf '%s|%s|%s|%s' "$0" "$ODD" "$HADOOP_USER_NAME" "$HADOOP_TOKEN_FILE_LOCATION"
		[ "$1" = "$PWD" ] && [ "$(cat note)" = "$PWD" ] && [[ $CLASSPATH = "$PWD:"*share/hadoop* ]] && exit 3`)
	command.Args, command.Env = append(command.Args, odd, "\x00PWD\x00"), append(command.Env, "ODD="+odd)
	command.Written, command.CaptureStdout, command.CaptureLimit, command.Queue = map[string][]byte{"note": []byte("\x00PWD\x00")}, true, 1000, "etl"
	want := odd + "|" + odd + "|alice|"
	exit := r.run(command)
	r.want(exit, executor.Exited, 3, want)
	r.wantFinal(exit.ApplicationID, finalFailed)
	r.want(r.run(command), executor.Exited, 3, want)
	r.want(r.Attach(t.Context(), r.attempt, Events{}), executor.Exited, 3, want)
	if r.read("runs") != "ran\n" || r.read("capture") != want {
		t.Errorf("runs %q, capture %q", r.read("runs"), r.read("capture"))
	}
	if info, err := r.staging(r.attempt.Key).Stat(t.Context()); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the staging folder is %v, %v", info, err)
	}
}

func TestClusterShipsFiles(t *testing.T) {
	t.Parallel()
	r := setup(t)
	scratch := r.home.Dir().Join("test-" + rand.Text())
	t.Cleanup(func() { must(t, scratch.FS.RemoveAll(context.WithoutCancel(t.Context()), scratch.Name)) })
	for name, content := range map[string]string{"in 100%41 place/plain.txt": "a", "$(odd) 名\".txt": "b", "folder/sub/c": "c", "windows.sh": "\uFEFFprintf d\r\n"} {
		must(t, put(t.Context(), scratch.Join(name), writing([]byte(content))))
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, _ := archive.Create("bin/run")
	_, _ = entry.Write([]byte("#!/bin/sh\r\ncat plain.txt 'o $d' lib/folder/sub/c\r\n./windows.sh\r\necho k=v >out\r\n"))
	must(t, errors.Join(archive.Close(), os.WriteFile(filepath.Join(r.dir, "my tools.zip"), packed.Bytes(), 0o600)))
	exit := r.run(&Command{Path: "tools/bin/run", CaptureFile: "out", CaptureLimit: 4, Files: []File{
		{Source: scratch.Join("in 100%41 place/plain.txt"), Name: "plain.txt"}, {Source: scratch.Join("$(odd) 名\".txt"), Name: "o $d"},
		{Source: scratch.Join("folder"), Name: "lib/folder"}, {Source: scratch.Join("windows.sh"), Name: "windows.sh"},
		{Source: storage.LocalPath(filepath.Join(r.dir, "my tools.zip")), Name: "tools", Unpack: true},
	}})
	r.want(exit, executor.Exited, 0, "abcd")
	r.wantFinal(exit.ApplicationID, finalSucceeded)
	if r.read("capture") != "k=v\n" {
		t.Errorf("capture %q", r.read("capture"))
	}
}

func TestClusterSaysWhyACommandCannotStart(t *testing.T) {
	t.Parallel()
	for want, command := range map[string]*Command{
		"; install it":       {Path: "no-such-program", Missing: "install it"},
		"unknown queue":      {Path: "true", Queue: "no-such-queue"},
		"maximum":            {Path: "true", MemoryMB: 1 << 20},
		"fetch /no/such/one": {Path: "true", Files: []File{{Source: storage.LocalPath("/no/such/one"), Name: "x"}}},
	} {
		exit := setup(t).run(command)
		if exit.Fate != executor.Unstartable || !strings.Contains(exit.Reason, want) || command.Files != nil && !errors.Is(exit.Err, fs.ErrNotExist) {
			t.Errorf("got %+v, want %q", exit, want)
		}
	}
}

func TestClusterKillEndsTheCommandAndItsChildren(t *testing.T) {
	t.Parallel()
	r := setup(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := r.start(ctx, r.attempt, r.script(`trap 'sleep 1; echo cleaned; exit 0' TERM; setsid sleep 300 & echo $! >"$MARKS/pid"; echo waiting; wait`))
	r.awaitStart()
	child, err := r.manager.newApplication(ctx)
	must(t, err)
	const unmanaged = 7
	must(t, r.manager.submit(ctx, wire.Message{}.Bytes(1, child.message()).Bytes(5, nil).Bool(unmanaged, true).Text(12, strings.ToLower(r.attempt.Tag))))
	cancel()
	exit := <-done
	r.want(exit, executor.Exited, 0, "waiting\ncleaned\n")
	pid, _ := strconv.Atoi(strings.TrimSpace(r.read("pid")))
	if !exit.Stopped || len(exit.Children) != 1 || exit.Children[0] != string(child) || syscall.Kill(pid, 0) == nil {
		t.Errorf("got %+v, or process %d lives", exit, pid)
	}
	r.wantFinal(exit.ApplicationID, finalKilled)
	r.wantFinal(string(child), finalKilled)
}

func TestClusterAnApplicationKilledFromOutsideIsLost(t *testing.T) {
	t.Parallel()
	r := setup(t)
	done := r.start(t.Context(), r.attempt, r.script(`trap 'exit 0' TERM; exec 2>/dev/null; `+waitForGo))
	r.awaitStart()
	must(t, r.KillTagged(t.Context(), "alice", r.attempt.Tag))
	if exit := <-done; exit.Fate != executor.Lost || exit.Stopped || !strings.Contains(exit.Reason, "killed by user alice") {
		t.Errorf("got %+v", exit)
	}
}

func TestClusterAttachGoesOnFromWhereTheServerDied(t *testing.T) {
	t.Parallel()
	r := setup(t)
	r.want(r.Attach(t.Context(), r.attempt, Events{}), executor.NeverStarted, 0, "")

	// The server died between claiming and submitting.
	folder := r.staging(r.attempt.Key)
	must(t, folder.create(t.Context()))
	_, err := folder.pass(t.Context(), baton{phase: free}, baton{phase: claimed, application: "application_1_0001"})
	must(t, err)
	r.want(r.Attach(t.Context(), r.attempt, Events{}), executor.NeverStarted, 0, "")

	done := r.start(t.Context(), r.attempt, r.script(waitForGo+"echo done"))
	r.awaitStart()
	r.Close()
	r.want(<-done, executor.Unknown, 0, "waiting\n")
	r.Executor = New(r.site, r.remotes, Options{})
	r.want(r.Attach(t.Context(), r.attempt, Events{Began: func(time.Time) { r.release() }}), executor.Exited, 0, "waiting\ndone\n")
}

func TestClusterRivalsStartOneCommand(t *testing.T) {
	t.Parallel()
	r := setup(t)
	var rivals sync.WaitGroup
	for range 3 {
		rivals.Go(func() {
			if exit := r.run(r.script(`echo ran >>"$MARKS/runs"; exit 7`)); exit.Code != 7 {
				t.Errorf("got %+v", exit)
			}
		})
	}
	if rivals.Wait(); r.read("runs") != "ran\n" {
		t.Errorf("runs %q", r.read("runs"))
	}
}

func TestClusterAttemptsShareOneCopyOfAFile(t *testing.T) {
	r := setup(t)
	source := filepath.Join(r.dir, "large")
	must(t, os.WriteFile(source, bytes.Repeat([]byte(rand.Text()), 1<<20), 0o600))
	command := r.script(`readlink large >>"$MARKS/copies"`)
	command.Files = []File{{Source: storage.LocalPath(source), Name: "large"}}
	const count = 20
	var attempts sync.WaitGroup
	for i := range count {
		attempts.Go(func() {
			attempt := Attempt{Key: r.attempt.Key + strconv.Itoa(i), User: "alice"}
			defer r.Forget(attempt)
			if exit := <-r.start(t.Context(), attempt, command); exit.Fate != executor.Exited || exit.Code != 0 {
				t.Errorf("got %+v", exit)
			}
		})
	}
	attempts.Wait()
	if copies := strings.Fields(r.read("copies")); len(copies) != count || len(slices.Compact(copies)) != 1 {
		t.Errorf("the attempts saw %q", copies)
	}
}

func TestClusterFailoverNeitherEndsNorRepeatsACommand(t *testing.T) {
	r := setup(t)
	done := r.start(t.Context(), r.attempt, r.script(waitForGo+"echo done"))
	r.awaitStart()
	testcluster.Hadoop(t).Control(t, "failover", "yarn")
	testcluster.Hadoop(t).Control(t, "failover", "hdfs")
	r.release()
	exit := <-done
	r.want(exit, executor.Exited, 0, "waiting\ndone\n")
	r.wantFinal(exit.ApplicationID, finalSucceeded)
}

func TestClusterAnOutageIsShownAndOutwaited(t *testing.T) {
	t.Parallel()
	// A relay that is closed at first stands between us and the ResourceManagers' ports.
	cluster := testcluster.Hadoop(t)
	conf, err := hadoop.ReadConf(cluster.ConfDir)
	must(t, err)
	var open atomic.Bool
	values := map[string]string{}
	for _, name := range conf.Names() {
		if values[name] = conf.Get(name); slices.Contains(cluster.ResourceManagers, values[name]) {
			values[name] = relay(t, values[name], &open)
		}
	}
	r := setupWith(t, hadoop.Options{Conf: hadoop.NewConf(values)})
	var reasons []string
	exit := r.Executor.Run(t.Context(), r.attempt, r.script("echo ran"), Events{Waiting: func(reason string) {
		reasons = append(reasons, reason)
		open.Store(true)
	}})
	r.want(exit, executor.Exited, 0, "ran\n")
	if len(reasons) < 2 || !strings.HasPrefix(reasons[0], "the ResourceManager cannot be reached") || reasons[len(reasons)-1] != "" {
		t.Errorf("it waited for %q", reasons)
	}
}

func relay(t *testing.T, to string, open *atomic.Bool) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pour := func(from, to net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", to)
			if err != nil || !open.Load() {
				_ = near.Close()
			}
			if err == nil {
				go pour(near, far)
				go pour(far, near)
			}
		}
	}()
	return listener.Addr().String()
}

func TestClusterWithKerberos(t *testing.T) {
	cluster := testcluster.Kerberos(t)
	t.Setenv("KRB5_CONFIG", cluster.Krb5Conf)
	r := setupWith(t, hadoop.Options{ConfDir: cluster.ConfDir, Keytab: cluster.Keytab("howdah")})
	must(t, r.Check(t.Context(), "alice"))
	exit := r.run(r.script(`! grep -q YARN_AM_RM "$HADOOP_TOKEN_FILE_LOCATION" && hdfs dfs -stat %u .howdah/attempts 2>err || cat err`))
	r.want(exit, executor.Exited, 0, "alice\n")
	r.wantFinal(exit.ApplicationID, finalSucceeded)
}

// The cluster's own time runs from the submission to the start of the master's process, and is left out.
func TestClusterOverhead(t *testing.T) {
	r := setup(t)
	for try := range 4 {
		r.Forget(r.attempt)
		r.attempt.Key += "x"
		command := r.script(`read -r now _ </proc/uptime; awk -v now=$now '/VmHWM/ {print $2} NF > 30 {print int(now*1000 - $22*10)}' /proc/$PPID/status /proc/$PPID/stat`)
		command.CaptureStdout, command.CaptureLimit = true, 100
		var submitted, began time.Time
		asked := time.Now()
		exit := r.Executor.Run(t.Context(), r.attempt, command, Events{Submitted: func(string) { submitted = time.Now() }, Began: func(at time.Time) { began = at }})
		figures := strings.Fields(r.read("capture"))
		if exit.Fate != executor.Exited || len(figures) != 2 {
			t.Fatalf("got %+v, %q", exit, figures)
		}
		t.Logf("try %d: %v to submit, %s ms in the master before the command, %v from its start to our return, %v in all; the master holds %s KiB",
			try, submitted.Sub(asked), figures[1], time.Since(began), time.Since(asked), figures[0])
		if kib, _ := strconv.Atoi(figures[0]); kib > 128<<10 {
			t.Errorf("the master holds %d KiB", kib)
		}
	}
}
