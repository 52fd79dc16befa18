package local_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/local"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == local.SupervisorCommand {
		fmt.Fprintln(os.Stderr, local.Supervise(os.Args[2]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// folder returns one whose name is too long for a socket's address.
func folder(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "gate"), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func newExecutor(t *testing.T, dir string) *local.Executor {
	e, err := local.New(dir, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func script(dir, text string) *local.Command {
	return &local.Command{Path: "/bin/sh", Args: []string{"sh", "-c", text}, Dir: dir, Log: filepath.Join(dir, "log")}
}

func read(dir, name string) string {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	return string(content)
}

func TestAKeyStartsOnceAndItsStatusOutlivesItsClient(t *testing.T) {
	dir := folder(t)
	command := script(dir, "echo started >>starts; read _ <gate; exit 7")
	first := newExecutor(t, dir)
	if exit := first.Run(t.Context(), "k", command, func(time.Time) { go first.Close() }); exit.Fate != executor.Unknown {
		t.Fatalf("a closed executor said %+v", exit)
	}
	second := newExecutor(t, dir)
	open := func(time.Time) { _ = os.WriteFile(filepath.Join(dir, "gate"), []byte("\n"), 0o600) }
	attached := second.Attach(t.Context(), "k", first.Place(), open)
	second.Close()
	again := newExecutor(t, dir).Run(t.Context(), "k", command, nil)
	if attached.Code != 7 || again != attached || read(dir, "starts") != "started\n" {
		t.Errorf("got %+v, then %+v, after %q", attached, again, read(dir, "starts"))
	}
}

func TestAttachingToWhatLeftNoStatus(t *testing.T) {
	e := newExecutor(t, folder(t))
	host, _, _ := strings.Cut(e.Place(), "/")
	for place, want := range map[string]executor.Fate{e.Place(): executor.NeverStarted, host + "/earlier boot": executor.Lost, "elsewhere/boot": executor.Unknown} {
		if exit := e.Attach(t.Context(), "k", place, nil); exit.Fate != want {
			t.Errorf("%s: got %+v, want %d", place, exit, want)
		}
	}
}

func TestOutput(t *testing.T) {
	dir := folder(t)
	command := script(dir, "echo one >&2; echo two >/dev/stderr; (echo late) & echo=1")
	command.Capture, command.CaptureLimit = filepath.Join(dir, "out"), 5
	exit := newExecutor(t, dir).Run(t.Context(), "k", command, nil)
	if log := read(dir, "log"); exit.Overflowed || read(dir, "out") != "late\n" || !strings.Contains(log, "one\n") || len(log) != 13 {
		t.Errorf("got %+v with %q and %q", exit, read(dir, "out"), log)
	}
}

func TestStoppingOneAttemptSparesAnother(t *testing.T) {
	dir := folder(t)
	e := newExecutor(t, dir)
	began, spared := make(chan struct{}), make(chan local.Exit)
	go func() {
		spared <- e.Run(t.Context(), "spared", script(dir, "(cat gate &) | grep -q open"), func(time.Time) { close(began) })
	}()
	<-began
	ctx, cancel := context.WithCancel(t.Context())
	stopped := e.Run(ctx, "stopped", script(dir, "sleep 600"), func(time.Time) { cancel() })
	if err := os.WriteFile(filepath.Join(dir, "gate"), []byte("open\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if other := <-spared; !stopped.Stopped || stopped.Code == 0 || other.Stopped || other.Code != 0 {
		t.Errorf("got %+v and %+v", stopped, other)
	}
}
