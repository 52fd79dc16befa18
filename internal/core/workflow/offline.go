package workflow

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
)

// Preview evaluates a workflow's actions without running any.
type Preview struct {
	run    *Run
	answer func(Question) Answer
}

// NewPreview returns a preview, in which an expression that needs a running job stays as written.
func NewPreview(definition *model.Workflow, inputs *Inputs, answer func(Question) Answer) Preview {
	run := New(Record{}, definition, inputs)
	run.preview = true
	run.describe()
	return Preview{run: run, answer: answer}
}

// Task returns what an action would be handed.
func (p Preview) Task(action *model.Action) (*model.Task, error) {
	return answering(p.run, p.answer, func(e *evaluator) (*model.Task, error) { return e.task(action) })
}

// Eval evaluates text as a workflow that has just started would.
func Eval(text string, id string, inputs *Inputs, now time.Time, answer func(Question) Answer) (string, error) {
	run := New(Record{ID: id}, &model.Workflow{}, inputs)
	run.now = now
	value, err := answering(run, answer, func(e *evaluator) (string, error) { return el.Parse(text).Eval(e.env) })
	if err != nil {
		return "", fmt.Errorf("%w%s", err, run.newEvaluator(nil).mend(err))
	}
	return value, nil
}

func answering[T any](run *Run, answer func(Question) Answer, evaluate func(*evaluator) (T, error)) (T, error) {
	e := run.newEvaluator(map[Question]Answer{})
	for {
		value, err := evaluate(e)
		open, ok := errors.AsType[*openQuestion](err)
		if !ok {
			return value, err
		}
		e.answers[open.Question] = answer(open.Question)
	}
}

// Known returns a template's text if that can be known before the job runs, else "".
func (p Preview) Known(template el.Template) string {
	text, err := template.EvalMarked(p.run.newEvaluator(nil).env)
	if err != nil || strings.Contains(text, el.Gap) || strings.Contains(text, "${") {
		return ""
	}
	return el.Trim(text)
}
