//go:build integration

package main

import (
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterGitClonesOverSSHIntoHDFS(t *testing.T) {
	cluster, sshd := testcluster.Hadoop(t), testcluster.SSH(t)
	onCluster := "hadoop: {conf_dir: " + cluster.ConfDir + "}\nexecutor: local\n"
	r := newTrial(t, onCluster+"ssh: {known_hosts: known}")
	r.unmounted = true
	scratch, uri := cluster.Scratch("alice"), "ssh://"+sshd.User+"@"+sshd.Address+r.repository()
	key := "file://" + r.write("key", strings.TrimSpace(strings.ReplaceAll(contentOf(sshd.Key), "\n", "\r\n")))
	body := gitAction(cluster.HDFS, "", uri, "<branch>next</branch><key-path>"+key+"</key-path>", scratch)

	r.expect(r.run(body, "-D", "user.name=alice"), "KILLED", "JA018", "Host key verification failed")
	r.write(r.home+"/known", contentOf(sshd.KnownHosts))
	r.expect(r.run(body, "-D", "user.name=bob"), "KILLED", "JA018", "denied")
	r.expect(r.run(body, "-D", "user.name=alice"), "SUCCEEDED", "", "")

	onYARN := []string{"-D", "user.name=alice", "-D", "howdah.executor=yarn"}
	cluster.Run(t, "alice", "hdfs", "dfs", "-D", "fs.permissions.umask-mode=077", "-put", sshd.Key, scratch+"/key")
	r.expect(r.run(strings.Replace(body, key, scratch+"/key", 1), onYARN...), "SUCCEEDED", "", "")
	r.expect(r.run(body, onYARN...), "KILLED", "JA018", "howdah.executor.a to local")
	if got := cluster.Run(t, "alice", "hdfs", "dfs", "-stat", "%u %a %b", scratch+"/bin/run"); got != "alice 755 5\n" {
		t.Errorf("bin/run is %q", got)
	}

	server := new(mailServer).start(t, "none")
	r.write(r.home+"/howdah.yaml", onCluster+server.settings(""))
	r.expect(r.run(emailTo("a@example.org", "<attachment>"+cluster.HDFS+scratch+"/版本</attachment>"), "-D", "user.name=alice"), "SUCCEEDED", "", "")
	if text := server.all()[0].text; !strings.Contains(text, "\r\nbmV4dAo=\r\n") {
		t.Errorf("the file from the branch next is not in:\n%s", text)
	}
}
