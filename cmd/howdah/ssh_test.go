//go:build integration

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

// sshTrial reaches the cluster's sshd through a wire that can be cut.
type sshTrial struct {
	*trial
	sshd          testcluster.SSHServer
	host, hostKey string

	mu    sync.Mutex
	down  bool
	conns []net.Conn
}

func newSSHTrial(t *testing.T, settings string) *sshTrial {
	r := &sshTrial{sshd: testcluster.SSH(t)}
	r.trial = newTrial(t, "ssh: {keys: ["+r.sshd.Key+"], known_hosts: known, "+settings+"}")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			r.join(near)
		}
	}()
	_, r.hostKey, _ = strings.Cut(contentOf(r.sshd.KnownHosts), " ")
	r.host = r.sshd.User + "@" + listener.Addr().String()
	r.write(r.home+"/known", fmt.Sprintf("[127.0.0.1]:%d %s", listener.Addr().(*net.TCPAddr).Port, r.hostKey))
	return r
}

func (r *sshTrial) join(near net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.down {
		_ = near.Close()
		return
	}
	far, err := net.Dial("tcp", r.sshd.Address)
	if err != nil {
		_ = near.Close()
		return
	}
	r.conns = append(r.conns, near, far)
	go func() { _, _ = io.Copy(near, far); _ = near.Close() }()
	go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
}

// cut drops all connections, and says whether new ones are dropped too.
func (r *sshTrial) cut(down bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		_ = conn.Close()
	}
	r.down, r.conns = down, nil
}

func sshAction(host, command, more string) string {
	return `<ssh xmlns="uri:oozie:ssh-action:0.2"><host>` + host + `</host><command>` + props.EscapeXML(command) + `</command>` + more + `</ssh>`
}

// script returns an action that runs the text in the trial's folder, where a FIFO is called gate.
func (r *sshTrial) script(text string) string {
	_ = syscall.Mkfifo(r.dir+"/gate", 0o600) // it may be there
	return sshAction(r.host, "sh "+r.write("script", "cd "+r.dir+"; dirname $HOWDAH_WRAPPER >folder\n"+text), "<capture-output/>")
}

func (r *sshTrial) awaitLog(text string) {
	r.t.Helper()
	r.await(text, func() bool { return strings.Contains(r.log("*"), text) })
}

func (r *sshTrial) begin(body string) (command *exec.Cmd, end func() ending) {
	var out, complaints strings.Builder
	command = r.launch(body, "--json")
	command.Stdout, command.Stderr = &out, &complaints
	r.check(command.Start())
	r.t.Cleanup(func() { _ = command.Process.Signal(os.Interrupt) })
	return command, func() ending { _ = command.Wait(); return r.ending(out.String(), complaints.String()) }
}

func (r *sshTrial) isClean() bool {
	folder := strings.TrimSpace(contentOf(r.dir + "/folder"))
	_, err := os.Stat(folder)
	return filepath.IsAbs(folder) && os.IsNotExist(err)
}

// survivors counts the live processes in the file pids.
func (r *sshTrial) survivors() int {
	states, _ := exec.Command("ps", "-o", "state=", "-p", strings.Join(strings.Fields(contentOf(r.dir+"/pids")), ",")).Output()
	return len(strings.Fields(string(states))) - strings.Count(string(states), "Z")
}

const stubborn = `trap '' TERM
sleep 300 & echo $! >>pids
(setsid sleep 300 & echo $! >>pids)
(env -i sleep 300 & echo $! >>pids)
env -i setsid sleep 300 & echo $! >>pids
echo $$ >>pids; echo ready >&2; wait`

func TestClusterSSHQuotesAsOozieDoes(t *testing.T) {
	r := newSSHTrial(t, "")
	show := r.write("show", `printf 'got='; printf '[%s]' "$@"`)
	r.check(os.Chmod(show, 0o700))
	for _, c := range [][3]string{
		{show, `<args>"a b" c</args><args>中文</args>`, "got=[a][b][c][中文]"},
		{show + "\n 'x y'", `<arg>a b</arg><arg>"c d"</arg><arg>e\f g</arg><arg></arg><arg>$((1+1))</arg><arg>'$x'</arg>`, `got=[x y][a b][c d][e\f g][2][$x]`},
		{show, `<args>a; echo b</args>`, "got=[a]b"},
		{"echo", `<args>"Hello Oozie!"</args>`, "Hello Oozie!\n"},
	} {
		r.expect(r.run(sshAction(r.host, c[0], c[1])), "SUCCEEDED", "", c[2])
	}
	for _, failing := range []string{"false", "false; true", "false & true", "true && false", "no-such-program", "echo 'open", "exit 255"} {
		r.expect(r.run(sshAction(r.host, failing, "")), "KILLED", "E1111", "exited with status")
	}
	r.expect(r.run(r.script("exit 7")), "KILLED", "E1111", "status 7")
	r.expect(r.run(r.script("kill -KILL 0")), "KILLED", "E1111", "lost")
	r.expect(r.run(r.script("head -c 5000000 /dev/zero | tr '\\0' a")), "KILLED", "ERR_OUTPUT_EXCEED_MAX_LEN", "")

	e := r.run(r.script(`echo k=v; echo noise=1 >&2; [ "$OLDPWD" = "$HOME" ] || exit 9; nohup sleep 5 & echo $! >pids`))
	if r.expect(e, "SUCCEEDED", "", "noise=1"); !strings.Contains(e.data, "k=v") || strings.Contains(e.data, "noise") || !r.isClean() || r.survivors() != 1 {
		t.Errorf("%+v, clean %v, %d left running", e, r.isClean(), r.survivors())
	}
}

func TestClusterSSHChecksKeys(t *testing.T) {
	r := newSSHTrial(t, "")
	mark := r.script("echo ran >>ran")
	r.check(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", r.dir+"/other").Run())
	name, _, _ := strings.Cut(contentOf(r.home+"/known"), " ")
	for says, known := range map[string]string{"is not a known host": "", "has changed": name + " " + contentOf(r.dir+"/other.pub")} {
		r.write(r.home+"/known", known)
		e := r.run(mark)
		if r.expect(e, "KILLED", "UNKNOWN_ERROR", says); contentOf(r.dir+"/ran") != "" {
			t.Fatal("the command ran")
		}
		_, advice, _ := strings.Cut(e.log, "run: ")
		r.check(exec.Command("sh", "-c", advice).Run())
		r.expect(r.run(sshAction(r.host, "true", "")), "SUCCEEDED", "", "")
	}
	r.write(r.home+"/howdah.yaml", "ssh: {keys: ["+r.dir+"/other], known_hosts: known}")
	r.expect(r.run(mark), "KILLED", "AUTH_FAILED", "tried "+r.dir+"/other")
	r.write(r.home+"/howdah.yaml", "ssh: {only_as_job_user: true}")
	r.expect(r.run(mark, "-D", "user.name=alice"), "KILLED", "ERR_USER_MISMATCH", "")

	r.write(r.home+"/howdah.yaml", "")
	r.write("me/.ssh/known_hosts", contentOf(r.sshd.KnownHosts))
	address, port, _ := net.SplitHostPort(r.sshd.Address)
	config := fmt.Sprintf("Host 127.0.0.1 localhost\n HostName %s\n Port %s\n User %s\n", address, port, r.sshd.User)
	byAlias := sshAction("localhost", "true", "")
	r.write("me/.ssh/config", config+" IdentityFile "+r.sshd.Key)
	r.expect(r.run(byAlias, "-D", "user.name=alice"), "SUCCEEDED", "", "")
	r.write("me/.ssh/config", config)
	r.expect(r.run(byAlias), "KILLED", "AUTH_FAILED", "no key to offer")
	inAgent := r.launch(byAlias)
	inAgent.Args = append([]string{"ssh-agent", "sh", "-c", `ssh-add "$0" && "$@"`, r.sshd.Key}, inAgent.Args...)
	inAgent.Path, inAgent.Err = exec.LookPath("ssh-agent")
	r.check(inAgent.Run())
	r.write("me/.ssh/id_ed25519", contentOf(r.sshd.Key))
	r.expect(r.run(byAlias), "SUCCEEDED", "", "")
}

func TestClusterSSHSurvivesOutages(t *testing.T) {
	r := newSSHTrial(t, "")
	r.cut(true)
	id := r.start().submit("?action=start", inline(chainOf(r.script("echo ran >>ran; echo before >&2; read _ <gate; seq -f 'line%.0f' 300000 >&2; echo k=v")), nil))
	r.awaitLog("trying again")
	r.cut(false)
	r.awaitLog("before")
	testcluster.Hadoop(t).Control(t, "restart", "sshd")
	r.cut(true)
	r.kill()
	r.write("gate", "\n")
	r.cut(false)
	r.awaitLog("line1\n")
	r.cut(false)
	job := r.start().awaitStatus(id, "SUCCEEDED")
	if log := r.log(id); contentOf(r.dir+"/ran") != "ran\n" || strings.Count(log, "before") != 1 || strings.Count(log, "\nline") < 299990 || len(log) < 3188895 || strings.Count(log, "line7\n") != 1 {
		t.Errorf("ran %q, with a log of %d bytes", contentOf(r.dir+"/ran"), len(log))
	}
	if shown := r.call("GET /oozie/v2/job/"+job.ID, "").body; !strings.Contains(shown, "k=v") {
		t.Errorf("no output in %s", shown)
	}
}

func TestClusterSSHKillEndsTheTree(t *testing.T) {
	r := newSSHTrial(t, "")
	command, end := r.begin(r.script(stubborn))
	r.awaitLog("ready")
	if r.cut(false); r.survivors() != 5 {
		t.Fatalf("%d processes run", r.survivors())
	}
	r.check(command.Process.Signal(os.Interrupt))
	r.expect(end(), "KILLED", "", "")
	r.await("the host to clean up", r.isClean) // a slow login may outlast the step
	if r.survivors() != 0 {
		t.Errorf("%d survive", r.survivors())
	}

	r.write("pids", "")
	if e := r.run(r.script(stubborn) + "<timeout>8s</timeout>"); e.job != "KILLED" || !strings.Contains(e.log, "ready") || strings.Contains(e.log, "may still") || r.survivors() != 0 || !r.isClean() {
		t.Errorf("%+v, %d survive, clean %v", e, r.survivors(), r.isClean())
	}
}

func TestClusterSSHHostEndsAnAbandonedCommand(t *testing.T) {
	r := newSSHTrial(t, "abandon_after: 4s, connect_for: 1s")
	command, end := r.begin(r.script(stubborn))
	r.awaitLog("ready")
	r.cut(true)
	r.check(command.Process.Signal(os.Interrupt))
	r.expect(end(), "KILLED", "", "may still be alive")
	r.await("the host to clean up", r.isClean)
	if r.survivors() != 0 {
		t.Errorf("%d survive", r.survivors())
	}
	r.expect(r.run(r.script("true")), "KILLED", "COULD_NOT_CONNECT", "nothing was started")
}

func TestClusterSSHRetryEndsTheLastAttempt(t *testing.T) {
	r := newSSHTrial(t, "")
	again := `if [ -e pids ]; then ps -o state= -p "$(cat pids | xargs | tr ' ' ,)" | grep -v Z && exit 1; exit 0; fi` + "\n"
	_, end := r.begin(r.script(again+stubborn) + `<timeout>8s</timeout><retry max="1" interval="2s"/>`)
	r.awaitLog("ready")
	r.cut(true)
	r.awaitLog("may still be alive")
	r.cut(false)
	r.expect(end(), "SUCCEEDED", "", "")
}
