//go:build integration

package fs_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/howdah-dev/howdah/internal/action"
	fsaction "github.com/howdah-dev/howdah/internal/action/fs"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
	"github.com/howdah-dev/howdah/internal/testcluster"
)

// job runs operations as alice, in a folder of its own.
type job struct {
	*testing.T
	paths action.Paths
	dir   storage.Path
	conf  props.Map
}

func newJob(t *testing.T, options hadoop.Options, uri string) job {
	site, err := hadoop.Open(options)
	j := job{T: t}
	j.must(err)
	t.Cleanup(site.Close)
	j.paths = action.Paths{Resolver: storage.Resolver{Remotes: remote.New(site), User: "alice"}}
	j.dir, err = j.paths.Resolve(uri)
	j.must(err)
	t.Cleanup(func() { j.must(j.dir.FS.RemoveAll(context.WithoutCancel(t.Context()), j.dir.Name)) })
	return j
}

func hdfsJob(t *testing.T, scheme string) job {
	cluster := testcluster.Hadoop(t)
	return newJob(t, hadoop.Options{ConfDir: cluster.ConfDir}, strings.Replace(cluster.HDFS, "hdfs", scheme, 1)+cluster.Scratch("alice"))
}

func s3Job(t *testing.T, endpoint string) job {
	server := testcluster.S3(t)
	return newJob(t, hadoop.Options{Conf: hadoop.NewConf(map[string]string{
		"fs.s3a.endpoint": endpoint, "fs.s3a.path.style.access": "true", "fs.s3a.access.key": server.AccessKey, "fs.s3a.secret.key": server.SecretKey,
	})}, "s3a://"+server.Bucket+"/test-"+rand.Text())
}

func (j job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j job) write(names ...string) {
	j.Helper()
	for _, name := range names {
		file, err := j.dir.FS.Create(j.Context(), j.dir.Join(name).Name)
		j.must(err)
		_, err = io.WriteString(file, name)
		j.must(errors.Join(err, file.Close()))
	}
}

// section reads lines such as "delete path=~/x", where ~ is the job's folder.
func (j job) section(name string, lines []string) *model.Field {
	section := &model.Field{Name: name}
	for _, line := range lines {
		words := strings.Fields(strings.ReplaceAll(line, "~", j.dir.String()))
		field := &model.Field{Name: words[0]}
		for _, word := range words[1:] {
			if name, value, isAttr := strings.Cut(word, "="); isAttr {
				field.Attrs = append(field.Attrs, &model.Field{Name: name, Marked: value})
			} else {
				field.Children = append(field.Children, &model.Field{Name: name})
			}
		}
		section.Children = append(section.Children, field)
	}
	return section
}

func (j job) do(operations []action.Operation, err error) error {
	for _, operation := range operations {
		if err == nil {
			err = operation.Do(j.Context(), false)
		}
	}
	return err
}

func (j job) run(lines ...string) error {
	plan, err := fsaction.Type().Plan(j.Context(), &action.Call{Task: &model.Task{Body: j.section("fs", lines), Conf: j.conf}, Paths: j.paths})
	return j.do(plan.Operations, err)
}

func (j job) fails(code, line string) {
	j.Helper()
	if fault, ok := errors.AsType[*model.Fault](j.run(line)); !ok || fault.Code != code {
		j.Errorf("%s: got %v, want %s", line, fault, code)
	}
}

func (j job) holds(dir storage.Path, want string) {
	j.Helper()
	var files []string
	err := fs.WalkDir(dir.FS.Reader(j.Context()), dir.Name[1:], func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name[len(dir.Name):])
		}
		return err
	})
	if got := strings.Join(files, " "); got != want || err != nil {
		j.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
	}
}

func TestClusterOperations(t *testing.T) {
	for name, open := range map[string]func(*testing.T) job{
		"hdfs":    func(t *testing.T) job { return hdfsJob(t, "hdfs") },
		"webhdfs": func(t *testing.T) job { return hdfsJob(t, "webhdfs") },
		"s3a":     func(t *testing.T) job { return s3Job(t, testcluster.S3(t).Endpoint) },
	} {
		t.Run(name, func(t *testing.T) {
			j := open(t)
			j.write("in/a.csv", "in/b.csv", "in/c.tmp", "in/t/d", "other")
			j.must(j.run("mkdir path=~/out", "move source=~/in/*.csv target=~/out", "move source=~/in/t target="+j.dir.Name+"/out/u",
				"delete path=~/in/*.tmp", "delete path=~/none", "touchz path=~/out/_SUCCESS", "touchz path=~/out/_SUCCESS",
				"chmod path=~/out permissions=750 recursive", "chgrp path=~/out group=users", "setrep path=~/out/* replication-factor=1"))
			if info, err := j.dir.Join("out/u/d").Stat(t.Context()); err != nil || name != "s3a" && info.Mode() != 0o750 {
				t.Errorf("got %v, %v", info, err)
			}
			j.fails("FS006", "move source=~/none target=~/out")
			j.fails("FS008", "move source=~/other target=~/out/a.csv")
			j.fails("FS012", "move source=~/out/*.csv target=~/other")
			j.fails("FS007", "move source=~/other target=file://"+t.TempDir())
			j.fails("FS009", "chmod path=~/none permissions=750")
			j.fails("FS015", "touchz path=~/other")
			if name != "s3a" {
				j.fails("FS014", "mkdir path="+j.dir.Root()+"/user/bob/"+j.dir.Base())
			}
			j.holds(j.dir, "other out/_SUCCESS out/a.csv out/b.csv out/u/d")
		})
	}
}

func TestClusterTrashIsUsedAsInOozie(t *testing.T) {
	j := hdfsJob(t, "hdfs")
	trash, err := j.paths.Resolve(j.dir.Root() + "/user/alice/.Trash/Current" + j.dir.Name)
	j.must(err)
	j.write("kept", "gone", "skipped", "prepared", "stays", "untrashed")
	j.must(j.run("delete path=~/kept skip-trash=false", "delete path=~/gone", "delete path=~/skipped skip-trash=true"))
	body := &model.Field{Children: []*model.Field{j.section("prepare", []string{"delete path=~/prepared skip-trash=false"})}}
	j.must(j.do(fsaction.Prepare(&action.Call{Task: &model.Task{Body: body}, Paths: j.paths})))
	j.conf = props.Map{storage.TrashInterval: "0"}
	j.fails("FS005", "delete path=~/stays skip-trash=false")
	body = &model.Field{Children: []*model.Field{j.section("prepare", []string{"delete path=~/untrashed skip-trash=false"})}}
	j.must(j.do(fsaction.Prepare(&action.Call{Task: &model.Task{Body: body, Conf: j.conf}, Paths: j.paths})))
	j.holds(j.dir, "stays")
	j.holds(trash, "kept prepared")
	j.must(trash.FS.RemoveAll(t.Context(), trash.Name))

	j = s3Job(t, testcluster.S3(t).Endpoint)
	j.write("stays")
	j.fails("FS005", "delete path=~/stays skip-trash=false")
	j.holds(j.dir, "stays")
}

func TestClusterOutageDoesNotHideAMissingSource(t *testing.T) {
	j := hdfsJob(t, "hdfs")
	plan, err := fsaction.Type().Plan(t.Context(), &action.Call{Task: &model.Task{Body: j.section("fs", []string{"move source=~/none target=~/out"})}, Paths: j.paths})
	j.must(err)
	cutOff, cancel := context.WithCancel(t.Context())
	cancel()
	if first, second := plan.Operations[0].Do(cutOff, false), plan.Operations[0].Do(t.Context(), true); first == nil || second == nil {
		t.Errorf("got %v, and then %v", first, second)
	}
}

func TestClusterMoveThatS3CutShortIsFinished(t *testing.T) {
	endpoint, _ := url.Parse(testcluster.S3(t).Endpoint)
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() && r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/b") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy := httputil.NewSingleHostReverseProxy(endpoint)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	j := s3Job(t, front.URL)
	j.write("new/a", "new/b")
	j.must(j.run("touchz path=~/new/_SUCCESS"))
	down.Store(true)
	j.fails("JA009", "move source=~/new target=~/table")
	j.holds(j.dir.Join("new"), "_SUCCESS a b")
	if _, err := j.dir.Join("table/_SUCCESS").Stat(t.Context()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the flag came ahead of the data: %v", err)
	}
	down.Store(false)
	j.must(j.run("move source=~/new target=~/table"))
	j.holds(j.dir, "table/_SUCCESS table/a table/b")
}
