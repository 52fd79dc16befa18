package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/client"
)

// remote is a command that calls a server.
type remote struct {
	*urfave.Command
	*client.Client
	ctx context.Context
}

// remoteError is reported as Oozie's client reports one, since scripts look for its "Error:".
type remoteError struct{ error }

func remoteFlags(more ...urfave.Flag) []urfave.Flag {
	return append(more,
		&urfave.StringFlag{Name: "oozie", Usage: "call the server at `URL` (default: $OOZIE_URL, else the home's server)"},
		&urfave.StringFlag{Name: "doas", Usage: "act as `USER`"},
		&urfave.StringFlag{Name: "password", Usage: "the `TOKEN` (default: $HOWDAH_TOKEN, else the home's)"},
		// Taken so that scripts need not change. The token says who the user is.
		&urfave.StringFlag{Name: "auth", Hidden: true},
		&urfave.StringFlag{Name: "username", Hidden: true},
		&urfave.BoolFlag{Name: "debug", Hidden: true},
	)
}

func zoneFlags() []urfave.Flag {
	return []urfave.Flag{
		&urfave.StringFlag{Name: "timezone", Usage: "show times in `ZONE` (default: $OOZIE_TIMEZONE, else GMT)"},
		&urfave.BoolFlag{Name: "localtime", Usage: "show times in this machine's zone"},
		&urfave.BoolFlag{Name: "verbose", Usage: "show more columns"},
	}
}

// operation is one of the things that an Oozie command can do, of which a command line picks exactly one.
type operation struct {
	flag, value, usage string
	do                 func(r remote, value string) error
}

func operationFlags(operations []operation) (flags []urfave.Flag) {
	for _, o := range operations {
		if o.value == "" {
			flags = append(flags, &urfave.BoolFlag{Name: o.flag, Usage: o.usage})
		} else {
			flags = append(flags, &urfave.StringFlag{Name: o.flag, Usage: strings.Replace(o.usage, o.value, "`"+o.value+"`", 1), OnlyOnce: true})
		}
	}
	return flags
}

// oneOf does the operation that the flags pick, or else otherwise if that is not nil.
func oneOf(operations []operation, otherwise func(remote, string) error) urfave.ActionFunc {
	return func(ctx context.Context, command *urfave.Command) error {
		picked := operation{do: otherwise}
		var names []string
		for _, o := range operations {
			if names = append(names, "-"+o.flag); !command.IsSet(o.flag) || o.flag == "dryrun" && command.IsSet("update") {
				continue
			}
			if picked.flag != "" {
				return usagef(command, "-%s does not go with -%s", o.flag, picked.flag)
			}
			picked = o
		}
		value := ""
		if picked.value != "" {
			value = strings.TrimSpace(command.String(picked.flag))
		}
		switch {
		case picked.do == nil:
			return usagef(command, "give one of %s", strings.Join(names, ", "))
		case picked.value != "" && value == "":
			return usagef(command, "-%s is empty", picked.flag)
		}
		return withServer(ctx, command, func(r remote) error { return picked.do(r, value) })
	}
}

func withServer(ctx context.Context, command *urfave.Command, do func(remote) error) error {
	c, err := client.New(client.Options{
		URL:   cmp.Or(command.String("oozie"), os.Getenv("OOZIE_URL")),
		Token: strings.TrimSpace(cmp.Or(command.String("password"), os.Getenv("HOWDAH_TOKEN"))),
		Home:  offlineService(command).Home, DoAs: command.String("doas"), AllowCleartext: os.Getenv("HOWDAH_ALLOW_CLEARTEXT") == "1",
	})
	if err == nil {
		err = do(remote{command, c, ctx})
	}
	if _, misused := errors.AsType[usageError](err); err == nil || misused {
		return err
	}
	return remoteError{err}
}

// show prints a value as JSON if that was asked for, else the text, if there is any.
func show(command *urfave.Command, value any, text string) error {
	if command.Bool("json") {
		return printJSON(os.Stdout, value)
	}
	if text != "" {
		printLines(os.Stdout, text)
	}
	return nil
}

func (r remote) stream(request client.Request) error {
	body, err := r.Open(r.ctx, request)
	if err != nil {
		return err
	}
	return printStream(r.Command, body)
}

// printStream prints text as it comes. A terminal gets it made safe, and a pipe byte for byte.
func printStream(command *urfave.Command, body io.ReadCloser) (err error) {
	defer func() { _ = body.Close() }()
	switch {
	case command.Bool("json"):
		err = eachLine(body, func(line string) error { return json.NewEncoder(os.Stdout).Encode(map[string]string{"text": line}) })
	case newScreen(os.Stdout) != nil:
		err = eachLine(body, func(line string) error { printLines(os.Stdout, shown(strings.TrimSuffix(line, "\n"))); return nil })
	default:
		_, err = io.Copy(os.Stdout, body)
	}
	return err
}

// eachLine cuts a very long line into pieces, so as to hold little.
func eachLine(in io.Reader, take func(string) error) error {
	for lines := bufio.NewReaderSize(in, 1<<20); ; {
		line, err := lines.ReadSlice('\n')
		if len(line) > 0 {
			if err := take(string(line)); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (r remote) tables() (tables, error) {
	if r.Bool("localtime") {
		return tables{time.Local, r.Bool("verbose")}, nil
	}
	zone, err := api.ParseZone(cmp.Or(r.String("timezone"), os.Getenv("OOZIE_TIMEZONE")))
	return tables{zone, r.Bool("verbose")}, err
}
