package cli

import (
	"context"
	"errors"
	"os"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/service"
)

func runCommand() *urfave.Command {
	return &urfave.Command{
		Name:      "run",
		Usage:     "run one workflow to its end, with no server",
		ArgsUsage: "[PATH]",
		Description: "PATH is an application's folder or its workflow.xml. Without it, the properties name the application.\n" +
			"Ctrl-C kills the run and all its processes.\n\n" +
			"Examples:\n\n  howdah run examples/daily-report -D date=2026-08-02\n" +
			"  howdah run -config job.properties --mount hdfs://namenode:8020=./hdfs\n  howdah run --resume last",
		Flags: append(jobFlags(),
			&urfave.IntFlag{Name: "parallel", Value: service.DefaultParallel, Usage: "run at most `N` steps at once"},
			&urfave.StringFlag{Name: "resume", Usage: "carry on the interrupted or failed run `ID`, or the last one"},
			&urfave.BoolFlag{Name: "dry-run", Usage: "print what each action would do, and do nothing"},
		),
		Action: run,
	}
}

func run(ctx context.Context, command *urfave.Command) error {
	job, err := readJob(command)
	switch job.Path = command.Args().First(); {
	case err != nil:
		return err
	case command.NArg() > 1:
		return usagef(command, "give one PATH, not %d", command.NArg())
	case command.NArg() == 1 && job.Path == "":
		return usagef(command, "PATH is empty")
	case command.Int("parallel") < 1:
		return usagef(command, "--parallel must be at least 1")
	case command.IsSet("resume") && command.Bool("dry-run"):
		return usagef(command, "--dry-run does not go with --resume")
	case command.Bool("dry-run"):
		return dryRun(ctx, command, job)
	}
	found, err := home.Find(command.String("home"))
	if err != nil {
		return err
	}
	s, err := service.Open(found)
	if err != nil {
		return err
	}
	view := newProgress(found, command.Bool("json"))
	options := service.RunOptions{Parallel: command.Int("parallel"), Watcher: view}
	var report *service.Report
	if ctx = untilSignalled(ctx); command.IsSet("resume") {
		report, err = s.Resume(ctx, command.String("resume"), job, options)
	} else {
		report, err = s.Run(ctx, job, options)
	}
	if view.close(); report == nil {
		return err
	}
	if command.Bool("json") {
		err = errors.Join(err, printJSON(os.Stdout, api.NewJob(report.State, api.GMT)))
	} else {
		printLines(os.Stdout, summarise(report, command.String("home"), job))
	}
	if err == nil && report.Status != workflow.Succeeded {
		return errReported
	}
	return err
}
