package workflow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
)

// function is one of the functions that a workflow has beyond the language's basic ones.
type function struct {
	arity int
	// late is true if the value exists only once the job runs.
	late, numeric bool
	call          func(e *evaluator, args []el.Value) (el.Value, error)
}

var functions map[string]function

// The table is filled here because some functions evaluate expressions, and so refer back to it.
func init() {
	functions = map[string]function{
		"timestamp":          late(ofRun(func(r *Run) el.Value { return r.now.UTC().Format("2006-01-02T15:04Z") })),
		"toJsonStr":          ofMap(formatJSON),
		"toPropertiesStr":    ofMap(props.Format),
		"toConfigurationStr": ofMap(props.FormatXML),

		"wf:id":            late(ofRun(func(r *Run) el.Value { return r.ID })),
		"wf:name":          ofRun(func(r *Run) el.Value { return r.Name }),
		"wf:appPath":       {call: appPath},
		"wf:user":          ofRun(func(r *Run) el.Value { return r.Inputs.User() }),
		"wf:group":         ofRun(func(r *Run) el.Value { return nullIfEmpty(Group(r.Inputs.Conf)) }),
		"wf:run":           numeric(ofRun(func(r *Run) el.Value { return int64(r.Rerun) })),
		"wf:lastErrorNode": late(ofRun(lastErrorNode)),
		"wf:conf":          {arity: 1, call: conf},
		"wf:callback":      {arity: 1, late: true, call: callback},

		"wf:transition":           ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.Transition) }),
		"wf:errorCode":            ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.ErrorCode) }),
		"wf:errorMessage":         ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.ErrorMessage) }),
		"wf:actionData":           ofStep((*Run).output),
		"wf:actionExternalId":     ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.ExternalID) }),
		"wf:actionExternalStatus": ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.ExternalStatus) }),
		"wf:actionTrackerUri":     ofStep(func(_ *Run, s *Step) el.Value { return nullIfEmpty(s.Host()) }),

		"fs:exists":       asks("fs:exists", 1),
		"fs:isDir":        asks("fs:isDir", 1),
		"fs:dirSize":      numeric(asks("fs:dirSize", 1)),
		"fs:fileSize":     numeric(asks("fs:fileSize", 1)),
		"fs:blockSize":    numeric(asks("fs:blockSize", 1)),
		"hcat:exists":     asks("hcat:exists", 1),
		"hadoop:conf":     asks("hadoop:conf", 2),
		"hadoop:counters": {arity: 1, late: true, numeric: true, call: counters},
	}
}

func (e *evaluator) function(name string) (el.Function, bool) {
	f, ok := functions[name]
	return el.Function{Arity: f.arity, Call: func(args []el.Value) (el.Value, error) {
		if f.late && e.run.preview {
			return nil, el.ErrLater
		}
		return f.call(e, args)
	}}, ok
}

// Group returns the group, or list of users, that may act on a job.
func Group(conf props.Map) string { return cmp.Or(conf.Get("oozie.job.acl"), conf.Get("group.name")) }

func late(f function) function    { f.late = true; return f }
func numeric(f function) function { f.numeric = true; return f }

func nullIfEmpty(text string) el.Value {
	if text == "" {
		return nil
	}
	return text
}

func ofRun(get func(*Run) el.Value) function {
	return function{call: func(e *evaluator, _ []el.Value) (el.Value, error) { return get(e.run), nil }}
}

// ofStep makes a function of a node's name, which is null for a node that has not ended.
func ofStep(get func(*Run, *Step) el.Value) function {
	return function{arity: 1, late: true, call: func(e *evaluator, args []el.Value) (el.Value, error) {
		if step := e.run.current[el.ToString(args[0])]; step != nil && step.Status.Over() {
			return get(e.run, step), nil
		}
		return nil, nil
	}}
}

func ofMap(format func(props.Map) string) function {
	return function{arity: 1, call: func(_ *evaluator, args []el.Value) (el.Value, error) {
		members, ok := args[0].(el.Map)
		if !ok && args[0] != nil {
			return nil, fmt.Errorf("%q is text, not an action's data", diag.Excerpt(el.ToString(args[0])))
		}
		texts := make(props.Map, len(members))
		for name, value := range members {
			texts[name] = el.ToString(value)
		}
		return format(texts), nil
	}}
}

func asks(kind string, arity int) function {
	return function{arity: arity, late: true, call: func(e *evaluator, args []el.Value) (el.Value, error) {
		question := Question{Kind: kind, Path: el.ToString(args[arity-1])}
		if !strings.Contains(question.Path, "://") && !e.findingNameNode {
			var err error
			e.findingNameNode = true
			question.NameNode, err = e.globalNameNode()
			if e.findingNameNode = false; err != nil {
				return nil, err
			}
		}
		answer, err := e.ask(question)
		return answer.Value, err
	}}
}

func formatJSON(m props.Map) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // a map of strings always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// appPath gives a local application a scheme wherever a path without one would be looked for elsewhere.
func appPath(e *evaluator, _ []el.Value) (el.Value, error) {
	inputs := e.run.Inputs
	elsewhere := len(inputs.Mounts) > 0 || e.hasNameNode || inputs.Inherited.NameNode != "" || e.run.definition.Global.Child("name-node") != nil
	if elsewhere && strings.HasPrefix(inputs.AppPath, "/") {
		return "file://" + inputs.AppPath, nil
	}
	return inputs.AppPath, nil
}

func lastErrorNode(r *Run) el.Value {
	if r.lastError == nil {
		return nil
	}
	return r.lastError.Node
}

func conf(e *evaluator, args []el.Value) (el.Value, error) {
	if value, ok := e.run.property(el.ToString(args[0])); ok {
		return value, nil
	}
	return nil, nil
}

// callback gives a URL of Oozie's form. Nothing needs to call it: Howdah watches its attempts itself.
func callback(e *evaluator, args []el.Value) (el.Value, error) {
	return "http://127.0.0.1:11000/oozie/callback?id=" + e.run.ID + "&status=" + el.ToString(args[0]), nil
}

// counters reads the output of a map-reduce action, which has a GROUP::NAME for each counter.
func counters(e *evaluator, args []el.Value) (el.Value, error) {
	name := el.ToString(args[0])
	step := e.run.current[name]
	if step == nil {
		return nil, fmt.Errorf("no action %q has run%s", diag.Excerpt(name), diag.DidYouMean(name, maps.Keys(e.run.current)))
	}
	if step.Type != "map-reduce" || len(step.Output) == 0 {
		return nil, fmt.Errorf("action %q ran no Hadoop job to its end, so it has no counters", name)
	}
	groups := el.Map{}
	for key, text := range step.Data() {
		group, counter, _ := strings.Cut(key, "::")
		if groups[group] == nil {
			groups[group] = el.Map{}
		}
		count, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("the counter %s of action %q: %w", key, name, err)
		}
		groups[group].(el.Map)[counter] = count //nolint:forcetypeassert // it was made above
	}
	for old, current := range map[string]string{
		"org.apache.hadoop.mapred.Task$Counter":          "org.apache.hadoop.mapreduce.TaskCounter",
		"org.apache.hadoop.mapred.JobInProgress$Counter": "org.apache.hadoop.mapreduce.JobCounter",
		"FileSystemCounters":                             "org.apache.hadoop.mapreduce.FileSystemCounter",
	} {
		if groups[current] != nil {
			groups[old] = groups[current]
		}
	}
	return groups, nil
}

func (r *Run) output(step *Step) el.Value {
	if step.Output == nil {
		return nil
	}
	if r.outputs[step] == nil {
		parsed := step.Data()
		r.masker = r.masker.With(parsed)
		r.outputs[step] = make(el.Map, len(parsed))
		for name, value := range parsed {
			r.outputs[step][name] = value
		}
	}
	return r.outputs[step]
}
