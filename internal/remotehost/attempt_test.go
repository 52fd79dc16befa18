package remotehost

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// hostSide returns a function that runs a line where the host's script would, with a home of its own.
func hostSide(t *testing.T) (home, start string, run func(line string) string) {
	home = filepath.Join(t.TempDir(), "a home")
	script := (&follower{Command: Command{Task: "task", Try: "1", AbandonAfter: time.Minute}}).script()
	run = func(line string) string {
		command := exec.Command("sh")
		command.Env, command.Stdin = append(os.Environ(), "HOME="+home), strings.NewReader(script+"\n"+line)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return string(out)
	}
	return home, "start " + Quote(script) + " 'echo ran; exit 3' false", run
}

func TestCommandStartsOnceHoweverOftenItIsSent(t *testing.T) {
	_, start, run := hostSide(t)
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { run(start) })
	}
	senders.Wait()
	for deadline := time.Now().Add(30 * time.Second); run("state") != "3\n"; {
		if time.Now().After(deadline) {
			t.Fatalf("the state is %s", run("state"))
		}
	}
	if run(start); run("piece log 1 100") != "an\n" {
		t.Errorf("the log is %q", run("piece log 0 100"))
	}
}

func TestCommandThatWasStoppedFirstNeverStarts(t *testing.T) {
	home, start, run := hostSide(t)
	run("halt")
	run(start)
	if files, err := os.ReadDir(home + "/.howdah/attempts/task.1"); err != nil || len(files) > 0 {
		t.Errorf("the folder holds %v: %v", files, err)
	}
}
