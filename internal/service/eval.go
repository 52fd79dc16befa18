package service

import (
	"cmp"
	"context"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/runner"
)

// Eval evaluates text as a workflow in the current folder would, with the job's properties.
func (s Service) Eval(ctx context.Context, job Job, text string) (string, error) {
	given, err := job.Properties(ctx)
	if err != nil {
		return "", err
	}
	conf, problems := app.Configure(nil, WithUser(given), nil)
	if problems != nil {
		return "", problems
	}
	file, err := localPath(app.DefinitionFile)
	if err != nil {
		return "", err
	}
	inputs := &workflow.Inputs{
		AppPath: cmp.Or(conf.Get(app.PathProperty), file.Dir().String()), File: file.String(), Conf: conf, Mounts: props.Map(job.Mounts),
	}
	return workflow.Eval(text, home.NewID(time.Now()), inputs, time.Now(), answerer(ctx, runner.New(s.Home, s.site, nil), inputs))
}

func answerer(ctx context.Context, r *runner.Runner, inputs *workflow.Inputs) func(workflow.Question) workflow.Answer {
	return func(question workflow.Question) workflow.Answer { return r.Answer(ctx, inputs, question) }
}
