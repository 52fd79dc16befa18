package sensor_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/howdah-dev/howdah/internal/sensor"
	"github.com/howdah-dev/howdah/internal/storage"
)

// await sends what each check finds: "there", "missing" or the error.
func await(t *testing.T, s *sensor.Sensor, path storage.Path, unflagged bool) chan string {
	found := make(chan string, 1000)
	t.Cleanup(s.Watch(func(w *sensor.Watch) {
		there, err := w.Await(path, unflagged)
		if err != nil {
			found <- err.Error()
		} else {
			found <- map[bool]string{true: "there", false: "missing"}[there]
		}
	}).Stop)
	return found
}

func expect(t *testing.T, found chan string, want string) {
	t.Helper()
	for giveUp := time.After(10 * time.Second); ; {
		select {
		case got := <-found:
			if got == want {
				return
			}
		case <-giveUp:
			t.Fatalf("no check found %q", want)
		}
	}
}

func local(t *testing.T) *sensor.Sensor {
	s := sensor.New(sensor.Config{Poll: time.Hour, Sweep: time.Hour}) // so that only events count
	t.Cleanup(s.Close)
	return s
}

func TestALocalPathIsSeenHoweverItArrives(t *testing.T) {
	touch := func(name string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600))
	}
	for name, arrive := range map[string]func(dir string) error{
		"made": func(dir string) error { return touch(dir + "/a/b/c/_SUCCESS") },
		"moved in": func(dir string) error {
			return errors.Join(touch(dir+"/x/c/_SUCCESS"), os.Rename(dir+"/x", dir+"/a/b"))
		},
		"linked": func(dir string) error {
			return errors.Join(touch(dir+"/x/c/_SUCCESS"), os.Symlink(dir+"/x", dir+"/a/b"))
		},
		"made again": func(dir string) error { return errors.Join(os.Remove(dir+"/a"), touch(dir+"/a/b/c/_SUCCESS")) },
		"swapped": func(dir string) error {
			return errors.Join(os.Rename(dir+"/a", dir+"/old"), touch(dir+"/a/b/c/_SUCCESS"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := local(t)
			for range 50 {
				dir := t.TempDir()
				made := errors.Join(os.Mkdir(dir+"/a", 0o700), os.Symlink(dir, dir+"/alias"))
				direct, aliased := await(t, s, storage.LocalPath(dir+"/a/b/c/_SUCCESS"), false), await(t, s, storage.LocalPath(dir+"/alias/a/b/c/_SUCCESS"), false)
				expect(t, direct, "missing")
				expect(t, aliased, "missing")
				if err := errors.Join(made, arrive(dir)); err != nil {
					t.Fatal(err)
				}
				expect(t, direct, "there")
				expect(t, aliased, "there")
			}
		})
	}
}

func TestAFolderCountsOnlyOnceItsProducerHasEnded(t *testing.T) {
	s, folder := local(t), storage.LocalPath(t.TempDir())
	done := s.Produce([]storage.Path{folder})
	found := await(t, s, folder, true)
	if got := <-found; got != "missing" {
		t.Errorf("while it was being written it was %s", got)
	}
	done()
	expect(t, found, "there")
}

func TestAMountWhoseFolderHasGoneIsNotMissingData(t *testing.T) {
	path, _ := storage.Resolver{Mounts: storage.Mounts{"hdfs://nn:8020": t.TempDir() + "/gone"}}.Resolve("hdfs://nn/x")
	if there, err := local(t).Exists(path, false); there || err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, %v", there, err)
	}
}

// remote counts the calls that are made to it.
type remote struct {
	storage.FileSystem
	sync.Mutex
	files fstest.MapFS
	down  error
	calls int
}

func (r *remote) Reader(context.Context) fs.FS { return r }

func (r *remote) Open(name string) (fs.File, error) {
	r.Lock()
	defer r.Unlock()
	if r.calls++; r.down != nil {
		return nil, r.down
	}
	return r.files.Open(name)
}

func (r *remote) change(do func()) (calls int) {
	synctest.Wait()
	r.Lock()
	defer r.Unlock()
	do()
	calls, r.calls = r.calls, 0
	return calls
}

func TestARemotePathIsPolledOnceForAllWhoWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, r := sensor.New(sensor.Config{Poll: 4 * time.Second, Sweep: time.Hour, CallsPerSecond: 1000}), &remote{files: fstest.MapFS{}}
		defer s.Close()
		var found chan string
		for range 500 {
			found = await(t, s, storage.Path{FS: r, Name: "/out/_SUCCESS"}, false)
		}
		time.Sleep(41 * time.Second)
		if calls := r.change(func() { r.down = errors.New("no route") }); calls != 11 {
			t.Errorf("there were %d calls in ten polls", calls)
		}
		expect(t, found, "no route")
		r.change(func() { r.down = nil })
		expect(t, found, "missing")

		r.change(func() { r.files["out/_SUCCESS"] = &fstest.MapFile{} })
		began := time.Now()
		s.Produce([]storage.Path{{FS: r, Name: "/out"}})()
		if expect(t, found, "there"); time.Since(began) > 10*time.Millisecond {
			t.Errorf("an output of ours was seen after %s", time.Since(began))
		}
	})
}

func TestRemoteCallsStayUnderTheirCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, r := sensor.New(sensor.Config{Poll: 4 * time.Second, Sweep: time.Hour, CallsPerSecond: 50}), &remote{files: fstest.MapFS{}}
		defer s.Close()
		var found chan string
		for i := range 1000 {
			found = await(t, s, storage.Path{FS: r, Name: fmt.Sprint("/", i)}, false)
		}
		time.Sleep(100 * time.Second)
		if calls := r.change(func() { r.files["999"] = &fstest.MapFile{} }); calls > 5001 || calls < 4000 {
			t.Errorf("there were %d calls in 100 seconds", calls)
		}
		time.Sleep(20 * time.Second)
		expect(t, found, "there")
	})
}

func TestOneUsersAnswerIsNotGivenToAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sensor.New(sensor.Config{Poll: 4 * time.Second, Sweep: time.Hour, CallsPerSecond: 1000})
		defer s.Close()
		refused, allowed := &remote{down: fs.ErrPermission}, &remote{files: fstest.MapFS{}}
		barred := await(t, s, storage.Path{FS: refused, Name: "/flag"}, false)
		expect(t, barred, "permission denied")
		found := await(t, s, storage.Path{FS: allowed, Name: "/flag"}, false)
		expect(t, found, "missing")

		allowed.change(func() { allowed.files["flag"] = &fstest.MapFile{} })
		began := time.Now()
		s.Produce([]storage.Path{{FS: refused, Name: "/flag"}})()
		if expect(t, found, "there"); time.Since(began) > 10*time.Millisecond {
			t.Errorf("another user's output was seen after %s", time.Since(began))
		}
		if there, err := s.Exists(storage.Path{FS: refused, Name: "/flag"}, false); there || !errors.Is(err, fs.ErrPermission) {
			t.Errorf("the user with no permission got %v, %v", there, err)
		}
	})
}
