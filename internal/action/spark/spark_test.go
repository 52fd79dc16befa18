package spark

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/props"
)

func TestSplitOptions(t *testing.T) {
	for text, want := range map[string][]option{
		"":                                       nil,
		"\n\t--queue   etl\r\n --verbose ":       {{"--queue", "etl"}, {"--verbose", ""}},
		"--executor-memory=2g --conf=a=b":        {{"--executor-memory", "2g"}, {"--conf", "a=b"}},
		`--name "two words"`:                     {{"--name", "two words"}},
		`--conf k=one two --conf k="one two"`:    {{"--conf", "k=one two"}, {"--conf", "k=one two"}},
		`--conf k="one" "two" --conf k=a "b"`:    {{"--conf", `k="one" "two"`}, {"--conf", `k=a "b"`}},
		`--conf k='one two' --conf a_b="x"`:      {{"--conf", "k='one two'"}, {"--conf", `a_b="x"`}},
		`--conf k="--add-opens=a/b -Dc" --x 中`:   {{"--conf", "k=--add-opens=a/b -Dc"}, {"--x", "中"}},
		`--conf a=b--conf c=d`:                   {{"--conf", "a=b"}, {"--conf", "c=d"}},
		`dropped --conf k="never closed --x "y"`: {{"--conf", `k="never closed --x "y"`}},
	} {
		if got, _ := splitOptions(text); !cmp.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestArgs(t *testing.T) {
	files := []process.Cached{
		{Root: "hdfs://nn", Path: "/app/lib/a b,c.jar", Name: "a b,c.jar", Jar: true},
		{Path: "rules", Name: "rules"},
		{Path: "me.keytab", Name: "me.keytab"},
		{Root: "hdfs://nn", Path: "/app/env.zip", Name: "env", Archive: true},
	}
	const ours = " --archives hdfs://nn/app/env.zip#env --files file:///w/rules,file:///w/me.keytab --jars hdfs://nn/app/lib/a%20b%2Cc.jar file:///w/job.jar"
	for _, c := range []struct {
		master, options string
		defaults        props.Map
		want            string
	}{
		{"yarn-client", "", nil, "--master yarn --deploy-mode client --conf spark.yarn.tags=tag" + ours},
		{
			"yarn-cluster", "",
			props.Map{"spark.yarn.tags": "site", "spark.yarn.submit.waitAppCompletion": "false"},
			"--master yarn --deploy-mode cluster --conf spark.yarn.maxAppAttempts=1 --conf spark.yarn.submit.waitAppCompletion=true --conf spark.yarn.tags=site,tag" + ours,
		},
		{
			"local", "--master yarn --deploy-mode cluster --conf spark.yarn.maxAppAttempts=3 --conf spark.yarn.tags=mine", nil,
			"--master yarn --deploy-mode cluster --conf spark.yarn.maxAppAttempts=3 --conf spark.yarn.submit.waitAppCompletion=true --conf spark.yarn.tags=mine,tag" + ours,
		},
		{
			"yarn", "--keytab me.keytab --files /x/new#rules --files=b --conf spark.jars=x.jar --driver-class-path /own",
			props.Map{driverClassPath: "/site", "spark.yarn.dist.files": "site.conf"},
			"--master yarn --keytab me.keytab --conf spark.driver.extraClassPath=/site:/own --conf spark.yarn.tags=tag" +
				" --archives hdfs://nn/app/env.zip#env --files /x/new#rules,b,site.conf --jars x.jar,hdfs://nn/app/lib/a%20b%2Cc.jar file:///w/job.jar",
		},
	} {
		s := submission{Master: c.master, Tags: "tag", Files: files, Properties: props.Map{}, Lists: props.Map{}, Application: process.Cached{Path: "job.jar", Name: "job.jar"}}
		options, _ := splitOptions(c.options)
		for _, o := range options {
			s.add(o)
		}
		if err := s.settleMaster(); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(s.args(c.defaults, "/w"), " "); got != c.want {
			t.Errorf("%s %s:\n got %s\nwant %s", c.master, c.options, got, c.want)
		}
	}
}
