package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/auth"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/server"
)

// testServer is the real binary, on a port of its own.
type testServer struct {
	server.Ready
	t           *testing.T
	home, token string
	patience    time.Duration
	env         []string
	process     *exec.Cmd
	log         bytes.Buffer
}

func newServer(t *testing.T) *testServer {
	s := &testServer{t: t, home: t.TempDir()}
	t.Cleanup(s.kill)
	return s
}

func (s *testServer) command(args ...string) *exec.Cmd {
	command := exec.Command("howdah", append(args, "--home", s.home)...)
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "HOWDAH_TOKEN=", "OOZIE_URL=", "ONLY_THE_SERVERS=private")
	command.Env = append(command.Env, s.env...)
	return command
}

// launch starts the server, and returns where it says that it is ready.
func (s *testServer) launch() io.Reader {
	s.process = s.command("server", "--json", "--listen", "127.0.0.1:0")
	s.process.Stderr = &s.log
	out, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return out
}

func (s *testServer) start() *testServer {
	s.t.Helper()
	if err := json.NewDecoder(s.launch()).Decode(&s.Ready); err != nil {
		s.kill()
		s.t.Fatalf("the server did not start: %s", &s.log)
	}
	s.token, _ = auth.ReadToken(filepath.Join(s.home, "admin.token"))
	return s
}

func (s *testServer) kill() {
	if s.process != nil {
		_, _, s.process = s.process.Process.Kill(), s.process.Wait(), nil
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes a request. Headers come as pairs, and an empty value takes one away.
func send(url, token, method, body string, headers ...string) (reply, error) {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	headers = append([]string{"Authorization", "Bearer " + token, "Content-Type", "application/xml;charset=UTF-8"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			request.Header.Del(headers[i])
		}
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(content)}, err
}

// call makes a request such as "GET /oozie/versions".
func (s *testServer) call(line, body string, headers ...string) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	r, err := send(strings.TrimSuffix(s.URL, "/oozie")+path, s.token, method, body, headers...)
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}

func decode[T any](t *testing.T, r reply) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil || r.status >= 300 {
		t.Fatalf("%d %s: %v", r.status, r.body, err)
	}
	return value
}

func (s *testServer) submit(query, conf string) string {
	s.t.Helper()
	return decode[api.Job](s.t, s.call("POST /oozie/v2/jobs"+query, conf)).ID
}

func (s *testServer) info(id string) api.Job {
	s.t.Helper()
	return decode[api.Job](s.t, s.call("GET /oozie/v2/job/"+id, ""))
}

func (s *testServer) await(what string, holds func() bool) {
	s.t.Helper()
	for began := time.Now(); !holds(); time.Sleep(2*time.Millisecond + time.Since(began)/50) {
		if time.Since(began) > cmp.Or(s.patience, time.Minute) {
			s.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s *testServer) awaitStatus(id, status string) api.Job {
	s.t.Helper()
	s.await(id+" to be "+status, func() bool { return s.info(id).Status == status })
	return s.info(id)
}

func shell(script string) string {
	return "<shell><exec>sh</exec><argument>-c</argument><argument>" + props.EscapeXML(script) + "</argument><capture-output/></shell>"
}

// chainOf returns a workflow of actions named a, b, c..., one after the other.
func chainOf(bodies ...string) string {
	text := `<workflow-app xmlns="uri:oozie:workflow:1.0" name="chain"><start to="a"/>` + "\n"
	for i, body := range bodies {
		next := string(rune('b' + i))
		if i == len(bodies)-1 {
			next = "end"
		}
		text += fmt.Sprintf(`<action name="%c">%s<ok to="%s"/><error to="fail"/></action>`+"\n", 'a'+i, body, next)
	}
	return text + `<kill name="fail"><message>${wf:lastErrorNode()} ${wf:errorCode(wf:lastErrorNode())}</message></kill><end name="end"/></workflow-app>`
}

// inline returns the configuration of a job that brings its own definition.
func inline(definition string, more props.Map) string {
	return props.FormatXML(props.Merge(props.Map{"oozie.jobs.api.generated.xml": definition}, more))
}

func contentOf(name string) string {
	content, _ := os.ReadFile(name)
	return string(content)
}
