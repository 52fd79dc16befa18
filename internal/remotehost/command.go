package remotehost

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/crypto/ssh"
)

//go:embed attempt.sh
var attemptScript string

// ErrUnreachable reports a host that stayed out of reach, and ErrLost a command that ended and left no status.
var (
	ErrUnreachable = errors.New("the host cannot be reached")
	ErrLost        = errors.New("the command is lost")
)

const (
	pieceSize = 1 << 20
	// stopTimeout fits in the time that a step has between SIGTERM and SIGKILL.
	stopTimeout = 2700 * time.Millisecond
	// startTimeout is how long a claimed command may take to show a process.
	startTimeout = time.Minute
)

// Command is a script that runs detached on a host, at most once.
type Command struct {
	// Task names the work and Try this attempt at it, in letters, digits and "-". An earlier try that still runs is ended first.
	Task, Try string
	// Script is run by sh in the account's home. $0 is a file in a private folder that goes when the command has ended.
	Script string
	// Log gets the command's output, and notes on the connection. If Stdout is not nil, it gets standard output instead.
	Log, Stdout io.Writer
	// ConnectFor is how long a host that is down at the start is tried.
	ConnectFor time.Duration
	// AbandonAfter is how long the two sides may be out of touch. Then the host ends the command, and Run gives up.
	AbandonAfter time.Duration
}

// Quote makes text one word to sh.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// follower is the state of one Run.
type follower struct {
	Command
	host   *Host
	client *ssh.Client
	shell  *shell
	// sent is true once the host may have started the command, and started once it has said so.
	sent, started bool
	heard         time.Time
	offsets       map[string]int
	retries       backoff.ExponentialBackOff
	// status is -1 until the command has ended and all its output is here.
	status int
}

// Run returns the command's exit status. It reconnects as often as it must. When ctx ends, so does the command, with all that it started.
func (h *Host) Run(ctx context.Context, command Command) (int, error) {
	f := &follower{
		Command: command, host: h, heard: time.Now(), offsets: map[string]int{}, status: -1,
		retries: backoff.ExponentialBackOff{InitialInterval: 250 * time.Millisecond, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: min(15*time.Second, command.AbandonAfter/4)},
	}
	defer f.disconnect()
	err := f.persist(ctx)
	switch {
	case f.status >= 0:
		if err != nil {
			f.notef("its files stay on %s for %s: %v", h, f.AbandonAfter, err)
		}
		return f.status, nil
	case f.sent && !errors.Is(err, ErrUnreachable):
		f.stop(context.WithoutCancel(ctx))
	}
	return 0, err
}

func (f *follower) notef(format string, args ...any) {
	_, _ = fmt.Fprintf(f.Log, "howdah: "+format+"\n", args...) // there is nowhere else to say it
}

func (f *follower) persist(ctx context.Context) error {
	for {
		err := f.follow(ctx)
		switch {
		case err == nil || f.status >= 0:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrLost), errors.Is(err, ErrSetUp), !f.sent && (errors.Is(err, ErrHostKey) || errors.Is(err, ErrSignIn)):
			return err
		case !f.sent && time.Since(f.heard) > f.ConnectFor:
			return fmt.Errorf("%w, so nothing was started: %w", ErrUnreachable, err)
		case f.sent && time.Since(f.heard) > f.AbandonAfter:
			return fmt.Errorf("%w, so how the command ended is not known; if it is still alive, the host ends it about now: %w", ErrUnreachable, err)
		}
		f.disconnect()
		pause := f.retries.NextBackOff()
		f.notef("no connection to %s (%v); trying again in %s", f.host, err, pause.Round(10*time.Millisecond))
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

func (f *follower) script() string {
	return fmt.Sprintf("key=%s lease=%d\n%s", Quote(f.Task+"."+f.Try), int(f.AbandonAfter.Seconds()), attemptScript)
}

func (f *follower) disconnect() {
	if f.client != nil {
		_ = f.client.Close() // it may be broken already
	}
	f.client, f.shell = nil, nil
}

// follow does all that is left to do over one connection.
func (f *follower) follow(ctx context.Context) (err error) {
	if f.client, err = f.host.Dial(ctx); err != nil {
		return err
	}
	// The connection is of use for stopping the command, unless it hangs.
	client, returned := f.client, make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-returned:
		case <-time.After(200 * time.Millisecond):
			_ = client.Close()
		}
	})()
	if !f.started {
		if err := f.start(ctx); err != nil {
			return err
		}
	}
	if f.shell, err = openShell(f.client, f.script()); err != nil {
		f.shell = nil
		return err
	}
	if err := f.awaitEnd(ctx); err != nil {
		return err
	}
	_, err = f.shell.run("clean")
	return err
}

// start has a session of its own, since sshd gives each a process group, and that becomes the command's.
func (f *follower) start(ctx context.Context) error {
	starter, err := openShell(f.client, f.script())
	if err != nil {
		return err
	}
	defer func() { _ = starter.session.Close() }()
	if _, err = starter.run("stop_others " + Quote(f.Task+".")); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	f.sent, f.heard = true, time.Now()
	_, err = starter.run(fmt.Sprintf("start %s %s %t", Quote(f.script()), Quote(f.Script), f.Stdout != nil))
	f.started = err == nil
	return err
}

// awaitEnd asks often while there is news, and once a second when there is none.
func (f *follower) awaitEnd(ctx context.Context) error {
	const shortest, longest = 10 * time.Millisecond, time.Second
	for began, pause := time.Now(), shortest; ; pause = min(max(pause*3/2, shortest), longest) {
		// The state comes first, so that an ended command's output is whole.
		reply, err := f.shell.run("state")
		if err != nil {
			return err
		}
		f.heard = time.Now()
		f.retries.Reset()
		more, err := f.copyOutput()
		state := strings.TrimSpace(string(reply))
		status, notEnded := strconv.Atoi(state)
		switch {
		case err != nil:
			return err
		case more:
			pause = 0
		case notEnded == nil:
			f.status = status
			return nil
		case state == "gone":
			return fmt.Errorf("%w: its folder on %s is gone", ErrLost, f.host)
		case state == "lost", state == "starting" && time.Since(began) > startTimeout:
			return fmt.Errorf("%w: it left no status on %s, which may have restarted or have a full disk", ErrLost, f.host)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// copyOutput writes only pieces that arrived whole, so a lost connection neither drops nor repeats a byte.
func (f *follower) copyOutput() (more bool, err error) {
	for file, to := range map[string]io.Writer{"log": f.Log, "out": f.Stdout} {
		if to == nil {
			continue
		}
		piece, err := f.shell.run(fmt.Sprintf("piece %s %d %d", file, f.offsets[file], pieceSize))
		if err != nil {
			return false, err
		}
		_, _ = to.Write(piece) // a log that cannot be written is no reason to end the command
		f.offsets[file] += len(piece)
		more = more || len(piece) == pieceSize
	}
	return more, nil
}

// stop ends the command, or says that it could not.
func (f *follower) stop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	halted, err := f.halt(ctx)
	if !halted && ctx.Err() == nil && !errors.Is(err, ErrSetUp) {
		f.disconnect()
		halted, err = f.halt(ctx)
	}
	if !halted {
		f.notef("the command may still be alive on %s (%v); if so, the host ends it within about %s", f.host, err, f.AbandonAfter)
	}
}

func (f *follower) halt(ctx context.Context) (halted bool, err error) {
	if f.client == nil {
		if f.client, err = f.host.Dial(ctx); err != nil {
			return false, err
		}
	}
	client := f.client
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	if f.shell == nil {
		// Sent at once, the order holds even if the login takes longer than we can wait.
		if f.shell, err = openShell(client, f.script()+`[ ! -d "$dir" ] || halt || true`); err != nil {
			return false, err
		}
	}
	reply, err := f.shell.run("halt")
	if err != nil {
		return false, err
	}
	// Its last words are worth having. If they or the cleaning fail, the host cleans up by itself.
	if _, err = f.copyOutput(); err == nil && (f.started || !strings.Contains(string(reply), "barred")) {
		_, err = f.shell.run("clean")
	}
	return true, err
}
