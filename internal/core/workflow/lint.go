package workflow

import (
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Lint warns of expressions that will fail or mislead when their node is reached.
// Variables are checked against conf, unless it is nil.
func Lint(definition *model.Workflow, conf props.Map) diag.List {
	l := linter{conf: conf, evaluator: New(Record{}, definition, &Inputs{Conf: conf}).newEvaluator(nil), undefined: map[string]bool{}}
	l.check("the global section", definition.Global.Templates())
	reachable := definition.Reachable()
	for _, node := range definition.Nodes {
		if reachable[node] {
			l.check(string(node.Kind)+` "`+node.Name+`"`, node.Templates())
		}
		for _, edge := range node.Edges {
			if text := edge.When.Source(); edge.On == model.OnCase && edge.When.IsPlain() && text != "true" && text != "false" {
				l.problems.Warnf(edge.Pos, "W0003", "decision %q: the case %q is plain text, so it is never true; put it inside ${...}", node.Name, diag.Excerpt(text))
			}
		}
	}
	return l.problems
}

type linter struct {
	conf      props.Map
	evaluator *evaluator
	undefined map[string]bool
	problems  diag.List
}

func (l *linter) check(where string, templates iter.Seq2[diag.Pos, el.Template]) {
	for pos, template := range templates {
		if err := template.Err(); err != nil {
			l.problems.Warnf(pos, "W0002", "%s will fail: %v", where, err)
		}
		for _, use := range template.Uses(l.evaluator.env, func(name string) bool { return functions[name].numeric }) {
			l.checkUse(where, pos, use)
		}
	}
}

func (l *linter) checkUse(where string, pos diag.Pos, use el.Use) {
	expression := diag.Excerpt(use.Expression)
	if use.BadCall != nil {
		l.problems.Warnf(pos, "W0002", "%s will fail: %v, in %s%s", where, use.BadCall, expression, l.evaluator.mend(use.BadCall))
	}
	for _, number := range use.QuotedNumbers {
		l.problems.Warnf(pos, "W0003", "%s: %s compares text, where '9' is greater than '10'; write %s without the quotes", where, expression, number)
	}
	for _, name := range use.Variables {
		if _, defined := l.conf[name]; !defined && l.conf != nil && !l.undefined[name] {
			l.undefined[name] = true
			l.problems.Warnf(pos, "W0004", "%s: variable %q is not defined, in %s%s", where, name, expression, l.evaluator.mend(&el.UndefinedError{Name: name}))
		}
	}
}

// mend names the variable or function that was most likely meant.
func (e *evaluator) mend(err error) string {
	if undefined, ok := errors.AsType[*el.UndefinedError](err); ok {
		return diag.DidYouMean(undefined.Name, maps.Keys(e.run.Inputs.Conf))
	}
	if unknown, ok := errors.AsType[*el.UnknownFunctionError](err); ok {
		return diag.DidYouMean(unknown.Name, slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(functions)), el.BasicFunctionNames())))
	}
	return ""
}
