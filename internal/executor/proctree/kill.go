package proctree

import (
	"syscall"
	"time"
)

// Kill asks processes to end, forces those that have not after the grace period, and returns
// once all are dead. It lists them again each time round, since they may still be forking.
func Kill(members func() ([]int, error), grace time.Duration) (found int) {
	deadline := time.Now().Add(grace)
	asked := false
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		pids, err := members()
		if err == nil && len(pids) == 0 {
			return found
		}
		found = max(found, len(pids))
		for _, pid := range pids {
			// One that has just ended gives an error; so does another user's, which is then waited for.
			switch {
			case !time.Now().Before(deadline):
				_ = syscall.Kill(pid, syscall.SIGKILL)
			case !asked: // only once, so as not to hit what a script runs to clean up
				_ = syscall.Kill(pid, syscall.SIGTERM)
				_ = syscall.Kill(pid, syscall.SIGCONT)
			}
		}
		asked = asked || err == nil
		time.Sleep(pause)
	}
}
