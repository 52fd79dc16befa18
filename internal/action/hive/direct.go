package hive

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/hive/hql"
	"github.com/howdah-dev/howdah/internal/hive/hs2"
	"github.com/howdah-dev/howdah/internal/props"
)

// noPassword is what Oozie sends for an action that has none.
const noPassword = "DUMMY"

// direct runs the script in a session of our own.
func (r *run) direct(ctx context.Context, script string) error {
	statements, err := hql.Split(script, r.Client)
	if err != nil {
		return err
	}
	config, err := r.sessionConfig()
	if err != nil {
		return err
	}
	var session *hs2.Session
	err = hs2.Retry(ctx, r.Wait, r.say, func() (err error) {
		if session, err = hs2.Open(ctx, config); err == nil {
			if err = r.offer(ctx, session, r.Optional); err != nil {
				_ = session.Close() // it has run nothing
			}
		}
		return err
	})
	if err != nil {
		return r.fail(statusFailed, "%v", err)
	}
	for _, statement := range statements {
		if err := r.execute(ctx, session, statement); err != nil {
			return r.failAt(ctx, statement, err, session.Close())
		}
	}
	_ = session.Close() // the work is done, and the server ends a session that is left
	return nil
}

func (r *run) sessionConfig() (config hs2.Config, err error) {
	config = hs2.Config{User: r.User, Password: cmp.Or(r.Password, noPassword), Tokens: r.tokens}
	if config.URL, err = hs2.ParseURL(r.URL); err != nil {
		return config, err
	}
	maps.Copy(config.URL.Variables, r.Variables)
	maps.Copy(config.URL.Conf, r.Conf)
	r.tagged(config.URL.Conf)
	return config, nil
}

// offer makes those settings that the server allows.
func (r *run) offer(ctx context.Context, session *hs2.Session, settings props.Map) error {
	for name, value := range settings.Sorted() {
		err := session.Execute(ctx, "set "+name+"="+value, hs2.Output{})
		if refusal, ok := errors.AsType[*hs2.Error](err); ok {
			r.say("Going on without " + name + ": " + refusal.Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) execute(ctx context.Context, session *hs2.Session, statement hql.Statement) error {
	r.say(fmt.Sprintf("%s:%d> %s", r.Script, statement.Lines[0], statement.Text))
	text, began := statement.Text, time.Now()
	if name, tags, sets := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text[len(statement.Verb()):]), "hiveconf:"), "="); sets &&
		r.Tag != "" && statement.Verb() == "set" && slices.Contains(tagSettings, strings.TrimSpace(name)) {
		text = "set " + name + "=" + r.withTag(tags)
	}
	table := &table{run: r, out: bufio.NewWriter(r.log)}
	err := session.Execute(ctx, text, hs2.Output{Log: r.say, Columns: table.begin, Row: table.add})
	if err = cmp.Or(err, table.out.Flush()); err != nil {
		return err
	}
	if took := time.Since(began).Round(time.Millisecond); table.columns != nil {
		r.say(fmt.Sprintf("Rows: %d (%s)", table.rows, took))
	} else if !statement.IsCommand() {
		r.say(fmt.Sprintf("Done (%s)", took))
	}
	if r.Tag != "" && strings.EqualFold(text, "reset") {
		return r.offer(ctx, session, props.Map{tagSettings[0]: r.Tag, tagSettings[1]: r.Tag})
	}
	return nil
}

func (r *run) failAt(ctx context.Context, statement hql.Statement, err, closing error) error {
	line, status := statement.Lines[0], statusFailed
	refusal, refused := errors.AsType[*hs2.Error](err)
	switch {
	case ctx.Err() != nil && closing == nil:
		err = errors.New("the statement was cancelled")
	case ctx.Err() != nil:
		err = fmt.Errorf("the server did not confirm that the statement is cancelled: %w", closing)
	case !refused:
		err = fmt.Errorf("%w; the statement may have run, so it is not sent again", err)
	default:
		// Hive counts from the start of the statement.
		if place := regexp.MustCompile(`\b[Ll]ine (\d+):\d+`).FindStringSubmatch(refusal.Message); place != nil {
			if within, _ := strconv.Atoi(place[1]); within >= 1 && within <= len(statement.Lines) {
				line = statement.Lines[within-1]
			}
		}
		if r.Client == hql.HiveCLI {
			status = statusOf(refusal.Code)
		}
	}
	return r.fail(status, "%s:%d: %v", r.Script, line, err)
}

// table prints a result as it comes, with tabs between the values.
type table struct {
	*run
	out     *bufio.Writer
	columns []string
	rows    int
}

func (t *table) begin(columns []hs2.Column) error {
	for _, column := range columns {
		t.columns = append(t.columns, column.Name)
	}
	t.first = nil
	_, err := t.out.WriteString(strings.Join(t.columns, "\t") + "\n")
	return err
}

func (t *table) add(row []any) error {
	shown, values := make([]string, len(row)), make([]*string, len(row))
	for i, value := range row {
		switch value := value.(type) {
		case nil:
			shown[i] = "NULL"
			continue
		case []byte:
			shown[i] = string(value)
		default:
			shown[i] = el.ToString(value)
		}
		values[i] = &shown[i]
	}
	if t.rows++; t.rows == 1 && len(row) == len(t.columns) {
		t.keep(t.columns, values)
	}
	_, err := t.out.WriteString(t.masker.Values(strings.Join(shown, "\t")) + "\n")
	return err
}
