package app

import (
	"maps"
	"slices"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Configure returns a job's properties: those given, over the defaults, over the definition's
// <parameters>, with variables expanded. As in Oozie, an empty property counts as not set.
func Configure(parameters []model.Parameter, given, defaults props.Map) (props.Map, diag.List) {
	declared := props.Map{}
	for _, parameter := range parameters {
		if parameter.HasDefault {
			declared[parameter.Name] = parameter.Default
		}
	}
	merged := props.Map{}
	for _, layer := range []props.Map{declared, defaults, given} {
		merged.Overlay(layer)
	}
	conf, err := props.Expand(merged)
	// A value can also turn out empty only once it is expanded.
	for _, layer := range []props.Map{defaults, declared} {
		again := false
		for name, value := range layer {
			if err == nil && conf.Get(name) == "" && el.Trim(value) != "" && merged[name] != value {
				merged[name], again = value, true
			}
		}
		if again {
			conf, err = props.Expand(merged)
		}
	}
	if err != nil {
		return merged, diag.Errorf(diag.Pos{}, props.CodeBadProperties, "%v", err)
	}
	maps.DeleteFunc(conf, func(_, value string) bool { return el.StripGaps(value) == "" })

	var problems diag.List
	for _, name := range slices.Sorted(maps.Keys(conf)) {
		if _, constant := el.Constant(name); constant {
			problems.Errorf(diag.Pos{}, "E0808", "the property %s would hide the constant of that name; rename it", name)
		}
	}
	for _, parameter := range parameters {
		if _, set := conf[parameter.Name]; !set && !parameter.HasDefault {
			problems.Errorf(parameter.Pos, "E0738", "the parameter %q has no value; give it one with -D %[1]s=...%s",
				parameter.Name, diag.DidYouMean(parameter.Name, maps.Keys(conf)))
		}
	}
	return conf, problems
}
