package cli

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/client"
	"github.com/howdah-dev/howdah/internal/service"
)

const (
	locksPath = "../howdah/v1/locks"
	// waitersShown is how many of a lock's queue are named to a person.
	waitersShown = 5
)

func locksCommand() *urfave.Command {
	return &urfave.Command{
		Name: "locks", Usage: "list the named locks that are held or wanted, or release one by force",
		Description: "A released lock goes to the next in its queue at once, and its holder runs on without it.\n\n" +
			"Examples:\n\n  howdah locks\n  howdah locks --release warehouse",
		Flags: remoteFlags(&urfave.StringFlag{Name: "release", Usage: "take the lock `NAME` from its holder"}),
		Action: func(ctx context.Context, command *urfave.Command) error {
			name := command.String("release")
			if command.Args().Present() || command.IsSet("release") && name == "" {
				return usagef(command, "to release a lock, give --release NAME")
			}
			released := func(reply map[string]string) string {
				return fmt.Sprintf("Released %s, which %s held.", name, reply["holder"])
			}
			offline, err := connectedService(command)
			if err != nil {
				return err
			}
			if _, running := offline.Home.ServerAddress(); running || command.IsSet("oozie") || os.Getenv("OOZIE_URL") != "" {
				return withServer(ctx, command, func(r remote) error {
					if name == "" {
						return fetch(r, client.Request{Path: locksPath}, describeLocks)
					}
					return fetch(r, client.Request{Method: http.MethodDelete, Path: locksPath, Query: url.Values{"name": {name}}}, released)
				})
			}
			if name == "" {
				locks, err := offline.Locks()
				if err != nil {
					return err
				}
				return show(command, locks, describeLocks(locks))
			}
			holder, err := offline.ReleaseLock(name)
			if err != nil {
				return err
			}
			reply := map[string]string{"holder": holder}
			return show(command, reply, released(reply))
		},
	}
}

func describeLocks(locks []service.Lock) string {
	if len(locks) == 0 {
		return "No lock is held."
	}
	var lines []string
	for _, l := range locks {
		line := l.Name + ": " + l.State
		if l.Holder != "" {
			line += ", by " + l.Holder
		}
		if !l.Since.IsZero() {
			line += " for " + time.Since(l.Since).Round(time.Second).String()
		}
		lines = append(lines, strings.TrimSuffix(line+"; "+l.Note, "; "))
		for _, id := range l.Waiting[:min(len(l.Waiting), waitersShown)] {
			lines = append(lines, "  waiting: "+id)
		}
		if more := len(l.Waiting) - waitersShown; more > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more", more))
		}
	}
	return strings.Join(lines, "\n")
}
