package process

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

// Resources is what an action asks of YARN for its own container. A zero value is one that it does not set.
type Resources struct {
	Queue                     string
	MemoryMB, Cores, Priority int
	NodeLabel                 string
	ViewACL, ModifyACL        string
}

// Launcher reads <launcher> and oozie.launcher.* from an action's configuration.
// A launcher with no queue or ACL of its own has that of the action's jobs.
func Launcher(conf props.Map) (r Resources, err error) {
	_, r.Queue = launcherSetting(conf, "queue", "mapreduce.job.queuename", "mapred.job.queue.name")
	_, r.NodeLabel = launcherSetting(conf, "mapreduce.job.am.node-label-expression", "mapreduce.job.node-label-expression")
	_, r.ViewACL = launcherSetting(conf, "view.acl", "mapreduce.job.acl-view-job")
	_, r.ModifyACL = launcherSetting(conf, "modify.acl", "mapreduce.job.acl-modify-job")
	r.Queue = cmp.Or(r.Queue, Queue(conf))
	r.ViewACL = cmp.Or(r.ViewACL, conf.Get("mapreduce.job.acl-view-job"))
	r.ModifyACL = cmp.Or(r.ModifyACL, conf.Get("mapreduce.job.acl-modify-job"))
	if r.MemoryMB, err = positive(launcherSetting(conf, "memory.mb", "yarn.app.mapreduce.am.resource.mb", "mapreduce.map.memory.mb", "mapred.job.map.memory.mb")); err != nil {
		return r, err
	}
	if r.Cores, err = positive(launcherSetting(conf, "vcores", "yarn.app.mapreduce.am.resource.cpu-vcores", "mapreduce.map.cpu.vcores")); err != nil {
		return r, err
	}
	r.Priority, err = priority(launcherSetting(conf, "priority", "mapreduce.job.priority", "mapred.job.priority"))
	return r, err
}

// Queue returns the queue that a configuration gives to the action's jobs, or "".
func Queue(conf props.Map) string {
	return cmp.Or(conf.Get("mapreduce.job.queuename"), conf.Get("mapred.job.queue.name"))
}

// launcherSetting returns the first of the names that has a value.
func launcherSetting(conf props.Map, names ...string) (name, value string) {
	for _, name := range names {
		if value := conf.Get("oozie.launcher." + name); strings.TrimSpace(value) != "" {
			return "oozie.launcher." + name, value
		}
	}
	return "", ""
}

func positive(name, text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil || number < 1 {
		return 0, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "%s is %q, not a whole number above 0", name, text)
	}
	return int(number), nil
}

// priority takes MapReduce's names too, at the values that it gives them on YARN.
func priority(name, text string) (int, error) {
	levels := map[string]int{"": 0, "DEFAULT": 0, "VERY_LOW": 1, "LOW": 2, "NORMAL": 3, "HIGH": 4, "VERY_HIGH": 5}
	if level, named := levels[strings.ToUpper(strings.TrimSpace(text))]; named {
		return level, nil
	}
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0, model.Faultf(model.SeverityFailed, action.CodeBadSetting, "%s is %q, neither a whole number nor one of VERY_LOW, LOW, NORMAL, HIGH and VERY_HIGH", name, text)
	}
	return int(number), nil
}
