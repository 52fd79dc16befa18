package process

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage/script"
)

// How a Step reports that its program never started.
const (
	unstartableStatus = 127
	unstartableSign   = "howdah: the command could not be started: "
)

// Command is a program that a Step becomes, once it has done what can be done only on the program's machine.
type Command struct {
	Path, Missing string
	// Args are bytes because JSON would spoil text that is not UTF-8.
	Args            [][]byte
	Conf            props.Map
	Notes           []string
	ResourceManager string
	OnCluster       bool
	// WholeConf gives Hadoop's clients all of Conf, where they otherwise get its tags.
	WholeConf bool
}

// Request is what a type hands to its Step. It embeds a Command.
type Request interface {
	command() *Command
	// Complete does the type's own part of the set-up, and returns the arguments.
	Complete(args []string) ([]string, error)
}

func (c *Command) command() *Command { return c }

// Complete implements Request.
func (*Command) Complete(args []string) ([]string, error) { return args, nil }

// Exec is the Step of a type whose request is an R. It returns only if the program cannot start.
func Exec[R any, P interface {
	*R
	Request
}](ctx context.Context, content []byte) error {
	request := P(new(R))
	err := json.Unmarshal(content, request)
	if err == nil {
		err = become(ctx, request)
	}
	fmt.Fprintln(os.Stderr, unstartableSign+err.Error())
	return action.StepExit(unstartableStatus)
}

func become(ctx context.Context, request Request) error {
	c := request.command()
	for _, note := range c.Notes {
		fmt.Fprintln(os.Stderr, "howdah: "+note)
	}
	if err := c.configureClients(); err != nil {
		return err
	}
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = Resolve(string(arg))
	}
	args, err := request.Complete(args)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	program, err := runnable(Resolve(c.Path))
	if err == nil {
		err = syscall.Exec(program, args, os.Environ())
	}
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, args[1:]...), os.Environ())
	}
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%s: %v; %s", Resolve(c.Path), err, c.Missing), "; "))
}

// runnable finds a program, and mends it if it was shipped.
func runnable(program string) (string, error) {
	if !strings.Contains(program, "/") {
		return LookPath(program, os.Getenv("PATH"))
	}
	if info, err := os.Stat(program); err != nil || !info.Mode().IsRegular() || !strings.HasPrefix(program, workingFolder()+"/") {
		return program, err
	}
	if _, err := exec.LookPath(program); err != nil {
		if err := os.Chmod(program, 0o700); err != nil {
			return "", err
		}
	}
	return program, script.Mend(program, true)
}

func workingFolder() string {
	dir, _ := filepath.Abs(".") // a process whose folder is gone fails at its first file
	return dir
}

// Resolve replaces the marks of action.Deferred with this process's values.
func Resolve(text string) string {
	return action.Expand(text, func(variable string) string {
		if variable == "PWD" {
			return workingFolder()
		}
		return os.Getenv(variable)
	})
}

// ErrorCodes makes a type's ErrorCode from the codes of its program, by adding that of a program that never started.
func ErrorCodes(ofProgram func(status int, endOfLog string) string) func(int, string) string {
	return func(status int, endOfLog string) string {
		if status == unstartableStatus && strings.Contains(endOfLog, unstartableSign) {
			return action.CodeLaunch
		}
		return ofProgram(status, endOfLog)
	}
}
