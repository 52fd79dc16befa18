package process_test

import (
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/props"
)

func TestLauncher(t *testing.T) {
	const l = "oozie.launcher."
	for _, c := range []struct {
		conf props.Map
		want process.Resources
	}{
		{props.Map{"mapreduce.map.memory.mb": "9"}, process.Resources{}},
		{props.Map{"mapred.job.queue.name": "jobs", "mapreduce.job.acl-view-job": "*"}, process.Resources{Queue: "jobs", ViewACL: "*"}},
		{
			props.Map{"mapred.job.queue.name": "jobs", l + "mapred.job.queue.name": "old", l + "mapred.job.priority": "HIGH", l + "mapreduce.map.memory.mb": " 512 ", l + "mapreduce.job.node-label-expression": "gpu"},
			process.Resources{Queue: "old", Priority: 4, MemoryMB: 512, NodeLabel: "gpu"},
		},
		{
			props.Map{l + "queue": "new", l + "mapred.job.queue.name": "old", l + "vcores": "2", l + "priority": "7", l + "memory.mb": "", l + "modify.acl": " admins"},
			process.Resources{Queue: "new", Cores: 2, Priority: 7, ModifyACL: " admins"},
		},
	} {
		if got, err := process.Launcher(c.conf); got != c.want || err != nil {
			t.Errorf("%v gave %+v, %v; want %+v", c.conf, got, err, c.want)
		}
	}
	for name, value := range map[string]string{"memory.mb": "2g", "vcores": "0", "mapred.job.priority": "urgent"} {
		if _, err := process.Launcher(props.Map{l + name: value}); err == nil || !strings.Contains(err.Error(), l+name) {
			t.Errorf("%s=%s gave %v", name, value, err)
		}
	}
}
