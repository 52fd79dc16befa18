package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/service"
)

const backfillsPath = "../howdah/v1/backfills"

func backfillCommand() *urfave.Command {
	return &urfave.Command{
		Name: "backfill", Usage: "run a past range of a coordinator, or show how its backfills stand", ArgsUsage: "ID-or-NAME",
		Description: "The range may lie before the coordinator's start. Its periods run beside the coordinator's own, and give way to them.\n\n" +
			"Examples:\n\n  howdah backfill daily-pipeline --from 2026-07-01 --to 2026-07-31 --failed --dry-run\n  howdah backfill daily-pipeline",
		Flags: remoteFlags(
			&urfave.StringFlag{Name: "from", Usage: "start at `TIME`, like 2026-07-01T00:00Z, or on a day in the job's timezone"},
			&urfave.StringFlag{Name: "to", Usage: "end at `TIME`, or with a day; it is included"},
			&urfave.BoolFlag{Name: "missing", Usage: "run the periods that never ran (the default)"},
			&urfave.BoolFlag{Name: "failed", Usage: "run those that failed, were killed or timed out"},
			&urfave.BoolFlag{Name: "all", Usage: "run all, also those that succeeded"},
			&urfave.IntFlag{Name: "concurrency", Value: 1, Usage: "run `N` periods at once"},
			&urfave.StringFlag{Name: "order", Value: "oldest", Usage: "start with the `oldest` or the newest"},
			&urfave.BoolFlag{Name: "clean", Usage: "delete the periods' outputs first"},
			&urfave.BoolFlag{Name: "dry-run", Usage: "list the periods, and change nothing"},
			&urfave.BoolFlag{Name: "wait", Usage: "show progress until it has ended, and fail if a period does"},
			&urfave.IntFlag{Name: "cancel", Usage: "take back what backfill `N` has not started", HideDefault: true},
		),
		Action: func(ctx context.Context, command *urfave.Command) error {
			ranged := command.IsSet("from") || command.IsSet("to")
			switch {
			case command.NArg() != 1:
				return usagef(command, "give one coordinator's id or name")
			case ranged && (command.String("from") == "" || command.String("to") == "" || command.IsSet("cancel")):
				return usagef(command, "give both --from and --to, and no --cancel")
			case !ranged && slices.ContainsFunc(strings.Fields("missing failed all concurrency order clean dry-run wait"), command.IsSet):
				return usagef(command, "give the range with --from and --to")
			case command.Int("concurrency") < 1:
				return usagef(command, "--concurrency must be at least 1")
			}
			return withServer(ctx, command, func(r remote) error {
				request := client.Request{Path: backfillsPath, Query: url.Values{"job": {command.Args().First()}}}
				if ranged {
					return startBackfill(r, request.Query)
				}
				if command.IsSet("cancel") {
					request.Method, request.Query["number"] = http.MethodDelete, []string{strconv.Itoa(command.Int("cancel"))}
				}
				return fetch(r, request, describeBackfills)
			})
		},
	}
}

func startBackfill(r remote, query url.Values) error {
	take := slices.DeleteFunc([]string{"missing", "failed", "all"}, func(name string) bool { return !r.Bool(name) })
	maps.Copy(query, url.Values{
		"from": {r.String("from")}, "to": {r.String("to")}, "take": {strings.Join(take, ",")}, "order": {r.String("order")},
		"concurrency": {strconv.Itoa(r.Int("concurrency"))}, "clean": {strconv.FormatBool(r.Bool("clean"))}, "dryrun": {strconv.FormatBool(r.Bool("dry-run"))},
	})
	var started service.Backfilled
	if err := r.Call(r.ctx, client.Request{Method: http.MethodPost, Path: backfillsPath, Query: query}, &started); err != nil {
		return err
	}
	if err := show(r.Command, started, describeBackfilled(started, r.Bool("dry-run"))); err != nil || !r.Bool("wait") || started.Number == 0 {
		return err
	}
	for last, pause := "", time.Millisecond; ; pause = min(2*pause, pollEvery) {
		var all []service.BackfillProgress
		if err := r.Call(r.ctx, client.Request{Path: backfillsPath, Query: url.Values{"job": {started.Job}}}, &all); err != nil {
			return err
		}
		progress := all[started.Number-1]
		if line := describeProgress(progress); line != last {
			last = line
			printLines(os.Stderr, line)
		}
		switch unrun := len(started.Periods) - progress.Total; {
		case progress.Ended < progress.Total:
		case progress.Bad+unrun > 0:
			return errors.New(count(progress.Bad+unrun, "period") + " did not succeed; see: howdah why " + started.Job)
		default:
			return nil
		}
		time.Sleep(pause)
	}
}

func describeCounts(counts map[string]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[status], " ", status))
	}
	return strings.Join(parts, ", ")
}

func describeBackfilled(b service.Backfilled, dryRun bool) string {
	var lines []string
	deletes, summary := "Deleting ", fmt.Sprintf("Backfill %d of %s (%s) runs %s.", b.Number, b.Name, b.Job, count(len(b.Periods), "period"))
	if dryRun {
		for _, period := range b.Periods {
			lines = append(lines, fmt.Sprintf("%-19s%-23s%s", period.NominalTime, period.LocalTime, period.Was))
		}
		deletes, summary = "Would delete ", fmt.Sprintf("A backfill would run %s of %s.", count(len(b.Periods), "period"), b.Name)
	} else if len(b.Periods) == 0 {
		summary = "There is nothing to run. To run periods again, add --failed or --all."
	}
	for _, path := range b.Deleted {
		lines = append(lines, deletes+path)
	}
	if lines = append(lines, summary); len(b.Left) > 0 {
		lines = append(lines, "Left as they are: "+describeCounts(b.Left)+".")
	}
	if b.End != "" {
		lines = append(lines, "The range stops at the coordinator's end, "+b.End+".")
	}
	if b.Suspended {
		lines = append(lines, "The coordinator is suspended, so nothing starts until it is resumed.")
	}
	return strings.Join(lines, "\n")
}

func describeProgress(b service.BackfillProgress) string {
	return fmt.Sprintf("Backfill %d, %s to %s, by %s: %d of %d ended (%s)", b.Number, b.From, b.To, b.User, b.Ended, b.Total, describeCounts(b.Periods))
}

func describeBackfills(all []service.BackfillProgress) string {
	if len(all) == 0 {
		return "It has had no backfill. To start one, give --from and --to."
	}
	lines := make([]string, len(all))
	for i, b := range all {
		lines[i] = describeProgress(b)
	}
	return strings.Join(lines, "\n")
}
