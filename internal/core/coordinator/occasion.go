package coordinator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Occasion is one period as its expressions see it. It never changes, so any goroutine may evaluate it.
type Occasion struct {
	*Version
	ID string
	// Actual is when the period was made, from which latest() counts back.
	Nominal, Actual time.Time
}

// Data is the paths of one input or output, with their gaps marked.
type Data struct {
	*model.DataEvent
	URIs []string
}

func (o Occasion) format(t time.Time) string {
	return calendar.Format(t.In(o.Schedule.Start.Location()))
}

func (o Occasion) variable(name string) (string, bool) {
	value, ok := o.Conf[name]
	return value, ok
}

func (o Occasion) function(name string) (el.Function, bool) {
	constant := func(value func() string) (el.Function, bool) {
		return el.Function{Call: func([]el.Value) (el.Value, error) { return value(), nil }}, true
	}
	switch name {
	case "coord:nominalTime":
		return constant(func() string { return o.format(o.Nominal) })
	case "coord:actualTime":
		return constant(func() string { return o.format(o.Actual) })
	case "coord:actionId":
		return constant(func() string { return o.ID })
	case "coord:name":
		return constant(func() string { return o.Schedule.Name })
	}
	return model.ScheduleFunction(name, o.Conf, o.Schedule.Start.Location())
}

// errSearch says that an event's paths cannot be known without looking.
var errSearch = errors.New("latest() and future() name only inputs")

// uris returns the paths of an event, or errSearch.
func (o Occasion) uris(event *model.DataEvent) ([]string, error) {
	spans, err := o.spans(event)
	uris := []string{}
	for _, s := range spans {
		if s.search >= latest {
			return nil, &model.PlacedError{Pos: event.Pos, Err: errSearch}
		}
		for at := range s.times(event.Dataset) {
			uri, err := o.uri(event, at)
			if err != nil {
				return nil, err
			}
			uris = append(uris, uri)
		}
	}
	return uris, err
}

// Outputs returns the paths that the period writes.
func (o Occasion) Outputs() (outputs []Data, err error) {
	for _, event := range o.Schedule.Outputs {
		uris, err := o.uris(event)
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, Data{event, uris})
	}
	return outputs, nil
}

// properties evaluates what the period hands to its workflow. found holds the inputs that were looked for, by name.
func (o Occasion) properties(found map[string][]string) (props.Map, error) {
	conf, env := props.Map{}, o.propertyEnv(found)
	for _, property := range o.Schedule.Properties {
		name, err := property.Name.Eval(env)
		var value string
		if err == nil {
			value, err = property.Value.EvalMarked(env)
		}
		if err != nil {
			return nil, &model.PlacedError{Pos: property.Pos, Err: err}
		}
		conf[el.Trim(name)] = el.Trim(value)
	}
	return conf, nil
}

func (o Occasion) propertyEnv(found map[string][]string) el.Env {
	return el.Env{Variable: o.variable, Function: func(name string) (el.Function, bool) {
		f, ok := dataFunctions()[name]
		if !ok {
			return o.function(name)
		}
		return el.Function{Arity: f.arity, Call: func(args []el.Value) (el.Value, error) {
			uris, err := o.data(el.ToString(args[0]), f.output, found)
			if err != nil {
				return nil, err
			}
			return f.call(uris, el.ToString(args[len(args)-1]))
		}}, true
	}}
}

// data returns the paths that a name stands for. As in Oozie, an input gives all its instances, and a named
// condition those that met it. One that was not needed stays as written.
func (o Occasion) data(name string, output bool, found map[string][]string) ([]string, error) {
	events, kind, names := o.Schedule.Inputs, "data-in", map[string]bool{}
	if output {
		events, kind = o.Schedule.Outputs, "data-out"
	} else {
		conditionNames(o.Schedule.Logic, names)
	}
	for _, event := range events {
		if names[event.Name] = true; event.Name == name && found != nil {
			if uris, err := o.uris(event); output || !errors.Is(err, errSearch) {
				return uris, err
			}
		}
	}
	if !names[name] {
		return nil, &unknownData{fmt.Errorf("there is no <%s> named %q%s", kind, name, diag.DidYouMean(name, maps.Keys(names)))}
	}
	if uris, ok := found[name]; ok {
		return uris, nil
	}
	return nil, el.ErrLater
}

type unknownData struct{ error }

func conditionNames(l *model.Logic, names map[string]bool) {
	if l == nil {
		return
	}
	if l.Name != "" {
		names[l.Name] = true
	}
	for _, part := range slices.Concat(l.All, l.Any) {
		conditionNames(part, names)
	}
}

// Plan is what a period would be given if all its inputs were there.
type Plan struct {
	Inputs, Outputs []Data
	Conf            props.Map
}

// Plan evaluates the period without looking for anything.
func (o Occasion) Plan() (plan Plan, err error) {
	c := o.checker(func(Query) (bool, error) { return true, nil })
	for _, event := range o.Schedule.Inputs {
		uris, _ := c.gather(event, true)
		plan.Inputs = append(plan.Inputs, Data{event, uris})
	}
	if c.decide(); c.Err != nil {
		return plan, c.Err
	}
	if plan.Outputs, err = o.Outputs(); err == nil && !c.Ready {
		c.Conf, err = o.properties(c.found)
	}
	plan.Conf = c.Conf
	return plan, err
}

// Lint finds what is wrong with the expressions that are evaluated for each period. If the schedule is complete it tries
// the first period. With nil properties, a variable that is not defined is no fault.
func Lint(version *Version, complete bool) (problems diag.List) {
	const code = "E1004"
	s := version.Schedule
	o := Occasion{Version: version, Nominal: s.Start, Actual: s.Start}
	check := func(pos diag.Pos, template el.Template, env el.Env) {
		err := template.Err()
		for _, use := range template.Uses(env, func(string) bool { return false }) {
			err = errors.Join(err, use.BadCall)
		}
		if err != nil {
			problems.Errorf(pos, code, "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
		}
	}
	for _, event := range slices.Concat(s.Inputs, s.Outputs) {
		for _, instance := range event.Instances {
			check(event.Pos, instance, el.Env{Function: (&placer{Occasion: o}).function})
		}
	}
	for _, property := range s.Properties {
		check(property.Pos, property.Name, o.propertyEnv(nil))
		check(property.Pos, property.Value, o.propertyEnv(nil))
		if _, err := property.Value.Eval(o.propertyEnv(nil)); err != nil {
			if unknown, ok := errors.AsType[*unknownData](err); ok {
				problems.Errorf(property.Pos, code, "%v", unknown)
			}
		}
	}
	if len(problems) > 0 || !complete {
		return problems
	}
	o.Nominal, o.Actual = s.First(), s.First()
	_, err := o.Plan()
	undefined, isUndefined := errors.AsType[*el.UndefinedError](err)
	if placed, ok := errors.AsType[*model.PlacedError](err); ok && !isUndefined {
		problems.Errorf(placed.Pos, code, "%v", placed.Err)
	} else if ok && o.Conf != nil {
		problems.Errorf(placed.Pos, code, "%s%s", strings.Replace(placed.Err.Error(), "wf:conf", "coord:conf", 1), diag.DidYouMean(undefined.Name, maps.Keys(o.Conf)))
	}
	return problems
}
