package cli

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/service"
)

// pathsShown is how many of a long range's paths are shown to a person.
const pathsShown = 4

func planCommand() *urfave.Command {
	return &urfave.Command{
		Name: "plan", Usage: "list a coordinator's first runs with their inputs and properties, without a server", ArgsUsage: "[PATH]",
		Description: "Inputs are not looked for: latest() and future() are shown as if every instance were there.\n\n" +
			"Example:\n\n  howdah plan examples/daily-pipeline -config examples/daily-pipeline/job.properties",
		Flags: append(jobFlags(), &urfave.IntFlag{Name: "limit", Value: 10, Usage: "list at most `N` runs"}),
		Action: func(ctx context.Context, command *urfave.Command) error {
			job, err := readJob(command)
			if err != nil {
				return err
			}
			if job.Path = command.Args().First(); command.NArg() > 1 || command.Int("limit") < 0 {
				return usagef(command, "name one coordinator, and a limit of 0 or more")
			}
			s, err := connectedService(command)
			if err != nil {
				return err
			}
			plan, err := s.Plan(ctx, job, command.Int("limit"))
			if err != nil {
				return err
			}
			for _, warning := range plan.Warnings {
				printLines(os.Stderr, warning.String())
			}
			if command.Bool("json") {
				return printJSON(os.Stdout, plan.Periods)
			}
			return show(command, nil, describePlan(plan))
		},
	}
}

func describePlan(plan service.Plan) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%-6s%-19s%s", "#", "Nominal time", "In "+plan.Zone)
	for _, period := range plan.Periods {
		fmt.Fprintf(&out, "\n%-5d %-19s%s", period.Number, period.NominalTime, period.LocalTime)
		describeData(&out, "waits for", period.Inputs)
		describeData(&out, "writes", period.Outputs)
		for name, value := range period.Conf.Sorted() {
			fmt.Fprintf(&out, "\n      %s = %s", name, fit(value, longestLine))
		}
	}
	return out.String()
}

func describeData(out *strings.Builder, verb string, data map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(data)) {
		paths := data[name]
		if len(paths) > pathsShown {
			paths = []string{paths[0], fmt.Sprintf("... %d more ...", len(paths)-2), paths[len(paths)-1]}
		} else if len(paths) == 0 {
			paths = []string{"nothing: it is before the dataset's initial instance"}
		}
		fmt.Fprintf(out, "\n      %s %s: %s", verb, name, strings.Join(paths, ", "))
	}
}
