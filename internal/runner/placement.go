package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/settings"
)

const (
	// executorProperty chooses where a job's processes run. Followed by a dot and a step's name, it does so for that step.
	executorProperty = "howdah.executor"
	placeYARN        = "yarn"
)

// Place implements engine.Runner.
func (r *Runner) Place(inputs *workflow.Inputs, step *workflow.Step) string {
	if r.goesToYARN(inputs, step.Node, step.Type) {
		return placeYARN
	}
	return r.executor.Place()
}

func (r *Runner) goesToYARN(inputs *workflow.Inputs, node, actionType string) bool {
	if kind := r.types[actionType]; r.site.YARN == nil || kind.ErrorCode == nil || kind.Local {
		return false
	}
	otherwise := cmp.Or(r.site.Settings.Executor, settings.ExecutorYARN)
	if len(inputs.Mounts) > 0 {
		otherwise = settings.ExecutorLocal // no container can see the folders
	}
	return cmp.Or(inputs.Conf.Get(executorProperty+"."+node), inputs.Conf.Get(executorProperty), otherwise) == settings.ExecutorYARN
}

// usesCluster is false for a job whose mounts stand in for one.
func (r *Runner) usesCluster(attempt *workflow.Attempt) bool {
	return attempt.Place == placeYARN || r.site.hasCluster() && len(attempt.Inputs.Mounts) == 0
}

// checkExecutor says what is wrong with a job's property, if it is one that chooses an executor.
func (r *Runner) checkExecutor(name, value string) error {
	switch {
	case !strings.HasPrefix(name+".", executorProperty+".") || value == "" || value == settings.ExecutorLocal:
	case value != settings.ExecutorYARN:
		return fmt.Errorf("%s is %q; write %s or %s", name, value, settings.ExecutorLocal, settings.ExecutorYARN)
	case r.site.YARN == nil:
		return fmt.Errorf("%s is %s, but %w", name, value, errNoYARN)
	}
	return nil
}

// tagOf is the same for every try of a step. YARN takes up to 100 ASCII characters, and folds their case.
func tagOf(attempt *workflow.Attempt) string {
	node := sha256.Sum256([]byte(attempt.Node))
	return "howdah-" + strings.ToLower(attempt.RunID) + "-" + hex.EncodeToString(node[:8])
}
