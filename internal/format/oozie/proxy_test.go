package oozie_test

import (
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/props"
)

func TestProxySubmissionsBecomeValidWorkflows(t *testing.T) {
	conf := props.Map{
		"user.name": "etl", "fs.default.name": "hdfs://nn", "oozie.files": "/a#b,/c", "mapred.mapper.class": "M",
		"oozie.hive.script": "select 1", "oozie.hive.script.params.size": "1", "oozie.hive.script.params.0": "t=<x>",
		"oozie.pig.script": "dump a;", "oozie.pig.options.size": "2", "oozie.pig.options.0": "-Dq=etl", "oozie.pig.options.1": "-v",
		"oozie.sqoop.command": "import\n--table\nt",
	}
	for kind, want := range map[string][]string{
		"hive":      {"<hive>", "<param>t=&lt;x&gt;</param>", "<name-node>hdfs://nn</name-node>", "<file>/a#b</file>\n<file>/c</file>"},
		"pig":       {"<pig>", "<name>q</name>", "</script>\n<argument>-v</argument>"},
		"sqoop":     {"<arg>import</arg>\n<arg>--table</arg>\n<arg>t</arg>"},
		"mapreduce": {"<map-reduce>", "<name>mapred.mapper.class</name>"},
	} {
		definition, problems := oozie.ProxyDefinition(kind, conf)
		if _, invalid := oozie.ReadWorkflow("w.xml", []byte(definition), true); problems != nil || invalid != nil || strings.Contains(definition, "user.name") {
			t.Errorf("%s: %v %v\n%s", kind, problems, invalid, definition)
		}
		for _, part := range want {
			if !strings.Contains(definition, part) {
				t.Errorf("%s lacks %q:\n%s", kind, part, definition)
			}
		}
	}
}
