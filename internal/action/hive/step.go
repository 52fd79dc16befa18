package hive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

const tokenVariable = "HADOOP_TOKEN_FILE_LOCATION"

// The settings that tag the jobs of a query.
var tagSettings = []string{"mapreduce.job.tags", "tez.application.tags"}

// run is the process of an attempt.
type run struct {
	request
	log    io.Writer
	masker *secret.Masker
	tokens []hadoop.Token
	// first is the first row of the last result, by column.
	first props.Map
}

func step(ctx context.Context, content []byte) error {
	r := &run{log: os.Stdout}
	if err := json.Unmarshal(content, &r.request); err != nil {
		return err
	}
	r.masker = secret.NewMasker(r.Secrets)
	r.say("Running " + os.Getenv(runVariable))
	script, err := os.ReadFile(scriptFile)
	if file := os.Getenv(tokenVariable); file != "" && err == nil {
		r.tokens, err = hadoop.ReadTokenFile(file)
	}
	switch {
	case err != nil:
	case r.Program == "":
		err = r.direct(ctx, string(script))
	case r.URL == "":
		err = r.hiveClient(ctx)
	default:
		err = r.beeline(ctx, script)
	}
	if _, exits := errors.AsType[action.StepExit](err); exits {
		return err
	} else if err != nil {
		return errors.New(r.masker.Text(err.Error()))
	}
	data := props.Format(r.first)
	if len(data) > action.MaxOutput { // the statements have succeeded, so the action must too
		r.say(fmt.Sprintf("The first row is larger than %d MiB, so there is no action data.", action.MaxOutput>>20))
		return nil
	}
	return os.WriteFile(os.Getenv(outputVariable), []byte(data), 0o600)
}

func secretsOf(layers ...props.Map) props.Map {
	var masker *secret.Masker
	for _, layer := range layers {
		masker = masker.With(layer)
	}
	return masker.Known()
}

func (r *run) say(line string) { _, _ = fmt.Fprintln(r.log, r.masker.Text(line)) }

// fail ends the step with a status, and makes the reason the last line of its log.
func (r *run) fail(status int, format string, args ...any) error {
	r.say("Error: " + fmt.Sprintf(format, args...))
	return action.StepExit(status)
}

// tagged adds the attempt's tag to the settings that a server may refuse, and to those tags that the user insists on.
func (r *run) tagged(conf map[string]string) {
	for _, name := range tagSettings {
		if _, set := conf[name]; set && r.Tag != "" {
			conf[name] = r.withTag(conf[name])
		} else if r.Tag != "" {
			r.Optional[name] = r.withTag(r.Optional[name])
		}
	}
}

func (r *run) withTag(tags string) string {
	if list := props.List(tags); !slices.Contains(list, r.Tag) {
		return strings.Join(append(list, r.Tag), ",")
	}
	return tags
}

// keep makes a row the action's data. A column that Hive calls table.column is there under both names, and a NULL is left out.
func (r *run) keep(columns []string, values []*string) {
	r.first = props.Map{}
	for i, column := range slices.Backward(columns) { // of two columns with one name, the first wins
		for _, name := range []string{column, column[strings.LastIndexByte(column, '.')+1:]} {
			if delete(r.first, name); values[i] != nil {
				r.first[name] = *values[i]
			}
		}
	}
}
