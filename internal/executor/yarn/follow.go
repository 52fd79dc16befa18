package yarn

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
)

const (
	// sweepInterval is how often an attempt looks for itself, in case a change went unnoticed.
	sweepInterval = 15 * time.Second
	// maxSubmissions bounds the applications for one attempt, of which all but the last never started its command.
	maxSubmissions = 3
)

// follower sees one attempt through.
type follower struct {
	*Executor
	account
	attempt Attempt
	command *Command // nil when attaching
	events  Events
	folder  staging

	// state is the latest that we know, and looked whether we know any.
	state  contents
	looked bool
	log    logCopy

	submissions int
	// failure is why the last application never started the command.
	failure string

	announced applicationID
	began     bool
	waiting   string
}

func (f *follower) run(caller context.Context) Exit {
	ctx, cancel := f.within(caller)
	defer cancel()
	exit, err := f.follow(ctx)
	switch {
	case err == nil:
	case f.life.Err() != nil:
		exit = Exit{Fate: executor.Unknown, Reason: "the executor is closed"}
	default:
		exit = f.stop(context.WithoutCancel(caller))
	}
	f.wait("")
	exit.ApplicationID = string(f.announced)
	exit.Reason = joinReasons(exit.Reason, f.log.problem())
	return exit
}

func joinReasons(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}

// follow returns an error only when ctx has ended.
func (f *follower) follow(ctx context.Context) (Exit, error) {
	for ctx.Err() == nil {
		worth := always
		if f.command != nil && !f.looked {
			worth = isPassing
		}
		var exit *Exit
		err := f.persist(ctx, worth, func() error { return f.look(ctx) })
		switch {
		case err != nil:
		case f.state.phase == ended && !f.state.interrupted:
			return f.conclude(ctx, nil)
		case f.state.application != "":
			exit, err = f.watch(ctx)
		case f.command == nil:
			return Exit{Fate: executor.NeverStarted}, nil
		case f.submissions == maxSubmissions:
			return Exit{Fate: executor.Unstartable, Reason: f.failure}, nil
		default:
			err = f.submit(ctx)
		}
		if exit != nil && err == nil {
			return *exit, nil
		} else if err != nil && ctx.Err() == nil {
			return refused(err), nil
		}
	}
	return Exit{}, ctx.Err()
}

// persist is retry that says what it is waiting for.
func (f *follower) persist(ctx context.Context, worth func(error) bool, do func() error) error {
	failed := false
	err := retry(ctx, worth, func(err error) {
		failed = true
		f.wait(err.Error() + "; trying again")
	}, do)
	if failed {
		f.wait("")
	}
	return err
}

func (f *follower) wait(reason string) {
	if reason != f.waiting && f.events.Waiting != nil {
		f.events.Waiting(reason)
	}
	f.waiting = reason
}

// look reads the staging folder, and passes on what is new in it.
func (f *follower) look(ctx context.Context) error {
	state, err := f.folder.read(ctx)
	if err != nil {
		return err
	}
	if state.phase == "" && f.state.application != "" {
		// Somebody removed the folder. That must not look like leave to start again.
		state.baton = f.state.baton
		state.phase = started
	}
	f.state, f.looked = state, true
	if state.began != 0 {
		f.announce(state.application)
	}
	if state.began != 0 && !f.began {
		f.wait("")
		if f.began = true; f.events.Began != nil {
			f.events.Began(time.UnixMilli(min(state.began, time.Now().UnixMilli()))) // the node's clock may be ahead
		}
	}
	return f.log.fetch(ctx, f.folder, state.pieces, f.attempt.Log)
}

func (f *follower) announce(id applicationID) {
	if id != f.announced && f.events.Submitted != nil {
		f.events.Submitted(string(id))
	}
	f.announced = id
}

// watch waits for the application that holds the baton. With no exit, it asks for another look.
func (f *follower) watch(ctx context.Context) (*Exit, error) {
	id := f.state.application
	folder, application := f.folders.subscribe(f.user, f.folder.Base()), f.applications.subscribe(f.user, string(id))
	defer folder.cancel()
	defer application.cancel()
	// The two are asked apart, so that logs still come while the ResourceManager is away.
	ask := time.NewTimer(sweepInterval)
	defer ask.Stop()
	if f.announced != id || f.state.interrupted {
		ask.Reset(0)
	}
	for pause := firstPause; f.state.application == id && (f.state.phase != ended || f.state.interrupted); {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-application.wake:
			ask.Reset(0)
			continue
		case <-folder.wake:
		case <-ask.C:
			report, err := f.manager.report(ctx, id)
			if err == nil && !report.alive() {
				return f.afterApplication(ctx, report)
			}
			if pause = min(2*pause, longestPause); err == nil {
				pause = firstPause
				ask.Reset(sweepInterval)
			} else {
				ask.Reset(pause)
			}
			f.describe(ctx, report, err)
		}
		if err := f.persist(ctx, always, func() error { return f.look(ctx) }); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (f *follower) describe(ctx context.Context, application report, err error) {
	switch {
	case ctx.Err() != nil:
	case err != nil:
		f.wait(err.Error() + "; trying again")
	case application.state == stateAccepted && !f.began:
		f.announce(application.id)
		f.wait(joinReasons(fmt.Sprintf("YARN has not yet started %s", application.id), application.explanation()))
	default:
		f.announce(application.id)
		f.wait("")
	}
}

// afterApplication works out what became of the command of an application that is over, or that YARN does not know.
func (f *follower) afterApplication(ctx context.Context, application report) (*Exit, error) {
	why := fmt.Sprintf("%s ended: %s", application.id, application.explanation())
	if application.state == stateAbsent {
		why = fmt.Sprintf("the ResourceManager does not know %s", application.id)
	}
	withdrawn, err := f.withdraw(ctx, application.id)
	if err != nil {
		return nil, err
	}
	if withdrawn {
		// A container that could not be set up, as when a NameNode was away, may fare better next time.
		f.failure = why
		if application.state == stateAbsent || application.state == stateFailed && f.command != nil && strings.Contains(why, "AM Container") {
			return nil, nil
		}
		f.announce(application.id)
		return &Exit{Fate: executor.Unstartable, Reason: why}, nil
	}
	if err := f.awaitEnd(ctx, f.settleTime()); err != nil || f.state.application != application.id {
		return nil, err
	}
	var earlier string
	if err := f.persist(ctx, isPassing, func() (err error) {
		earlier, err = f.manager.earlierEnd(ctx, application)
		return err
	}); ctx.Err() != nil {
		return nil, err
	}
	why = joinReasons(earlier, why)
	gone := &Exit{Fate: executor.Lost, Reason: why}
	if f.state.phase != ended && (strings.Contains(why, "*lost* node") || strings.Contains(why, "timed out")) {
		gone.Fate = executor.Unknown // the node may only be cut off
	}
	exit, err := f.conclude(ctx, gone)
	return &exit, err
}

// withdraw keeps an application from ever starting the command, unless it has.
func (f *follower) withdraw(ctx context.Context, id applicationID) (done bool, err error) {
	err = f.persist(ctx, always, func() (err error) {
		done, err = f.folder.pass(ctx, baton{phase: claimed, application: id}, baton{phase: free})
		return err
	})
	if done {
		f.state.baton = baton{phase: free}
	}
	return done, err
}

// settleTime is how long a container may outlive its application: its node learns of the end from a heartbeat.
func (f *follower) settleTime() time.Duration {
	conf := f.site.Conf
	lag := 2*conf.Int("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 1000) + conf.Int("yarn.nodemanager.sleep-delay-before-sigkill.ms", 250)
	return time.Duration(lag)*time.Millisecond + time.Second
}

// awaitEnd gives the master some time to say how the command ended.
func (f *follower) awaitEnd(ctx context.Context, patience time.Duration) error {
	folder := f.folders.subscribe(f.user, f.folder.Base())
	defer folder.cancel()
	for timeout, last := time.After(patience), false; ; {
		if err := f.persist(ctx, always, func() error { return f.look(ctx) }); err != nil || last || f.state.phase != started {
			return err
		}
		select {
		case <-folder.wake:
		case <-timeout:
			last = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// conclude returns the command's own end, or gone if it had none. It ends the children of one that failed or is being stopped.
func (f *follower) conclude(ctx context.Context, gone *Exit) (exit Exit, err error) {
	if f.state.phase == ended && !f.state.interrupted {
		exit = Exit{Fate: f.state.fate, Code: f.state.code, Signal: f.state.signal, Overflowed: f.state.overflowed}
		if err := f.persist(ctx, isPassing, func() error { return f.collect(ctx, &exit) }); err != nil {
			if ctx.Err() != nil {
				return exit, err
			}
			exit.Fate, exit.Reason = executor.Lost, "its output could not be kept: "+err.Error()
		}
	} else {
		exit = *gone
	}
	succeeded := exit.Fate == executor.Exited && exit.Code == 0 && exit.Signal == 0 && (gone == nil || !gone.Stopped)
	err = f.persist(ctx, isPassing, func() error {
		reports, err := f.manager.tagged(ctx, f.attempt.Tag)
		if err == nil && !succeeded {
			reports, err = f.manager.killChildren(ctx, f.attempt.Tag, reports)
		}
		exit.Children = childrenOf(f.state.baton, reports)
		return err
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return exit, err
	case !succeeded:
		exit.Fate = executor.Unknown
	}
	exit.Reason = joinReasons(exit.Reason, "its child applications are out of reach: "+err.Error())
	return exit, nil
}

// collect fetches what the master left beside its result.
func (f *follower) collect(ctx context.Context, exit *Exit) (err error) {
	const longestReason = 1 << 20
	if f.state.hasReason {
		var reason []byte
		reason, err = f.folder.Join(reasonFile).ReadAll(ctx, longestReason)
		exit.Reason = string(reason)
	} else if exit.Fate != executor.Exited {
		exit.Reason = "its master could not write to HDFS; see the logs of " + string(f.state.application)
	}
	if f.state.hasCapture && f.attempt.Capture != "" {
		err = cmp.Or(err, download(ctx, f.folder.Join(captureFile), f.attempt.Capture))
	}
	return err
}
