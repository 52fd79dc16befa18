package yarn

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/executor/proctree"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// killGrace is how long a process has between SIGTERM and SIGKILL.
	killGrace = 3 * time.Second
	// lingerNotice is how long background processes hold a step open before its log says so.
	lingerNotice = time.Second
	// signalLag is how much later than the command we may notice a signal that was sent to both.
	signalLag = 10 * time.Millisecond
)

// execute runs the command until all its processes are dead. The error is the reason for a fate other than Exited.
func (m *master) execute(stopping context.Context, asked *request, output *spool) (outcome result, captured []byte, err error) {
	capture := &capture{limit: asked.CaptureLimit}
	p, err := m.start(stopping, asked, output, capture)
	if err != nil {
		return result{fate: executor.Unstartable, interrupted: stopping.Err() != nil}, nil, err
	}
	outcome = p.wait(stopping, output)
	if asked.CaptureFile != "" && !asked.CaptureStdout {
		_, err := storage.LocalPath(filepath.Join(m.workDir(), asked.CaptureFile)).CopyTo(context.Background(), capture, int64(capture.limit)+1)
		if err = storage.IgnoreMissing(err); err != nil {
			outcome.fate = executor.Lost
			return outcome, nil, fmt.Errorf("its output could not be kept: %w", err)
		}
	}
	outcome.overflowed = capture.overflowed
	return outcome, capture.content, nil
}

// capture holds what is written to it, or nothing once that is more than its limit.
type capture struct {
	limit      int
	content    []byte
	overflowed bool
}

func (c *capture) Write(data []byte) (int, error) {
	if c.overflowed = c.overflowed || len(c.content)+len(data) > c.limit; c.overflowed {
		c.content = nil
	} else {
		c.content = append(c.content, data...)
	}
	return len(data), nil
}

// process is a command that has started.
type process struct {
	exited  chan syscall.WaitStatus
	readers []*os.File
	// drained closes when no process holds the command's output any more.
	drained chan struct{}
}

func (m *master) start(stopping context.Context, asked *request, output *spool, capture io.Writer) (*process, error) {
	vars, err := m.environment()
	if err != nil {
		return nil, err
	}
	if err := furnish(m.workDir(), m.container, asked, vars); err != nil {
		return nil, err
	}
	program, args := vars.expand(asked.Path), vars.expandAll(asked.Args)
	vars.set(vars.expandAll(asked.Env))
	if program, err = locate(m.workDir(), program, vars["PATH"]); err != nil {
		return nil, errors.New(joinReasons(err.Error(), asked.Missing))
	}
	if len(args) == 0 {
		args = []string{program}
	}
	sinks := []io.Writer{output}
	if asked.CaptureStdout {
		sinks = []io.Writer{io.MultiWriter(output, capture), output}
	}
	if err := stopping.Err(); err != nil {
		return nil, err
	}
	return spawn(program, args, &syscall.ProcAttr{Dir: m.workDir(), Env: vars.list()}, sinks)
}

// spawn sends standard output to the first sink, and standard error to the last.
func spawn(program string, args []string, attr *syscall.ProcAttr, sinks []io.Writer) (*process, error) {
	_ = proctree.AdoptOrphans() // without it, only YARN ends what the command leaves behind
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = nothing.Close() }()
	p := &process{exited: make(chan syscall.WaitStatus, 1), drained: make(chan struct{})}
	var copying sync.WaitGroup
	var ends []uintptr
	for _, sink := range sinks {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer func() { _ = writer.Close() }() // the command has its own by then
		p.readers, ends = append(p.readers, reader), append(ends, writer.Fd())
		copying.Go(func() { _, _ = io.Copy(sink, reader) }) // a sink never fails
	}
	attr.Files = []uintptr{nothing.Fd(), ends[0], ends[len(ends)-1]}
	pid, err := syscall.ForkExec(program, args, attr)
	if errors.Is(err, syscall.ENOEXEC) {
		// A script with no #! line is the shell's, as execvp has it.
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", program}, args[1:]...), attr)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(program), err)
	}
	go func() {
		copying.Wait()
		close(p.drained)
	}()
	go p.reap(pid)
	return p, nil
}

// reap also buries the orphans that we adopt.
func (p *process) reap(leader int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == leader {
			p.exited <- status
		} else if errors.Is(err, syscall.ECHILD) {
			return
		}
	}
}

// wait waits, as Oozie does, also for background processes that still hold the command's output.
func (p *process) wait(stopping context.Context, output *spool) (outcome result) {
	var status syscall.WaitStatus
	var notice <-chan time.Time
	for exited, drained, stop := p.exited, p.drained, stopping.Done(); exited != nil || drained != nil; {
		select {
		case status = <-exited:
			exited, notice = nil, time.After(lingerNotice)
		case <-drained:
			drained = nil
		case <-notice:
			output.note("the command has exited; waiting for background processes that still hold its output")
		case <-stop:
			stop = nil
			p.interrupt()
		}
	}
	// A script may answer SIGTERM with status 0, which is no success.
	outcome.interrupted = !sleep(stopping, signalLag)
	if left := proctree.Kill(proctree.Descendants, killGrace); left > 0 && !outcome.interrupted {
		output.note(fmt.Sprintf("ended %d process(es) that the step left behind", left))
	}
	if outcome.code = status.ExitStatus(); status.Signaled() {
		outcome.signal = int(status.Signal())
	}
	return outcome
}

// interrupt ends the command's processes. YARN has sent SIGTERM to those in our group, and a second would hit their clean-up.
func (p *process) interrupt() {
	pids, _ := proctree.Descendants() // any that are missed are killed below
	for _, pid := range pids {
		if group, _ := syscall.Getpgid(pid); group != syscall.Getpgrp() {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	}
	for deadline := time.Now().Add(killGrace); len(pids) > 0 && time.Now().Before(deadline); pids, _ = proctree.Descendants() {
		time.Sleep(20 * time.Millisecond)
	}
	proctree.Kill(proctree.Descendants, 0)
	for _, reader := range p.readers { // something outside the container may hold the pipe
		_ = reader.SetReadDeadline(time.Now().Add(lingerNotice))
	}
}
