//go:build integration && corpus

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

// Apache's definitions are not in this repository: HOWDAH_TEST_OOZIE_EXAMPLES names examples/src/main/apps in Oozie's source.
// They run from HDFS as they are, with the scripts, classes and data of testdata/apache/files.txt.
func TestClusterApachesExamples(t *testing.T) {
	cluster, apps := testcluster.Hadoop(t), os.Getenv("HOWDAH_TEST_OOZIE_EXAMPLES")
	if apps == "" {
		t.Fatal("HOWDAH_TEST_OOZIE_EXAMPLES is not set")
	}
	root := cluster.Scratch("alice")
	cluster.Run(t, "alice", "hdfs", "dfs", "-put", assembleExamples(t, cluster, apps), root)
	s := newServer(t)
	s.env = cluster.Env(t)
	s.start()

	const numbered, hours = `\A0\tred fish\n9\tblue fish\n\z`, `\A0\t0020\n0\t0040\n0\t0100\n0\t0120\n0\t0140\n0\t0200\n\z`
	for _, c := range []struct{ name, config, output, want string }{
		{"java-main", "java-main/job", "", `(?m)^arguments: \[Hello, Oozie!\]$`},
		{"map-reduce", "map-reduce/job", "map-reduce/part*", numbered},
		{"config-class", "map-reduce/job-with-config-class", "map-reduce/part*", numbered},
		{"subwf", "subwf/job", "subwf/part*", numbered},
		{"streaming", "streaming/job", "streaming/part*", `\A +2 +4 +21\t\n\z`},
		{"distcp", "distcp/job", "distcp/data.txt", `\Ared fish\nblue fish\n\z`},
		{"pig", "pig/job", "pig/part*", `\Ared\nblue\n\z`},
		{"spark", "spark/job", "spark/part*", `\Ared fish\nblue fish\n\z`},
		{"pyspark", "pyspark/job", "", `(?m)^Pi is roughly 3\.14$`},
		{"demo", "demo/job", "demo/final-data/part*", `\A2\t1\n21\t1\n4\t1\nblue\t1\nred\t1\n\z`},
		{"aggregator", "aggregator/job", "aggregator/aggregatedLogs/2010/01/01/*/part*", hours},
		{"bundle", "bundle/job", "aggregator/aggregatedLogs/2010/01/01/*/part*", hours},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, err := s.command("job", "-run", "-doas", "alice", "-config", filepath.Join(apps, c.config+".properties"), "-D", "user.name=alice",
				"-D", "nameNode="+cluster.HDFS, "-D", "resourceManager="+cluster.ResourceManagers[0], "-D", "examplesRoot="+path.Base(root)).CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			id := strings.TrimSpace(strings.TrimPrefix(string(out), "job: "))
			status := awaitEnd(s, id)
			log, _ := s.command("logs", id).CombinedOutput()
			if status != "SUCCEEDED" {
				why, _ := s.command("why", id).CombinedOutput()
				t.Fatalf("%s\n%s\n%s", status, why, log)
			}
			got := string(log)
			if c.output != "" {
				// Removing it keeps an example from passing on the output of the one before.
				got = cluster.Run(t, "alice", "sh", "-c", `hdfs dfs -cat "$0" && hdfs dfs -rm -skipTrash "$0" >&2`, root+"/output-data/"+c.output)
			}
			if !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %q, want %s", got, c.want)
			}
		})
	}
}

func awaitEnd(s *testServer, id string) string {
	deadline := time.Now().Add(10 * time.Minute)
	for ticks := time.Tick(200 * time.Millisecond); ; <-ticks {
		status := decode[map[string]string](s.t, s.call("GET /oozie/v2/job/"+id+"?show=status", ""))["status"]
		if status != "PREP" && !strings.HasPrefix(status, "RUNNING") || time.Now().After(deadline) {
			return status
		}
	}
}

func assembleExamples(t *testing.T, cluster testcluster.Cluster, apps string) string {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	ours, err := txtar.ParseFile("testdata/apache/files.txt")
	check(err)
	for minutes := 20; minutes <= 120; minutes += 20 {
		folder := fmt.Sprintf("input-data/rawLogs/2010/01/01/%02d/%02d/", minutes/60, minutes%60)
		ours.Files = append(ours.Files, txtar.File{Name: folder + "_SUCCESS"}, txtar.File{Name: folder + "log", Data: fmt.Appendf(nil, "%02d%02d\n", minutes/60, minutes%60)})
	}
	definitions, err := fs.Glob(os.DirFS(apps), "*/*.xml")
	check(err)
	for _, name := range definitions {
		if slices.Contains(strings.Fields("java-main map-reduce subwf streaming distcp pig spark pyspark demo aggregator bundle"), path.Dir(name)) {
			ours.Files = append(ours.Files, txtar.File{Name: "apps/" + name, Data: []byte(contentOf(filepath.Join(apps, name)))})
		}
	}
	check(txtar.Write(ours, dir))
	submitJar, err := filepath.Abs("../../internal/action/mapreduce/submit.jar")
	check(err)
	cluster.Run(t, "alice", "sh", "-ec", `cd "$0"; mkdir classes
		javac -proc:none -d classes -cp "$(hadoop classpath):$SPARK_HOME/jars/*:$1" src/*.java
		jar cf examples.jar -C classes .; rm -r classes src
		for app in java-main map-reduce spark demo aggregator; do mkdir apps/$app/lib; cp examples.jar apps/$app/lib/oozie-examples.jar; done
		cp apps/pig/id.pig apps/demo`, dir, submitJar)
	return dir
}
