package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/props"
)

func TestAPI(t *testing.T) {
	s := newServer(t).start()
	conf := inline(chainOf("<fs/>"), props.Map{"user.name": "etl", "home": "/user/${user.name}", "oozie.wf.external.id": "x-1", "group.name": "数据"})
	id := s.submit("", conf)
	if job := s.info(id); job.Status != "PREP" || job.StartTime != nil || job.User != "admin" || !strings.Contains(*job.Conf, "/user/etl") {
		t.Fatalf("%+v", job)
	}
	s.call("PUT /oozie/v1/job/"+id+"?action=start", "")
	s.awaitStatus(id, "SUCCEEDED")
	s.submit("?doAs=ann", conf)

	// Each case is a request, its body, and a pattern for the status, error code and reply.
	for _, c := range [][3]string{
		{"GET /oozie/versions", "", `^200  \[1,2\]`},
		{"GET /oozie/v1/admin/status", "", `^200  {"systemMode":"NORMAL"}`},
		{"GET /oozie/v2/admin/os-env", "", `^200  {}`},
		{"GET /oozie/v2/admin/nothing", "", `^400 E0301`},
		{"GET /oozie/v9/jobs", "", `^404 E0301`},
		{"GET /metrics", "", `(?s)^200 .*howdah_runs_running 0`},
		{"GET /oozie/v2/job/ID?show=status", "", `^200  {"status":"SUCCEEDED"}`},
		{"GET /oozie/v2/job/ID?offset=2&len=1", "", `"actions":\[{"id":"[^"]*@a",[^{]*}\]`},
		{"GET /oozie/v2/job/ID?timezone=GMT%2B05:30", "", `"createdTime":"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT\+05:30"`},
		{"GET /oozie/v2/job/ID@a", "", `^200 .*"type":"fs"`},
		{"GET /oozie/v2/job/ID@z", "", `^400 E0605`},
		{"GET /oozie/v2/job/ID?show=graph&format=dot&show-kill=yes", "", `(?s)"a" -> "fail"`},
		{"GET /oozie/v2/job/ID?show=graph&format=svg", "", `(?s)^200  <svg.*>a</text>`},
		{"GET /oozie/v2/job/ID?show=log&logfilter=text=End;limit=1", "", `^200  [^\n]*End action[^\n]*\n$`},
		{"GET /oozie/v2/job/ID?show=what", "", `^400 E0303`},
		{"GET /oozie/v2/job/%E8%AE%A2%0D%0Ax:y", "", `^400 E0604`},
		{"PUT /oozie/v2/job/ID?action=kill", "", `^200  $`},
		{"PUT /oozie/v2/job/ID", "", `^400 E0303`},
		{"GET /oozie/v2/jobs?len=1&offset=2", "", `^200  {"total":2,"offset":2,"len":1,"workflows":\[{"id":"0000000-`},
		{"GET /oozie/v2/jobs?filter=user=ann;status=PREP;status=RUNNING;group=%E6%95%B0%E6%8D%AE", "", `^200  {"total":1,`},
		{"GET /oozie/v2/jobs?filter=status=DONE", "", `^400 E0420`},
		{"GET /oozie/v2/jobs?filter=nmae=x", "", `^400 E0420 .*did you mean \\"name`},
		{"GET /oozie/v2/jobs?len=many", "", `^400 E0303`},
		{"GET /oozie/v2/jobs?external-id=none", "", `^200  {"id":""}`},
		{"GET /oozie/v2/jobs?external-id=x-1", "", `^200  {"id":"0000001-`},
		{"PUT /oozie/v2/jobs?action=kill&filter=sortby=createdTime", "", `^400 E0420`},
		{"POST /oozie/v2/jobs?action=dryrun", conf, `^201  {"id":"OK"}`},
		{"POST /oozie/v2/jobs", "<configuration>", `^400 E0700`},
		{"POST /oozie/v2/jobs", "<configuration/>", `^400 E0405`},
		{"POST /oozie/v2/jobs", props.FormatXML(props.Map{"oozie.wf.application.path": "/no/such"}), `^400 E0504`},
		{"POST /oozie/v2/jobs", inline(chainOf(`<ours xmlns="uri:x"/>`), nil), `^400 E0723`},
		{"POST /oozie/v2/jobs?jobtype=sqoop", props.FormatXML(props.Map{"oozie.sqoop.command": "version"}), `^400 E0723 .*of type sqoop`},
		{"POST /oozie/v2/jobs?jobtype=pig", "<configuration/>", `^400 E0401 .*oozie.pig.script`},
		{"POST /oozie/v2/jobs?jobtype=other", "<configuration/>", `^400 E0303`},
		{"POST /oozie/v2/validate?file=w.xml", chainOf("<fs/>"), `^200  {"validate":"Valid workflow-app"}`},
		{"POST /oozie/v2/validate?file=w.xml", chainOf(""), `^400 E0701 .*w.xml:2:1`},
	} {
		r := s.call(strings.Replace(c[0], "ID", id, 1), c[1])
		if got := strconv.Itoa(r.status) + " " + r.header.Get(api.ErrorCodeHeader) + " " + r.body; !regexp.MustCompile(c[2]).MatchString(got) {
			t.Errorf("%s\n got %.600s\nwant %s", c[0], got, c[2])
		}
	}
	if _, err := png.Decode(strings.NewReader(s.call("GET /oozie/v2/job/"+id+"?show=graph", "").body)); err != nil {
		t.Error(err)
	}
	if r := s.call("POST /oozie/v2/jobs", strings.Repeat(" ", 9<<20), "Expect", "100-continue"); r.status != http.StatusRequestEntityTooLarge {
		t.Errorf("an oversized request got %d", r.status)
	}
	for _, resource := range strings.Fields("os-env java-sys-properties configuration instrumentation metrics queue-dump build-version available-oozie-servers available-timezones") {
		if r := s.call("GET /oozie/v2/admin/"+resource, ""); r.status != http.StatusOK || strings.Contains(r.body, "private") || strings.Contains(r.body, s.token) {
			t.Errorf("%s: %d %s", resource, r.status, r.body)
		}
	}
}

func TestAMaskedConfCanBeSubmittedAgain(t *testing.T) {
	s := newServer(t).start()
	seen := filepath.Join(s.home, "seen")
	id := s.submit("?action=start", inline(chainOf(shell("echo '${twice} ${url}' >>"+seen)), props.Map{"dbPassword": "hunter2", "url": "db://me:${dbPassword}@host", "twice": "${dbPassword}${dbPassword}"}))
	shown := *s.awaitStatus(id, "SUCCEEDED").Conf
	if everything := s.call("GET /oozie/v2/job/"+id, "").body; strings.Contains(everything, "hunter2") {
		t.Fatal(everything)
	}
	s.awaitStatus(s.submit("?action=start", shown), "SUCCEEDED")
	s.call("PUT /oozie/v2/job/"+id+"?action=rerun", shown)
	s.awaitStatus(id, "SUCCEEDED")
	if got := contentOf(seen); got != strings.Repeat("hunter2hunter2 db://me:hunter2@host\n", 3) {
		t.Errorf("the steps saw %q", got)
	}
	for name, request := range map[string][2]string{
		"another user":  {"?doAs=ann", shown},
		"no source":     {"", strings.Replace(shown, "howdah.masked.job", "other", 1)},
		"another place": {"", strings.Replace(shown, "@host", "@elsewhere", 1)},
	} {
		if r := s.call("POST /oozie/v2/jobs"+request[0], request[1]); r.header.Get(api.ErrorCodeHeader) != "E0307" {
			t.Errorf("%s: %d %s", name, r.status, r.body)
		}
	}
}

func TestWhoGetsIn(t *testing.T) {
	s := newServer(t).start()
	basic := httptest.NewRequest(http.MethodGet, "/", nil)
	basic.SetBasicAuth("anyone", s.token)
	for _, c := range []struct {
		line    string
		want    int
		headers []string
	}{
		{"GET /healthz", 200, []string{"Authorization", ""}},
		{"OPTIONS /oozie/v2/jobs", 200, []string{"Authorization", ""}},
		{"GET /oozie/versions", 401, []string{"Authorization", ""}},
		{"GET /metrics", 401, []string{"Authorization", ""}},
		{"GET /oozie/v2/jobs?user.name=admin", 401, []string{"Authorization", "Bearer wrong"}},
		{"GET /oozie/v2/jobs", 401, []string{"Authorization", "", "Cookie", "howdah-session="}},
		{"GET /login?code=", 401, []string{"Authorization", ""}},
		{"GET /oozie/v2/jobs", 200, []string{"Authorization", basic.Header.Get("Authorization"), "Host", "localhost:1"}},
		{"GET /oozie/v2/jobs", 403, []string{"Host", "rebound.example"}},
		{"GET /oozie/v2/jobs", 403, []string{"Sec-Fetch-Site", "same-site"}},
		{"POST /oozie/v2/jobs", 403, []string{"Origin", "http://hostile.example"}},
		{"POST /oozie/v2/jobs", 403, []string{"Origin", "null"}},
		{"POST /oozie/v2/jobs", 400, []string{"Content-Type", "text/plain"}},
	} {
		if r := s.call(c.line, "", c.headers...); r.status != c.want || r.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s %q: got %d, want %d", c.line, c.headers, r.status, c.want)
		}
	}
	if info, err := os.Stat(filepath.Join(s.home, "admin.token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	link := "GET " + strings.TrimPrefix(s.LoginLink, strings.TrimSuffix(s.URL, "/oozie"))
	cookie, _, _ := strings.Cut(s.call(link, "").header.Get("Set-Cookie"), ";")
	browser := []string{"Authorization", "", "Cookie", cookie}
	if got := [3]int{s.call("GET /oozie/v2/jobs", "", browser...).status, s.call("PUT /oozie/v2/admin/purge", "", browser...).status, s.call(link, "").status}; got != [3]int{200, 401, 401} {
		t.Errorf("reading, writing and using the link again gave %v", got)
	}
}

func TestTheHomesTokenGoesToNoOtherServer(t *testing.T) {
	s := newServer(t).start()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(`{"systemMode": "got [` + r.Header.Get("Authorization") + `]"}`))
	}))
	defer other.Close()
	if out, err := s.command("admin", "-status", "-oozie", other.URL).Output(); string(out) != "System mode: got []\n" {
		t.Errorf("%s %v", out, err)
	}
}

func TestTLS(t *testing.T) {
	s := newServer(t)
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{DNSNames: []string{"howdah.example"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certificateErr, keyErr,
		os.WriteFile(s.home+"/c.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600),
		os.WriteFile(s.home+"/k.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600),
		os.WriteFile(s.home+"/howdah.yaml", []byte("\uFEFFtls:\r\n  certificate: c.pem\r\n  key: k.pem\r\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if out, err := s.start().command("admin", "-status").CombinedOutput(); err != nil || !strings.HasPrefix(s.URL, "https://") {
		t.Errorf("%s: %s %v", s.URL, out, err)
	}
	restored, backup := newServer(t), t.TempDir()
	if err := errors.Join(s.command("backup", backup).Run(), restored.command("restore", backup).Run()); err != nil || !strings.HasPrefix(restored.start().URL, "https://") {
		t.Errorf("restored at %s: %v", restored.URL, err)
	}
}
