package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/service"
)

func doctorCommand() *urfave.Command {
	return &urfave.Command{
		Name: "doctor", Usage: "try each system that is set up, and say what is wrong",
		Description: "It reads the home's howdah.yaml and HADOOP_CONF_DIR, as a server would, and runs one small container if there is YARN.\n\n" +
			"Example:\n\n  howdah doctor --user etl",
		Flags: []urfave.Flag{&urfave.StringFlag{Name: "user", Usage: "act as the jobs of `NAME` do (default: this account)"}},
		Action: func(ctx context.Context, command *urfave.Command) error {
			if command.Args().Present() {
				return usagef(command, "doctor takes no argument")
			}
			var findings []service.Finding
			if s, err := connectedService(command); err != nil {
				findings = append(findings, service.Finding{System: "Settings", Detail: err.Error()})
			} else {
				findings = s.Examine(untilSignalled(ctx), command.String("user"))
			}
			err := show(command, findings, describeFindings(findings))
			if err == nil && slices.ContainsFunc(findings, func(f service.Finding) bool { return !f.OK }) {
				return errReported
			}
			return err
		},
	}
}

func describeFindings(findings []service.Finding) string {
	lines := make([]string, len(findings))
	for i, finding := range findings {
		verdict := "ok"
		if !finding.OK {
			verdict = "FAILED"
		}
		lines[i] = fmt.Sprintf("%-8s%s: %s", verdict, finding.System, finding.Detail)
	}
	return strings.Join(lines, "\n")
}
