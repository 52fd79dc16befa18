package service

import (
	"context"
	"fmt"
	"time"

	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// lockSettings are the howdah.lock properties. A negative duration is no limit.
type lockSettings struct {
	name          string
	wait, maxHold time.Duration
}

func readLockSettings(conf props.Map) (settings lockSettings, err error) {
	settings = lockSettings{name: conf.Get("howdah.lock"), wait: -1, maxHold: -1}
	for property, duration := range map[string]*time.Duration{"howdah.lock.wait": &settings.wait, "howdah.lock.max-hold": &settings.maxHold} {
		if text := conf.Get(property); text != "" {
			if *duration, err = model.ParseDuration(text); err != nil {
				return settings, fmt.Errorf("%s: %w", property, err)
			}
		}
	}
	return settings, nil
}

// holdLock waits for the job's lock, if it has one. The context that it returns ends when the lock has been held too long.
func (run *session) holdLock(ctx context.Context, conf props.Map) (context.Context, func(), error) {
	settings, err := readLockSettings(conf)
	if err != nil || settings.name == "" {
		return ctx, func() {}, err
	}
	lock, err := run.Home.Queue(settings.name, run.dir.ID, local.IsSupervising)
	if err != nil {
		return nil, nil, fmt.Errorf("lock %q: %w", settings.name, err)
	}
	release := func() { _ = lock.Release() } // the end of the process releases it too
	waiting, stopWaiting := ctx, func() {}
	if settings.wait >= 0 {
		waiting, stopWaiting = context.WithTimeoutCause(ctx, settings.wait, fmt.Errorf("gave up after %s", settings.wait))
	}
	defer stopWaiting()
	holder := ""
	err = lock.Wait(waiting, func(id string) {
		holder = id
		run.Watcher.Notice(fmt.Sprintf("waiting for lock %q, held by run %s", settings.name, holder))
	})
	if err != nil {
		release()
		return nil, nil, fmt.Errorf("lock %q is held by run %s: %w", settings.name, holder, err)
	}
	if settings.maxHold <= 0 {
		return ctx, release, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, settings.maxHold, fmt.Errorf("it held lock %q for longer than %s", settings.name, settings.maxHold))
	return ctx, func() { cancel(); release() }, nil
}
