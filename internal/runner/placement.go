package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/settings"
)

const (
	// executorProperty chooses where a job's processes run. Followed by a dot and a step's name, it does so for that step.
	executorProperty = "howdah.executor"
	// placeYARN is followed by the origin.
	placeYARN = "yarn/"
)

// Place implements engine.Runner.
func (r *Runner) Place(inputs *workflow.Inputs, step *workflow.Step) string {
	if r.goesToYARN(inputs, step.Node, step.Type) {
		return placeYARN + r.origin()
	}
	return r.executor.Place()
}

func isOnYARN(attempt *workflow.Attempt) bool { return strings.HasPrefix(attempt.Place, placeYARN) }

func (r *Runner) goesToYARN(inputs *workflow.Inputs, node, actionType string) bool {
	kind := r.types[actionType]
	return kind.ErrorCode != nil && !kind.Local && r.choosesYARN(inputs, executorProperty+"."+node)
}

// choosesYARN goes by a property, and then by what holds for the whole job. No container can see a job's mounts.
func (r *Runner) choosesYARN(inputs *workflow.Inputs, property string) bool {
	return r.site.YARN != nil && len(inputs.Mounts) == 0 &&
		cmp.Or(inputs.Conf.Get(property), inputs.Conf.Get(executorProperty), r.site.Settings.Executor) != settings.ExecutorLocal
}

// defaultFileSystem is where a local application's paths are if it names no name node: the cluster's for a job that runs there.
// It is the same for all of a job's steps, or one would delete here what another writes there.
func (r *Runner) defaultFileSystem(inputs *workflow.Inputs) string {
	if r.choosesYARN(inputs, executorProperty) {
		return r.site.Remotes.Default()
	}
	return ""
}

// usesCluster is false for a job whose mounts stand in for one.
func (r *Runner) usesCluster(attempt *workflow.Attempt) bool {
	return isOnYARN(attempt) || r.site.hasCluster() && len(attempt.Inputs.Mounts) == 0
}

// checkExecutor says what is wrong with a job's property, if it is one that chooses an executor.
func (r *Runner) checkExecutor(inputs *workflow.Inputs, name string) error {
	switch value := inputs.Conf.Get(name); {
	case !strings.HasPrefix(name+".", executorProperty+".") || value == "" || value == settings.ExecutorLocal:
	case value != settings.ExecutorYARN:
		return fmt.Errorf("%s is %q; write %s or %s", name, value, settings.ExecutorLocal, settings.ExecutorYARN)
	case r.site.YARN == nil:
		return fmt.Errorf("%s is %s, but %w", name, value, errNoYARN)
	case len(inputs.Mounts) > 0:
		return fmt.Errorf("%s is %s, but the job has mounts, which no container can see", name, value)
	}
	return nil
}

// findOrigin tells this home from others that use the cluster, since two may give out the same run id.
func (r *Runner) findOrigin() string {
	host, _ := os.Hostname() // the folder alone is distinct enough on one machine
	return digest(host + "\x00" + r.home.Dir)
}

// originOf stays the same for an attempt on YARN if its home is moved.
func (r *Runner) originOf(attempt *workflow.Attempt) string {
	if origin, stored := strings.CutPrefix(attempt.Place, placeYARN); stored {
		return origin
	}
	return r.origin()
}

// tagOf is the same for every try of a step. YARN takes up to 100 ASCII characters, and folds their case.
func (r *Runner) tagOf(attempt *workflow.Attempt) string {
	return "howdah-" + strings.ToLower(attempt.RunID) + "-" + digest(r.originOf(attempt)+attempt.Node)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
