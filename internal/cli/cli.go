// Package cli is the command line. Its commands decode, call the service, and print.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/service"
)

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported")

// usageError is a command line that makes no sense.
type usageError struct {
	command *urfave.Command
	error
}

func usagef(command *urfave.Command, format string, args ...any) error {
	return usageError{command, fmt.Errorf(format, args...)}
}

// Main runs the command line and returns its exit status.
func Main(args []string) int {
	var err error
	switch {
	case len(args) == 3 && args[1] == local.SupervisorCommand:
		err = local.Supervise(args[2])
	case len(args) == 3 && args[1] == service.StepCommand:
		return service.Step(args[2])
	case len(args) > 1 && args[1] == service.MasterCommand:
		return service.Master(args[2:])
	default:
		err = root().Run(context.Background(), normalise(args))
	}
	usage, misused := errors.AsType[usageError](err)
	_, placed := errors.AsType[diag.List](err)
	_, fromServer := errors.AsType[remoteError](err)
	_, noSuchHelp := errors.AsType[urfave.ExitCoder](err)
	switch {
	case err == nil:
		return 0
	case misused:
		printLines(os.Stderr, fmt.Sprintf("howdah: %v\nSee '%s --help'.", err, usage.command.FullName()))
		return exitUsage
	case noSuchHelp:
		printLines(os.Stderr, "howdah: "+err.Error())
		return exitUsage
	case fromServer:
		printLines(os.Stderr, "Error: "+err.Error())
	case placed:
		printLines(os.Stderr, err.Error())
	case !errors.Is(err, errReported):
		printLines(os.Stderr, "howdah: "+err.Error())
	}
	return exitFailed
}

func root() *urfave.Command {
	root := &urfave.Command{
		Name:        "howdah",
		Usage:       "run Apache Oozie workflows and schedules, unchanged and durably",
		Description: "Example:\n\n  howdah run examples/daily-report",
		Commands: []*urfave.Command{
			runCommand(), validateCommand(), evalCommand(), planCommand(), serverCommand(), jobCommand(), jobsCommand(),
			backfillCommand(), logsCommand(), whyCommand(), locksCommand(),
			doctorCommand(), adminCommand(), infoCommand(), versionCommand(), backupCommand(), restoreCommand(),
		},
		Flags: []urfave.Flag{
			&urfave.StringFlag{Name: "home", Usage: "keep state in `DIR` (default: $HOWDAH_HOME, else ~/.local/state/howdah)"},
			&urfave.BoolFlag{Name: "json", Usage: "print JSON"},
		},
		ExitErrHandler: func(context.Context, *urfave.Command, error) {},
		Action: func(_ context.Context, command *urfave.Command) error {
			if !command.Args().Present() {
				_ = urfave.ShowRootCommandHelp(command)
				return usagef(command, "name a command")
			}
			var names []string
			for _, known := range command.VisibleCommands() {
				names = append(names, known.Name)
			}
			return usagef(command, "there is no command %q%s", command.Args().First(), diag.DidYouMean(command.Args().First(), slices.Values(names)))
		},
	}
	for _, command := range append(root.Commands, root) {
		command.DisableSliceFlagSeparator = true // a comma in a -D value is part of the value
		command.HideHelpCommand = command != root
		command.OnUsageError = func(_ context.Context, command *urfave.Command, err error, _ bool) error {
			return usageError{command, err}
		}
	}
	return root
}

// normalise turns Java's -Dname=value into -D name=value, and keeps a text to evaluate,
// such as -Xmx${n}m, from being taken for a flag.
func normalise(args []string) []string {
	var kept, texts []string
	for i, arg := range args {
		define, isDefine := strings.CutPrefix(arg, "-D")
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return slices.Concat(kept, args[i:], texts)
		case isDefine && strings.Index(define, "=") > 0:
			kept = append(kept, "-D", define)
		case i > 0 && strings.HasPrefix(arg, "-") && args[i-1] != "-D" && (strings.Contains(name, "${") || strings.Contains(name, " ")):
			texts = append(texts, arg)
		default:
			kept = append(kept, arg)
		}
	}
	if len(texts) > 0 {
		kept = append(append(kept, "--"), texts...)
	}
	return kept
}

// untilSignalled returns a context that the first interrupt ends. Later ones are swallowed,
// so that an impatient second Ctrl-C does not leave steps running.
func untilSignalled(ctx context.Context) context.Context {
	// A reader that goes away, as in `howdah run | head`, must not end the run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() { cancel(fmt.Errorf("stopped by a signal (%s)", <-signals)) }()
	return ctx
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
