package main

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func gitAction(nameNode, prepare, uri, more, destination string) string {
	return `<git xmlns="uri:oozie:git-action:1.0"><name-node>` + nameNode + `</name-node>` + prepare + `<git-uri>` + uri + `</git-uri>` + more +
		`<destination-uri>` + destination + `</destination-uri></git>`
}

// repository makes one whose file 版本 holds "main", and "next" on the branch next.
func (r *trial) repository() string {
	r.write("private", "not for others")
	command := exec.Command("sh", "-ec", `git init -q -b main repo; cd repo; git config user.name t; git config user.email t@example.org
		mkdir bin; echo true >bin/run; chmod +x bin/run; ln -s "$PWD/../private" link; echo main >版本; git add .; git commit -qm main
		git checkout -qb next; echo next >版本; git commit -qam next; git checkout -q main`)
	command.Dir, command.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir}
	if out, err := command.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %s", err, out)
	}
	return r.dir + "/repo"
}

func TestGitClonesIntoStorage(t *testing.T) {
	t.Parallel()
	r := newTrial(t, "")
	repo, out := r.repository(), r.dir+"/hdfs/data/code"
	clone := func(prepare, uri, more string) ending {
		return r.run(gitAction("hdfs://nn:8020", prepare, uri, more, "/data/code"))
	}
	r.expect(clone("", repo, ""), "SUCCEEDED", "", "Cloned")
	changes, err := exec.Command("git", "-C", out, "status", "--porcelain").CombinedOutput()
	if err != nil || len(changes) > 0 || contentOf(out+"/版本") != "main\n" || contentOf(out+"/link") != repo+"/../private" {
		t.Fatalf("%v: %s", err, changes)
	}

	r.write(out+"/stale", "x")
	r.check(os.RemoveAll(out + "/bin"))
	r.check(os.Symlink(r.dir+"/me", out+"/bin"))
	r.expect(clone("", "file://"+repo, "<branch>next</branch>"), "SUCCEEDED", "", "")
	if contentOf(out+"/版本") != "next\n" || contentOf(out+"/stale") != "x" || contentOf(r.dir+"/me/run") != "" {
		t.Error("the second clone did not replace just its own files")
	}
	r.expect(clone(`<prepare><delete path="/data/code"/></prepare>`, repo, ""), "SUCCEEDED", "", "")
	if contentOf(out+"/stale") != "" {
		t.Error("<prepare> was not done")
	}

	r.expect(clone("", repo, "<branch>--bare</branch>"), "KILLED", "JA018", "branch --bare not found")
	r.expect(clone("", "ext::true", ""), "KILLED", "JA018", "must be an https")
	r.expect(clone("", repo, "<key-path>/missing</key-path>"), "KILLED", "GIT011", "")
	r.check(os.Chmod(r.write("hdfs/key", ""), 0o644))
	r.expect(clone("", repo, "<key-path>/key</key-path>"), "KILLED", "GIT012", "")
	for _, destination := range []string{"/data/${wf:conf('unset')}", "/user/alice", "file://" + r.home} {
		r.expect(r.run(gitAction("hdfs://nn:8020", "", repo, "", destination)), "KILLED", "JA018", "refusing")
	}
	r.write(r.home+"/howdah.yaml", "programs: {git: /no/git}")
	r.expect(clone("", repo, ""), "KILLED", "JA018", "programs.git")
}

func TestGitKeepsItsPasswordToItself(t *testing.T) {
	t.Parallel()
	r := newTrial(t, "")
	r.repository()
	r.write("me/.gitconfig", "[credential]\nhelper = store\n")
	program, err := exec.LookPath("git")
	r.check(err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + r.dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password == "sesame$'/" {
			backend.ServeHTTP(w, request)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="r"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	for credentials, want := range map[string][2]string{"u:sesame$'%2F@": {"SUCCEEDED", ""}, "u:sesame@": {"KILLED", "JA018"}, "": {"KILLED", "JA018"}} {
		body := gitAction("hdfs://nn:8020", "", "http://"+credentials+server.Listener.Addr().String()+"/repo", "", "/data/code")
		r.expect(r.run(body), want[0], want[1], "")
		if preview, err := r.launch(body, "--dry-run").Output(); err != nil || !strings.Contains(string(preview), "git clone") || strings.Contains(string(preview), "sesame") {
			t.Errorf("%v: %s", err, preview)
		}
	}
	if kept := r.log("*") + contentOf(r.dir+"/hdfs/data/code/.git/config") + contentOf(r.dir+"/me/.git-credentials"); strings.Contains(kept, "sesame") {
		t.Errorf("the password is in:\n%s", kept)
	}
}
