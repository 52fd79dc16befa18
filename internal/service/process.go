package service

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// heapSlack is how much garbage may gather between collections, until the heap is over three times that.
const heapSlack = 32 << 20

// watchProcess looks each second at what the process is not told of.
func (s *Server) watchProcess(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// The wall clock has been set, or the machine has slept.
		now := time.Now()
		if jump := now.Round(0).Sub(last.Round(0)) - now.Sub(last); jump.Abs() > 100*time.Millisecond {
			s.log.Warn("the clock jumped", "by", jump.Round(time.Millisecond))
			s.engine.ClockJumped()
		}
		last = now
		paceCollector()
	}
}

// paceCollector keeps a large heap, which is mostly schedules that stay, from doubling between collections.
func paceCollector() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	percent := min(100, max(30, 100*heapSlack/int(sample[0].Value.Uint64()+1))) / 10 * 10
	if os.Getenv("GOGC") == "" && percent != int(sample[1].Value.Uint64()) {
		debug.SetGCPercent(percent)
	}
}
