package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/secret"
)

// followEvery is how often a followed log is looked at. The supervisor writes it, and tells nobody.
const followEvery = 100 * time.Millisecond

// LogRequest picks steps' output.
type LogRequest struct {
	// Run is an id, or a workflow's name for its newest run.
	Run string
	// Step is a step's name, after those of the sub-workflow steps that it lies in. Without it, all steps are shown.
	Step string
	// AllTries includes earlier tries and reruns.
	AllTries bool
	// Follow goes on until the step or the run has ended.
	Follow bool
}

// logStream is the state of one LogRequest.
type logStream struct {
	LogRequest
	Inspector
	out io.Writer
	// seen has every attempt that has been picked, and open those that have yet to be read to their end.
	seen    map[string]*attemptLog
	open    []*attemptLog
	last    *attemptLog
	midLine bool
}

type attemptLog struct {
	title, file string
	masker      *secret.Masker
	offset      int64
	ended       bool
}

// Logs writes what steps printed, with the job's secrets masked. It calls flush whenever it has caught up.
func (s Inspector) Logs(ctx context.Context, request LogRequest, out io.Writer, flush func()) (err error) {
	if request.Run, err = s.find(ctx, request.Run); err != nil {
		return err
	}
	request.Follow = request.Follow && s.server != nil // nothing else will end the run
	l := &logStream{LogRequest: request, Inspector: s, out: out, seen: map[string]*attemptLog{}}
	for loaded, over := int64(-1), false; ; {
		if commits := s.commits(); commits != loaded {
			if over, err = l.pick(ctx, request.Run, "", loaded < 0); err != nil {
				return err
			}
			loaded = commits
		}
		for _, log := range l.open {
			if err := l.copy(log); err != nil {
				return err
			}
		}
		if l.open = slices.DeleteFunc(l.open, func(log *attemptLog) bool { return log.ended }); over || !l.Follow {
			return nil
		}
		flush()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followEvery):
		}
	}
}

func (s Inspector) commits() int64 {
	if s.server == nil {
		return 0
	}
	return s.server.commits.Load()
}

// pick opens the logs that are asked for, and reports whether there will be no more.
func (l *logStream) pick(ctx context.Context, id, prefix string, first bool) (over bool, err error) {
	state, err := l.runs.Load(ctx, id)
	if err != nil {
		return false, err
	}
	wanted, _, _ := strings.Cut(strings.TrimPrefix(l.Step+"/", prefix), "/")
	if first && wanted != "" {
		if err := checkStepName(state, wanted); err != nil {
			return false, err
		}
	}
	over = state.Status.Over()
	masker := sync.OnceValue(func() *secret.Masker { return logMasker(state) })
	for _, step := range state.Steps {
		if !step.IsAction() || wanted != "" && step.Node != wanted {
			continue
		}
		over = over || wanted != "" && step.Status.Over() && !step.Superseded
		file := l.home.Attempt(id, step.Seq, step.Node).Log()
		if l.seen[file] == nil {
			// A try that has been superseded is old news, unless it began while we were following, or its retry has yet to start.
			l.seen[file] = &attemptLog{file: file, ended: first && !l.AllTries && step.Superseded && !awaitsRetry(state, step)}
			if log := l.seen[file]; !log.ended && step.Type != model.SubWorkflowType {
				log.title, log.masker, l.open = titleOf(prefix, step), masker(), append(l.open, log)
			}
		}
		log := l.seen[file]
		if step.Child() != "" && !log.ended {
			childOver, err := l.pick(ctx, step.Child(), prefix+step.Node+"/", first)
			if err != nil {
				return false, err
			}
			over = over || childOver && strings.HasPrefix(l.Step, prefix+step.Node+"/")
		}
		log.ended = log.ended || step.Status.Over()
	}
	return over, nil
}

func awaitsRetry(state workflow.State, failed *workflow.Step) bool {
	at := slices.IndexFunc(state.Steps[failed.Seq:], func(step *workflow.Step) bool { return step.Node == failed.Node })
	return at >= 0 && state.Steps[failed.Seq+at].Started.IsZero() && !state.Steps[failed.Seq+at].Superseded
}

func titleOf(prefix string, step *workflow.Step) string {
	if step.Rerun+step.UserRetries == 0 {
		return prefix + step.Node
	}
	return fmt.Sprintf("%s%s (run %d, try %d)", prefix, step.Node, step.Rerun, step.UserRetries+1)
}

func checkStepName(state workflow.State, name string) error {
	if slices.ContainsFunc(state.Steps, func(step *workflow.Step) bool { return step.Node == name }) {
		return nil
	}
	definition, err := app.Reparse(state.Inputs)
	if err == nil {
		var named string
		if named, err = actionNamed(definition, name); err == nil && named != name {
			err = Refusef("E0605", "name the step, as in %q", diag.Excerpt(named))
		}
	}
	return err
}

// copy writes what is new in a log. It never cuts a secret in two.
func (l *logStream) copy(log *attemptLog) error {
	file, err := os.Open(log.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for buffer := make([]byte, 256<<10); ; {
		size, err := file.ReadAt(buffer, log.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if whole := log.masker.Whole(string(buffer[:size])); err == nil && whole > 0 || err != nil && l.Follow && !log.ended {
			size = whole
		}
		if size == 0 {
			return nil
		}
		text := log.masker.Values(string(buffer[:size]))
		if l.last != log && (l.last != nil || l.AllTries || !strings.HasPrefix(log.title+" ", l.Step+" ")) {
			text = "==> " + log.title + " <==\n" + text
			if l.midLine {
				text = "\n" + text
			}
		}
		l.last, l.midLine, log.offset = log, !strings.HasSuffix(text, "\n"), log.offset+int64(size)
		if _, err := io.WriteString(l.out, text); err != nil {
			return err
		}
	}
}
