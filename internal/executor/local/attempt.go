package local

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/proctree"
)

const (
	// killGrace is how long a process has between SIGTERM and SIGKILL.
	killGrace = 3 * time.Second
	// lingerNotice is how long background processes hold a step open before its log says so.
	lingerNotice = time.Second
	// inheritedPoll is how often processes that are not our children, and so cannot be waited for, are looked for.
	inheritedPoll = 100 * time.Millisecond
)

// attempt is one command under supervision.
type attempt struct {
	entry
	family   proctree.Family
	stop     chan struct{}
	stopping bool
}

// run claims the key, starts the command, and returns once all its processes are dead.
func (a *attempt) run(command *Command, journal *journal, reaper *reaper) Exit {
	if err := a.outwaitFullDisk(func() error { return journal.append(a.entry) }); err != nil {
		return Exit{Fate: executor.Unstartable, Stopped: IsDiskFull(err), Reason: err.Error()}
	}
	out, err := newOutput(command)
	if err != nil {
		return Exit{Fate: executor.Unstartable, Reason: err.Error()}
	}
	a.family.Group = proctree.NewGroup()
	defer a.family.Group.Remove()
	exited, err := a.start(command, out, reaper)
	drained := out.drain()
	if err != nil {
		<-drained
		return Exit{Fate: executor.Unstartable, Reason: err.Error()}
	}
	_ = journal.append(a.entry) // without the pid, the next supervisor goes by the marker

	exit := Exit{PID: a.PID}
	var status syscall.WaitStatus
	select {
	case status = <-exited:
		exit.Stopped = !a.awaitOutput(out, drained)
	case <-a.stop:
		// One that ended by itself just now keeps its own outcome, or a rerun would do its work twice.
		exit.Stopped = proctree.Kill(a.family.Members, killGrace) > 0
		status = <-exited
	}
	if exit.Code = status.ExitStatus(); status.Signaled() {
		exit.Signal = int(status.Signal())
	}
	if reaper.mayHaveOrphans() {
		if left := proctree.Kill(a.family.Members, killGrace); left > 0 && !exit.Stopped {
			out.note(fmt.Sprintf("ended %d process(es) that the step left behind", left))
		}
	}
	out.close(drained, &exit)
	if command.Capture != "" && !exit.Overflowed {
		if err := a.outwaitFullDisk(func() error { return os.WriteFile(command.Capture, out.captured, 0o600) }); err != nil {
			exit.Fate, exit.Stopped, exit.Reason = executor.Lost, IsDiskFull(err), "its output could not be kept: "+err.Error()
		}
	}
	return exit
}

// IsDiskFull reports whether an error would go away if room were made.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// outwaitFullDisk tries a write until there is room for it, or the attempt is stopped. A step must not fail for our own files.
func (a *attempt) outwaitFullDisk(write func() error) error {
	for {
		err := write()
		if !IsDiskFull(err) {
			return err
		}
		select {
		case <-a.stop:
			return err
		case <-time.After(time.Second):
		}
	}
}

func (a *attempt) start(command *Command, out *output, reaper *reaper) (<-chan syscall.WaitStatus, error) {
	attr := &syscall.ProcAttr{
		Dir:   command.Dir,
		Env:   append(command.Env, proctree.MarkerVariable+"="+a.family.Marker),
		Files: []uintptr{uintptr(syscall.Stdin), uintptr(out.stdout), uintptr(out.stderr)},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	}
	a.family.Group.Place(attr.Sys)
	pid, exited, err := reaper.start(command.Path, command.Args, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		// A script with no #! line is the shell's, as execvp has it.
		pid, exited, err = reaper.start("/bin/sh", append([]string{"sh", command.Path}, command.Args[1:]...), attr)
	}
	a.PID, a.Born = pid, proctree.Now()
	a.family.Leader, a.family.Born = a.PID, a.Born
	return exited, err
}

// awaitOutput waits, as Oozie does, for background processes that still hold the step's output:
// killing them would report success for work that was cut short. It returns false if a stop killed them.
func (a *attempt) awaitOutput(out *output, drained <-chan struct{}) bool {
	for notice := time.After(lingerNotice); ; {
		select {
		case <-drained:
			return true
		case <-a.stop:
			return proctree.Kill(a.family.Members, killGrace) == 0
		case <-notice:
			out.note("the command has exited; waiting for background processes that still hold its output")
		}
	}
}

// outlast waits for the processes of an attempt whose own supervisor died.
func (a *attempt) outlast() Exit {
	a.family.Leader, a.family.Born = a.PID, a.Born
	exit := Exit{Fate: executor.Lost, PID: a.PID, Reason: "its supervisor died before it ended"}
	for {
		if members, err := a.family.Members(); err == nil && len(members) == 0 {
			return exit
		}
		select {
		case <-a.stop:
			proctree.Kill(a.family.Members, killGrace)
			exit.Stopped = true
		case <-time.After(inheritedPoll):
		}
	}
}
