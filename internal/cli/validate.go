package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/service"
)

func validateCommand() *urfave.Command {
	return &urfave.Command{
		Name:      "validate",
		Usage:     "check workflows, coordinators and bundles, or whole trees of them, without running anything",
		ArgsUsage: "PATH...",
		Description: "What depends on a property is checked only when -config or -D is given. Warnings do not fail the check.\n\n" +
			"Example:\n\n  howdah validate apps/ -config job.properties",
		Flags:  jobFlags(),
		Action: validate,
	}
}

func validate(ctx context.Context, command *urfave.Command) error {
	job, err := readJob(command)
	if err != nil {
		return err
	}
	if command.NArg() == 0 {
		return usagef(command, "name a file or a folder to check")
	}
	checked, err := offlineService(command).Validate(ctx, job, command.Args().Slice())
	if err != nil {
		return err
	}
	if command.Bool("json") {
		err = printJSON(os.Stdout, verdicts(checked))
	} else {
		printVerdicts(checked)
	}
	if err == nil && slices.ContainsFunc(checked, func(c service.Checked) bool { return c.Problems.Err() != nil }) {
		return errReported
	}
	return err
}

func printVerdicts(checked []service.Checked) {
	var lines []string
	invalid, warnings := 0, 0
	for _, c := range checked {
		for _, problem := range append(c.Problems.Errors(), c.Problems.Warnings()...) {
			if problem.Pos.File == "" {
				problem.Pos.File = c.Path
			}
			lines = append(lines, problem.String())
		}
		if warnings += len(c.Problems.Warnings()); c.Problems.Err() != nil {
			invalid++
		}
	}
	noun := checked[0].Kind
	if slices.ContainsFunc(checked, func(c service.Checked) bool { return c.Kind != noun }) {
		noun = "definition"
	}
	summary := fmt.Sprintf("%s valid", count(len(checked), noun))
	if invalid > 0 {
		summary = fmt.Sprintf("%d of %s invalid", invalid, count(len(checked), noun))
	}
	if warnings > 0 {
		summary += ", " + count(warnings, "warning")
	}
	printLines(os.Stdout, strings.Join(append(lines, summary), "\n"))
}

type verdict struct {
	Path     string    `json:"path"`
	Kind     string    `json:"kind"`
	Valid    bool      `json:"valid"`
	Errors   []finding `json:"errors"`
	Warnings []finding `json:"warnings"`
}

type finding struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}

func verdicts(checked []service.Checked) []verdict {
	all := make([]verdict, len(checked))
	for i, c := range checked {
		all[i] = verdict{c.Path, c.Kind, c.Problems.Err() == nil, findings(c.Problems.Errors()), findings(c.Problems.Warnings())}
	}
	return all
}

func findings(problems diag.List) []finding {
	all := make([]finding, len(problems))
	for i, p := range problems {
		all[i] = finding{p.Code, p.Message, p.Pos.File, p.Pos.Line, p.Pos.Column}
	}
	return all
}
