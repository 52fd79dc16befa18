//go:build integration

package testcluster_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

const wordCounts = "1 a 2 b 1 c"

func testdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// upload puts words.txt into alice's home and returns its path.
func upload(t *testing.T, c testcluster.Cluster) string {
	t.Helper()
	path := c.Scratch("alice")
	c.Run(t, "alice", "hdfs", "dfs", "-put", testdata(t, "words.txt"), path)
	return path
}

func wantWords(t *testing.T, got, want string) {
	t.Helper()
	if got = strings.Join(strings.Fields(got), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantFolder(t *testing.T, c testcluster.Cluster, folder, want string) {
	t.Helper()
	wantWords(t, c.Run(t, "alice", "hadoop", "fs", "-cat", folder+"/part*"), want)
}

func onBoth(t *testing.T, test func(*testing.T, testcluster.Cluster)) {
	t.Helper()
	t.Run("plain", func(t *testing.T) { test(t, testcluster.Hadoop(t)) })
	t.Run("kerberos", func(t *testing.T) { test(t, testcluster.Kerberos(t).Cluster) })
}

func TestClusterRunsMapReduceAndKeepsItsLogs(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, c testcluster.Cluster) {
		t.Helper()
		out := c.Scratch("alice")
		// The mapper reads HDFS itself, which takes the container's PATH, configuration and tokens.
		in := upload(t, c)
		said, err := c.Command(t, "alice", "mapred", "streaming", "-D", "mapreduce.job.queuename=etl", "-input", in, "-output", out,
			"-mapper", `sh -c "cat >/dev/null; echo mapper-was-here >&2; hdfs dfs -cat `+in+` | xargs -n 1"`, "-reducer", "uniq -c").CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
		wantFolder(t, c, out, wordCounts)

		application := regexp.MustCompile(`application_\d+_\d+`).Find(said)
		logs := c.Run(t, "alice", "timeout", "60", "sh", "-c", `until yarn logs -applicationId "$0" -log_files stderr | grep mapper-was; do :; done`, string(application))
		wantWords(t, logs, "mapper-was-here")
	})
}

func TestClusterRunsHive(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, c testcluster.Cluster) {
		t.Helper()
		table := strings.ReplaceAll(filepath.Base(c.Scratch("alice")), "-", "_")
		c.Run(t, "alice", "beeline", "-u", c.Hive2, "-n", "alice", "-e",
			"create table "+table+" (n int) partitioned by (d string); insert into "+table+" partition (d='x') values (1), (2)")
		wantWords(t, c.Run(t, "alice", "hive", "-e", "set hive.exec.mode.local.auto=false; select d, sum(n) from "+table+" group by d; drop table "+table), "x 3")
	})
}

func TestClusterRunsSpark(t *testing.T) {
	t.Parallel()
	for mode, c := range map[string]testcluster.Cluster{"client": testcluster.Hadoop(t), "cluster": testcluster.Kerberos(t).Cluster} {
		t.Run(mode, func(t *testing.T) {
			out := c.Scratch("alice")
			c.Run(t, "alice", "spark-submit", "--master", "yarn", "--deploy-mode", mode, testdata(t, "words.py"), upload(t, c), out)
			wantFolder(t, c, out, wordCounts)
		})
	}
}

func TestClusterRunsPigAndDistCp(t *testing.T) {
	t.Parallel()
	c := testcluster.Hadoop(t)
	copied, out := c.Scratch("alice"), c.Scratch("alice")
	c.Run(t, "alice", "hadoop", "distcp", upload(t, c), copied)
	c.Run(t, "alice", "pig", "-e", "lines = load '"+copied+"' as (line: chararray); words = foreach lines generate flatten(TOKENIZE(line));"+
		"groups = group words by $0; counts = foreach groups generate COUNT(words), group; store counts into '"+out+"';")
	wantFolder(t, c, out, wordCounts)
}

func TestClusterRunsHBase(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, c testcluster.Cluster) {
		t.Helper()
		c.Control(t, "start", "hbase")
		script := `javac -cp "$(hbase classpath)" -proc:none -d . "$0" && HBASE_CLASSPATH=. hbase RoundTrip "$1"`
		wantWords(t, c.Run(t, "alice", "sh", "-c", script, testdata(t, "RoundTrip.java"), filepath.Base(c.Scratch("alice"))), "stored")
	})
}

func TestClusterWithKerberosRefusesStrangers(t *testing.T) {
	t.Parallel()
	c := testcluster.Kerberos(t)
	path := upload(t, c.Cluster)
	url := "http://" + c.WebHDFS[c.Active(t, "hdfs")] + "/webhdfs/v1" + path + "?op=OPEN"
	wantWords(t, c.Run(t, "howdah", "curl", "-fsSL", "--negotiate", "-u", ":", url+"&doas=alice"), "a b b c")
	wantWords(t, c.Run(t, "bob", "curl", "-s", "-o", "/dev/null", "-w", "%{http_code}", "--negotiate", "-u", ":", url+"&doas=alice"), "403")
	wantWords(t, c.Run(t, "bob", "curl", "-s", "-o", "/dev/null", "-w", "%{http_code}", url+"&user.name=alice"), "401")
}

func TestClusterFailsOver(t *testing.T) {
	c := testcluster.Hadoop(t)
	path := upload(t, c)
	for system, state := range map[string][]string{"hdfs": {"haadmin", "-getServiceState", "nn1"}, "yarn": {"rmadmin", "-getServiceState", "rm1"}} {
		before := c.Run(t, "alice", system, state...)
		c.Control(t, "failover", system)
		if after := c.Run(t, "alice", system, state...); after == before {
			t.Errorf("the first server of %s is still %s", system, after)
		}
		c.Control(t, "failover", system)
	}
	c.Control(t, "restart", "namenode1", "resourcemanager1")
	wantWords(t, c.Run(t, "alice", "hdfs", "dfs", "-cat", path), "a b b c")
}

func TestClusterServesSSH(t *testing.T) {
	t.Parallel()
	server := testcluster.SSH(t)
	said, err := exec.CommandContext(t.Context(), "ssh", "-F", "none", "-i", server.Key, "-o", "BatchMode=yes",
		"-o", "UserKnownHostsFile="+server.KnownHosts, "ssh://"+server.User+"@"+server.Address, "id -un").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	wantWords(t, string(said), server.User)
}

func TestClusterServesS3ToItsKeysAlone(t *testing.T) {
	t.Parallel()
	server := testcluster.S3(t)
	curl := func(secret string, args ...string) string {
		said, err := exec.CommandContext(t.Context(), "curl", append(args, "-sS", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", server.AccessKey+":"+secret,
			"-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", server.Endpoint+"/"+server.Bucket+"/words.txt")...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, said)
		}
		return string(said)
	}
	curl(server.SecretKey, "-f", "-T", testdata(t, "words.txt"))
	wantWords(t, curl(server.SecretKey), "a b b c")
	wantWords(t, curl("wrong", "-o", "/dev/null", "-w", "%{http_code}"), "403")
}
