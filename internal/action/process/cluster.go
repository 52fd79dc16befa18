package process

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// The properties that hold the YARN tags of each engine's applications.
const (
	MapReduceTags = "mapreduce.job.tags"
	SparkTags     = "spark.yarn.tags"
	TezTags       = "tez.application.tags"
)

// keepTokens must be false, or the first job to end cancels the tokens that the attempt's other jobs need.
const keepTokens = "mapreduce.job.complete.cancel.delegation.tokens" //nolint:gosec // a property's name

// addCluster adds what Oozie adds to an action's configuration, as far as it is known before the process has a machine.
func addCluster(call *action.Call, conf props.Map) {
	if root := nameNode(call); root != "" && conf["fs.defaultFS"]+conf["fs.default.name"] == "" {
		conf["fs.defaultFS"] = root
	}
	if call.Tag == "" {
		return
	}
	for _, name := range []string{MapReduceTags, SparkTags, TezTags} {
		conf[name] = JoinLists(conf[name], call.Tag)
	}
	conf["oozie.child.mapreduce.job.tags"], conf[keepTokens] = call.Tag, "false"
	if acl := cmp.Or(call.Job.Get("oozie.job.acl"), call.Job.Get("group.name")); acl != "" && strings.TrimSpace(conf["mapreduce.job.acl-modify-job"]) == "" {
		conf["mapreduce.job.acl-modify-job"] = acl
	}
}

// nameNode returns the URI of the action's default file system, or "" if a folder stands in for it or none is named.
func nameNode(call *action.Call) string {
	if call.Paths.Default == "" {
		return ""
	}
	top, err := call.Paths.Resolve("/")
	if unmounted, ok := errors.AsType[*storage.UnmountedError](err); ok && len(call.Paths.Mounts) == 0 {
		return unmounted.Root
	}
	if _, local := top.FS.(storage.Local); err == nil && !local {
		return top.Root()
	}
	if err == nil && top.Root() == "" {
		return "file:///"
	}
	return ""
}

func defaultIsMounted(call *action.Call) bool {
	if len(call.Paths.Mounts) == 0 {
		return false
	}
	top, err := call.Paths.Resolve("/")
	_, local := top.FS.(storage.Local)
	return local || err != nil
}

// JoinLists joins comma-separated lists, and keeps the first of items that are equal.
func JoinLists(lists ...string) string {
	seen := map[string]bool{}
	return strings.Join(slices.DeleteFunc(props.List(strings.Join(lists, ",")), func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	}), ",")
}
