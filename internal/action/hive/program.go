package hive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/howdah-dev/howdah/internal/action"
)

// command prepares the client program. Its output is UTF-8 whatever the locale.
func (r *run) command(ctx context.Context, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, r.Program, slices.Concat(args, r.Arguments)...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // its shutdown hook ends its jobs
	command.Env = append(os.Environ(), "HADOOP_CLIENT_OPTS="+os.Getenv("HADOOP_CLIENT_OPTS")+" -Dfile.encoding=UTF-8 -Djline.terminal=jline.UnsupportedTerminal")
	if os.Getenv("LC_ALL")+os.Getenv("LC_CTYPE")+os.Getenv("LANG") == "" {
		command.Env = append(command.Env, "LC_CTYPE=C.UTF-8")
	}
	return command
}

// watch runs a program, and gives each line of its output to the log and to see. A line of more than action.MaxOutput comes in parts.
func (r *run) watch(command *exec.Cmd, see func(line string)) error {
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		return fmt.Errorf("%w; %s", err, r.Missing)
	}
	for lines := bufio.NewReaderSize(output, action.MaxOutput); err == nil; {
		var line []byte
		if line, _, err = lines.ReadLine(); err == nil {
			r.say(string(line))
			see(string(line))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	err = errors.Join(command.Wait(), err)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return action.StepExit(exit.ExitCode())
	}
	return err
}

// printed returns the values that a client has printed, which writes a NULL as that word.
func printed(texts []string) []*string {
	values := make([]*string, len(texts))
	for i := range texts {
		if texts[i] != "NULL" {
			values[i] = &texts[i]
		}
	}
	return values
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
