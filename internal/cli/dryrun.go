package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/service"
)

func dryRun(ctx context.Context, command *urfave.Command, job service.Job) error {
	s, err := connectedService(command)
	if err != nil {
		return err
	}
	actions, err := s.DryRun(ctx, job)
	if err != nil {
		return err
	}
	if len(job.Mounts) > 0 {
		printLines(os.Stderr, "howdah: "+mountNotice)
	}
	if command.Bool("json") {
		err = printJSON(os.Stdout, actions)
	} else {
		var out strings.Builder
		describePlans(&out, actions, "")
		printLines(os.Stdout, out.String()+"Dry run: nothing was done. What still reads ${...} is known only once the job runs.")
	}
	if err == nil && anyWouldFail(actions) {
		return errReported
	}
	return err
}

func anyWouldFail(actions []service.Planned) bool {
	return slices.ContainsFunc(actions, func(a service.Planned) bool { return a.Error != "" || anyWouldFail(a.Actions) })
}

func describePlans(out *strings.Builder, actions []service.Planned, prefix string) {
	for _, action := range actions {
		fmt.Fprintf(out, "%s%s (%s)\n", prefix, action.Name, action.Type)
		add := func(label string, lines ...string) {
			for _, line := range lines {
				if line != "" {
					fmt.Fprintf(out, "  %s%s\n", label, line)
				}
			}
		}
		add("ship ", action.Files...)
		add("", action.Operations...)
		add("set ", action.Env...)
		add("run ", quoteCommand(action.Command))
		add("start ", action.Workflow)
		add("would fail: ", action.Error)
		describePlans(out, action.Actions, prefix+action.Name+"/")
	}
}

// quoteCommand quotes whole words, which reads better than the backslashes of shellquote.Join.
func quoteCommand(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if shellquote.Join(word) != word {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
