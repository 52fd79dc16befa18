package cli

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/server"
	"github.com/howdah-dev/howdah/internal/service"
	"github.com/howdah-dev/howdah/internal/settings"
)

func serverCommand() *urfave.Command {
	return &urfave.Command{
		Name:  "server",
		Usage: "serve Oozie's API, and run the jobs that are submitted to it",
		Description: "Settings are in HOME/howdah.yaml, and all are optional. Stopping the server leaves its steps running.\n\n" +
			"Example:\n\n  howdah server --mount hdfs://namenode:8020=/srv/hdfs",
		Flags: []urfave.Flag{
			&urfave.StringFlag{Name: "listen", Usage: "listen on `ADDRESS` (default: 127.0.0.1:11000)"},
			&urfave.IntFlag{Name: "parallel", Value: service.DefaultParallel, Usage: "run at most `N` steps at once"},
			mountFlag(),
		},
		Action: serve,
	}
}

func serve(ctx context.Context, command *urfave.Command) error {
	job, err := readJob(command)
	switch {
	case err != nil:
		return err
	case command.NArg() > 0:
		return usagef(command, "the server takes no arguments")
	case command.Int("parallel") < 1:
		return usagef(command, "--parallel must be at least 1")
	}
	h, err := home.Find(command.String("home"))
	if err != nil {
		return err
	}
	config, err := settings.Read(h.Settings(), service.DefaultParallel)
	if err != nil {
		return err
	}
	if maps.Copy(config.Mounts, job.Mounts); command.IsSet("parallel") {
		config.Parallel = command.Int("parallel")
	}
	config.Listen = cmp.Or(command.String("listen"), config.Listen)
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	if command.Bool("json") {
		log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	return server.Run(untilSignalled(ctx), h, config, log, func(ready server.Ready) {
		if len(config.Mounts) > 0 {
			log.Info(mountNotice)
		}
		if command.Bool("json") {
			_ = printJSON(os.Stdout, ready) // a reader that has gone must not stop the server
			return
		}
		printLines(os.Stdout, "Howdah is serving "+ready.URL+"\nIts token is in "+h.Token())
		if ready.LoginLink != "" {
			printLines(os.Stdout, "Log a browser in, once and within 15 minutes: "+ready.LoginLink)
		}
	})
}

func backupCommand() *urfave.Command {
	return copyCommand("backup", "copy a server's database, settings, token and logs to a new folder, while it runs",
		"howdah backup /backups/howdah-2026-08-01", "Backed up to ", service.Service.Backup)
}

func restoreCommand() *urfave.Command {
	return copyCommand("restore", "fill a new home from a backup; the runs that were under way come back suspended",
		"howdah restore /backups/howdah-2026-08-01 --home /var/lib/howdah", "Restored from ", service.Service.Restore)
}

func copyCommand(name, usage, example, done string, do func(service.Service, context.Context, string) error) *urfave.Command {
	return &urfave.Command{
		Name: name, Usage: usage, ArgsUsage: "DIR", Description: "Example:\n\n  " + example,
		Action: func(ctx context.Context, command *urfave.Command) error {
			dir := command.Args().First()
			if command.NArg() != 1 || dir == "" {
				return usagef(command, "name one folder")
			}
			h, err := home.Find(command.String("home"))
			if err == nil {
				err = do(service.Service{Home: h}, ctx, dir)
			}
			if err != nil {
				return err
			}
			return show(command, map[string]string{"backup": dir, "home": h.Dir}, done+dir)
		},
	}
}
