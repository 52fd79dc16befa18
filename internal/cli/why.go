package cli

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/service"
)

func whyCommand() *urfave.Command {
	return &urfave.Command{
		Name: "why", Usage: "say what a job waits for, or why it failed", ArgsUsage: "ID-or-NAME",
		Description: "A name means the coordinator or bundle of that name, or else a workflow's newest run.\n\nExample:\n\n  howdah why daily-report",
		Flags:       remoteFlags(),
		Action: func(ctx context.Context, command *urfave.Command) error {
			if command.NArg() != 1 {
				return usagef(command, "give one job's id or name")
			}
			if found, err := offlineService(command).Inspect(ctx, command.Args().First(), func(runs service.Inspector) error {
				explanation, err := runs.Why(ctx, command.Args().First())
				if err != nil {
					return err
				}
				return show(command, explanation, describeExplanation(*explanation))
			}); found {
				return err
			}
			return withServer(ctx, command, func(r remote) error {
				return fetch(r, client.Request{Path: "../howdah/v1/why", Query: url.Values{"run": {command.Args().First()}}}, describeExplanation)
			})
		},
	}
}

func describeExplanation(e service.Explanation) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s) is %s.\n%s\n", e.Name, e.ID, e.Status, strings.Join(e.Reasons, "\n"))
	describeFailures(&out, e.Failures)
	return strings.TrimSuffix(out.String(), "\n")
}

func logsCommand() *urfave.Command {
	return &urfave.Command{
		Name: "logs", Usage: "show what the steps of a job printed", ArgsUsage: "ID-or-NAME [STEP]",
		Description: "A step in a sub-workflow is named like load/extract. For a coordinator, give one of its actions: ID@3.\n\nExample:\n\n  howdah logs daily-report aggregate -f",
		Flags: remoteFlags(
			&urfave.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on until the step, or the job, has ended"},
			&urfave.BoolFlag{Name: "all", Usage: "show earlier tries and reruns too"},
		),
		Action: func(ctx context.Context, command *urfave.Command) error {
			if command.NArg() != 1 && command.NArg() != 2 {
				return usagef(command, "give a job's id or name, and perhaps a step")
			}
			run, step := command.Args().Get(0), command.Args().Get(1)
			if id, action, ok := strings.Cut(run, "-W@"); ok && step == "" {
				run, step = id+"-W", action
			}
			if found, err := offlineService(command).Inspect(ctx, run, func(runs service.Inspector) error {
				text, out := io.Pipe()
				go func() {
					out.CloseWithError(runs.Logs(ctx, service.LogRequest{Run: run, Step: step, AllTries: command.Bool("all")}, out, nil))
				}()
				return printStream(command, text)
			}); found {
				return err
			}
			return withServer(ctx, command, func(r remote) error {
				return r.stream(client.Request{Path: "../howdah/v1/logs", Query: url.Values{
					"run": {run}, "step": {step}, "follow": {strconv.FormatBool(r.Bool("follow"))}, "all": {strconv.FormatBool(r.Bool("all"))},
				}})
			})
		},
	}
}
