package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// ShownConf returns a run's properties as they may be shown. They can be submitted again as they are.
func ShownConf(state workflow.State) props.Map {
	return shownConf(state.ID, realConf(state.Inputs), state.Inputs.Masker())
}

// ShownJobConf is ShownConf for a coordinator or a bundle.
func ShownJobConf(id string, version *coordinator.Version) props.Map {
	return shownConf(id, version.Conf, version.Masker())
}

func shownConf(id string, conf props.Map, masker *secret.Masker) props.Map {
	shown := masker.Properties(conf)
	for name := range conf {
		if shown[name] != conf.Get(name) {
			shown[maskedProperty] = id
		}
	}
	return shown
}

// confOf returns the properties of a user's own job as they are, and as they are shown.
func (s *Server) confOf(ctx context.Context, id, user string) (original, shown props.Map, err error) {
	if IsScheduled(id) {
		job, version, err := s.JobVersion(ctx, id)
		if err != nil || job.User != user {
			return nil, nil, err
		}
		return version.Conf, ShownJobConf(id, version), nil
	}
	state, err := s.runs.Load(ctx, id)
	if err != nil || state.User != user {
		return nil, nil, err
	}
	return realConf(state.Inputs), ShownConf(state), nil
}

func realConf(inputs *workflow.Inputs) props.Map {
	if inline := inputs.Given[inlineProperty]; inline != "" {
		return props.Merge(inputs.Conf, props.Map{inlineProperty: inline})
	}
	return inputs.Conf
}

// unmask puts back the secrets that ShownConf hid. A mask that it cannot account for is refused, never used as a password.
func (s *Server) unmask(ctx context.Context, caller Caller, given props.Map, source string) error {
	marked := given.Get(maskedProperty)
	source = cmp.Or(marked, source)
	delete(given, maskedProperty)
	var original, shown props.Map
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !strings.Contains(given[name], secret.Mask) {
			continue
		}
		if original == nil && source != "" {
			var err error
			if original, shown, err = s.confOf(ctx, source, caller.As); err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
		}
		if strings.TrimSpace(shown[name]) == strings.TrimSpace(given[name]) {
			given[name] = original[name]
		} else if secret.HoldsMask(given[name]) || marked != "" {
			return Refusef("E0307", "the property %s holds a masked secret (%s) that stands for no value of yours; give its real value", name, secret.Mask)
		}
	}
	return nil
}

// ShownPeriodConf returns the properties of a period's coordinator and those of its workflow, as they may be shown.
func (s *Server) ShownPeriodConf(ctx context.Context, period *coordinator.Period) (created, run props.Map, err error) {
	version, err := newVersions(s.runs, period.JobID).get(ctx, period.Version)
	if err != nil {
		return nil, nil, err
	}
	conf := period.Properties(version)
	masker := version.Masker().With(conf)
	return masker.Properties(version.Conf), masker.Properties(conf), nil
}
