package cli

import (
	"context"
	"fmt"
	"os"

	urfave "github.com/urfave/cli/v3"
)

func evalCommand() *urfave.Command {
	return &urfave.Command{
		Name:        "eval",
		Usage:       "print text with its ${...} evaluated",
		ArgsUsage:   "TEXT",
		Description: "Example:\n\n  howdah eval '${rows gt 1000 ? \"big\" : \"small\"}' -D rows=2048",
		Flags:       jobFlags(),
		Action: func(ctx context.Context, command *urfave.Command) error {
			job, err := readJob(command)
			if err != nil {
				return err
			}
			if command.NArg() != 1 {
				return usagef(command, "give one TEXT, in single quotes so that the shell leaves ${...} alone")
			}
			s, err := connectedService(command)
			if err != nil {
				return err
			}
			value, err := s.Eval(ctx, job, command.Args().First())
			if err != nil {
				return err
			}
			if command.Bool("json") {
				return printJSON(os.Stdout, map[string]string{"value": value})
			}
			_, err = fmt.Println(value)
			return err
		},
	}
}
