package main

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAStoreThatCannotWriteLosesNothing(t *testing.T) {
	s := newServer(t).start()
	gate, log := s.home+"/gate", s.home+"/log"
	limitFileSize := func(size uint64) {
		if err := unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(gate, 0o600); err != nil {
		t.Fatal(err)
	}
	conf := inline(chainOf(shell("echo a >>"+log+"; read _ <"+gate+"; echo k=v"), shell("echo ${wf:actionData('a').k} >>"+log)), nil)
	id := s.submit("?action=start", conf)
	s.await("the first step", func() bool { return contentOf(log) != "" })

	limitFileSize(0)
	if r := s.call("POST /oozie/v2/jobs?action=start", conf); r.status != http.StatusServiceUnavailable {
		t.Errorf("a submission got %d %s", r.status, r.body)
	}
	if err := os.WriteFile(gate, []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.await("the trouble to show", func() bool { return s.call("GET /healthz", "").status == http.StatusServiceUnavailable })
	if why := s.call("GET /howdah/v1/why?run="+id, "").body; !strings.Contains(why, "store works again") {
		t.Error(why)
	}

	limitFileSize(unix.RLIM_INFINITY)
	s.awaitStatus(id, "SUCCEEDED")
	if got := contentOf(log); got != "a\nv\n" {
		t.Errorf("the steps wrote %q", got)
	}
}
