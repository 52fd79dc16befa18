package local_test

import "testing"

func TestACommandInheritsNothingOfTheSupervisors(t *testing.T) {
	dir := folder(t)
	newExecutor(t, dir).Run(t.Context(), "k", script(dir, "echo $(cat /proc/self/timerslack_ns) $(ls /proc/self/fd) $(grep SigBlk /proc/self/status)"), nil)
	if got, want := read(dir, "log"), "50000 0 1 2 3 SigBlk: 0000000000000000\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
