package yarn

import (
	"context"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
)

const (
	// stopPatience is how long a master has to stop its command gently, before YARN does it.
	stopPatience = 10 * time.Second
	// glance bounds a use of HDFS that a kill can do without.
	glance = 5 * time.Second
)

// stop ends an attempt whose context has been cancelled.
func (f *follower) stop(detached context.Context) Exit {
	ctx, cancel := f.within(detached)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, f.options.StopTimeout)
	defer cancel()
	briefly := func(limit time.Duration, do func(context.Context) error) bool {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return do(ctx) == nil
	}

	seen := briefly(glance, f.look)
	id := f.state.application
	if id == "" && (f.looked || f.command != nil) {
		return Exit{Fate: executor.NeverStarted, Stopped: true}
	}
	if f.state.phase == claimed && seen {
		briefly(glance, func(ctx context.Context) error {
			if withdrawn, err := f.withdraw(ctx, id); withdrawn || err != nil {
				return err
			}
			return f.look(ctx)
		})
	}
	if f.state.phase == free {
		// Its master will refuse to start the command, so this only saves it a place in the queue.
		briefly(glance, func(ctx context.Context) error { return f.manager.killTagged(ctx, f.attempt.Tag) })
		return Exit{Fate: executor.NeverStarted, Stopped: true}
	}
	if f.state.phase == started && seen && briefly(glance, func(ctx context.Context) error { return f.manager.terminate(ctx, id) }) {
		briefly(stopPatience+glance, func(ctx context.Context) error { return f.awaitEnd(ctx, stopPatience) })
	}
	if f.state.phase != ended {
		if err := f.persist(ctx, isPassing, func() error { return f.manager.killTagged(ctx, f.attempt.Tag) }); err != nil {
			return Exit{Fate: executor.Unknown, Reason: "it could not be killed: " + err.Error()}
		}
		briefly(f.settleTime()+glance, func(ctx context.Context) error { return f.awaitEnd(ctx, f.settleTime()) })
	}
	// One that ended by itself just now keeps its own outcome, or a rerun would do its work twice.
	exit, err := f.conclude(ctx, &Exit{Fate: executor.Exited, Code: f.state.code, Signal: f.state.signal, Stopped: true})
	if err != nil {
		return Exit{Fate: executor.Unknown, Reason: "its child applications could not be killed: " + err.Error()}
	}
	exit.Stopped = exit.Stopped && exit.Fate != executor.Unknown
	return exit
}
