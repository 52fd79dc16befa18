package storage_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
)

func TestLocalConforms(t *testing.T) {
	conform(t, storage.LocalPath(t.TempDir()), abilities{flushes: true, modes: true, folderTimes: true})
}

// abilities is where file systems may differ.
type abilities struct{ flushes, modes, folderTimes, cancels bool }

// conform checks what storage.FileSystem promises, in a folder that nothing else uses.
func conform(t *testing.T, top storage.Path, can abilities) {
	checks := map[string]func(place){
		"missing": missingPaths, "files": files, "large": largeFile, "names": oddNames, "folders": folders, "exclusive": exclusiveFolder,
		"remove": removing, "rename": renaming, "glob": globbing, "version": versions,
		"flush": func(p place) { flushing(p, can.flushes) }, "modes": func(p place) { modes(p, can.modes) },
		"times": func(p place) { times(p, can.folderTimes) },
	}
	if can.cancels {
		checks["cancel"] = cancelling
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(newPlace(t, top.Join(name))) })
	}
}

// place is a test's folder.
type place struct {
	*testing.T
	storage.FileSystem
	dir storage.Path
	ctx context.Context
}

func newPlace(t *testing.T, dir storage.Path) place {
	p := place{T: t, FileSystem: dir.FS, dir: dir, ctx: t.Context()}
	p.must(p.MkdirAll(p.ctx, dir.Name))
	return p
}

func (p place) at(name string) string { return p.dir.Join(name).Name }

func (p place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// fails expects an error that names the path and is of a kind, or with no kind is neither a missing file nor an outage.
func (p place) fails(err, kind error) {
	p.Helper()
	switch {
	case err == nil, kind != nil && !errors.Is(err, kind), kind == nil && errors.Is(err, fs.ErrNotExist), errors.Is(err, storage.ErrUnavailable):
		p.Errorf("got %v, want %v", err, kind)
	case !strings.Contains(err.Error(), p.dir.Name):
		p.Errorf("%q does not name the path", err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func (p place) write(name, content string) {
	p.Helper()
	file, err := p.Create(p.ctx, p.at(name))
	p.must(err)
	p.must(errors.Join(errorOf(io.WriteString(file, content)), file.Close()))
}

func (p place) holds(name, want string) {
	p.Helper()
	if got, err := p.dir.Join(name).ReadAll(p.ctx, 1<<30); string(got) != want || err != nil {
		p.Errorf("%s holds %d bytes, %.40q, %v; want %d, %.40q", name, len(got), got, err, len(want), want)
	}
}

func (p place) stat(name string) fs.FileInfo {
	p.Helper()
	info, err := p.dir.Join(name).Stat(p.ctx)
	p.must(err)
	return info
}

// lists takes the names of folders with a slash at the end.
func (p place) lists(name string, want ...string) {
	p.Helper()
	entries, err := p.dir.Join(name).List(p.ctx)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name()+map[bool]string{true: "/"}[entry.IsDir()])
	}
	if !slices.Equal(got, want) || err != nil {
		p.Errorf("%s lists %q, %v; want %q", name, got, err, want)
	}
}

func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return string(content)
}

func missingPaths(p place) {
	p.write("file", "x")
	for _, name := range []string{"none", "none/deeper", "fil", "file/below", "file/below/deeper"} {
		path := p.dir.Join(name)
		p.fails(errorOf(path.Stat(p.ctx)), fs.ErrNotExist)
		p.fails(errorOf(p.Lstat(p.ctx, path.Name)), fs.ErrNotExist)
		p.fails(errorOf(path.List(p.ctx)), fs.ErrNotExist)
		p.fails(errorOf(path.Open(p.ctx)), fs.ErrNotExist)
	}
	p.fails(errorOf(p.dir.Join("file").List(p.ctx)), fs.ErrNotExist)
	p.fails(p.Remove(p.ctx, p.at("none")), fs.ErrNotExist)
	p.fails(p.Rename(p.ctx, p.at("none"), p.at("other")), fs.ErrNotExist)
	p.fails(p.SetTime(p.ctx, p.at("none"), time.Now()), fs.ErrNotExist)
	p.must(p.RemoveAll(p.ctx, p.at("none/deeper")))
	p.lists("", "file")
	if root, err := p.Lstat(p.ctx, "/"); err != nil || !root.IsDir() {
		p.Errorf("the root is %v, %v", root, err)
	}
}

func files(p place) {
	p.write("a/b/file", "content")
	p.write("a/empty", "")
	p.holds("a/b/file", "content")
	p.holds("a/empty", "")
	if info := p.stat("a/b/file"); info.Name() != "file" || info.Size() != 7 || !info.Mode().IsRegular() || time.Since(info.ModTime()).Abs() > time.Minute {
		p.Errorf("got %s", fs.FormatFileInfo(info))
	}
	if size, err := p.BlockSize(p.ctx, p.at("a/b/file")); size < 512 || err != nil {
		p.Errorf("the block size is %d, %v", size, err)
	}
	p.fails(errorOf(p.Create(p.ctx, p.at("a/b/file"))), fs.ErrExist)
	p.fails(errorOf(p.Create(p.ctx, p.at("a/b"))), fs.ErrExist)
	p.fails(errorOf(p.Create(p.ctx, p.at("a/b/file/below"))), nil)
	p.fails(errorOf(p.dir.Join("a").ReadAll(p.ctx, 1<<20)), nil)
	p.must(p.Touch(p.ctx, p.at("a/b/file")))
	p.holds("a/b/file", "content")
	p.must(p.SetReplication(p.ctx, p.at("a/b/file"), 1))
	p.must(p.SetReplication(p.ctx, p.at("a"), 1))
}

// largeFile spans several of HDFS's blocks, WebHDFS's pieces and S3's parts, as the cluster's tests set them.
func largeFile(p place) {
	content := noise(17<<20 + 123)
	p.write("large", content)
	p.must(p.Rename(p.ctx, p.at("large"), p.at("moved")))
	p.holds("moved", content)
	file, err := p.dir.Join("moved").Open(p.ctx)
	p.must(err)
	defer func() { p.must(file.Close()) }()
	for _, offset := range []int{len(content) - 10, 5<<20 - 3, 0, len(content)} {
		p.must(errorOf(file.(io.Seeker).Seek(int64(offset), io.SeekStart)))
		if got, err := io.ReadAll(io.LimitReader(file, 100)); string(got) != content[offset:min(offset+100, len(content))] || err != nil {
			p.Errorf("at %d: got %d bytes, %v", offset, len(got), err)
		}
	}
}

func oddNames(p place) {
	names := []string{"a b", "a+b", "a%20b", "100%", "dt=1;x", "a&op=DELETE", "what?#", "数据é", `'"<>`, "[old]{a,b}", ".hidden", "a,b@c$"}
	for _, name := range names {
		p.write("in/"+name+"/"+name, name)
		p.must(p.Rename(p.ctx, p.at("in/"+name+"/"+name), p.at("in/"+name+"/"+name+"2")))
		p.must(p.Rename(p.ctx, p.at("in/"+name), p.at(name)))
		p.holds(name+"/"+name+"2", name)
		p.lists(name, name+"2")
		p.must(p.RemoveAll(p.ctx, p.at(name)))
	}
	p.lists("", "in/")
	p.lists("in")
}

func folders(p place) {
	for range 2 {
		p.must(p.MkdirAll(p.ctx, p.at("a/b/c")))
	}
	for _, name := range []string{"a/b.txt", "a/b0", "a/Z", "a/d", "a/e", "a/f", "a/g/h"} {
		p.must(p.Touch(p.ctx, p.at(name)))
	}
	p.lists("a", "Z", "b/", "b.txt", "b0", "d", "e", "f", "g/")
	p.lists("a/b/c")
	if info := p.stat("a/b"); !info.IsDir() || info.Name() != "b" {
		p.Errorf("got %s", fs.FormatFileInfo(info))
	}
	p.fails(p.MkdirAll(p.ctx, p.at("a/d")), nil)
	p.fails(p.MkdirAll(p.ctx, p.at("a/d/below/deeper")), nil)
	p.holds("a/d", "")
}

func exclusiveFolder(p place) {
	var winners atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if err := p.MkdirNew(p.ctx, p.at("locks/one")); err == nil {
				winners.Add(1)
			} else {
				p.fails(err, fs.ErrExist)
			}
		})
	}
	if all.Wait(); winners.Load() != 1 {
		p.Errorf("%d callers made the folder", winners.Load())
	}
	p.lists("locks", "one/")
	p.lists("locks/one")
	p.fails(p.MkdirNew(p.ctx, p.at("locks")), fs.ErrExist)
	p.must(p.Remove(p.ctx, p.at("locks/one")))
	p.must(p.MkdirNew(p.ctx, p.at("locks/one")))
}

func removing(p place) {
	for _, name := range []string{"t/a", "t/b", "t/c", "t/d/e", "t/d/f/g", "t/h", "t2/kept", "t.txt", "only/file"} {
		p.write(name, name)
	}
	p.must(p.MkdirAll(p.ctx, p.at("t/empty/inner")))
	p.fails(p.Remove(p.ctx, p.at("t")), nil)
	p.fails(p.Remove(p.ctx, p.at("t/empty")), nil)
	p.holds("t/a", "t/a")
	p.must(p.RemoveAll(p.ctx, p.at("t")))
	p.fails(errorOf(p.Lstat(p.ctx, p.at("t"))), fs.ErrNotExist)
	p.lists("", "only/", "t.txt", "t2/")
	p.must(p.RemoveAll(p.ctx, p.at("t.txt")))
	p.must(p.Remove(p.ctx, p.at("only/file")))
	p.lists("only")
	p.must(p.Remove(p.ctx, p.at("only")))
	p.lists("", "t2/")
	p.holds("t2/kept", "t2/kept")
}

func renaming(p place) {
	for _, name := range []string{"in/t/a", "in/t/b", "in/t/c", "in/t/d/e", "in/t/f", "file", "other"} {
		p.write(name, name)
	}
	p.must(errors.Join(p.MkdirAll(p.ctx, p.at("in/t/empty")), p.MkdirAll(p.ctx, p.at("vacant"))))
	for _, pair := range [][2]string{{"file", "other"}, {"file", "vacant"}, {"in/t", "vacant"}, {"in/t", "file"}} {
		p.fails(p.Rename(p.ctx, p.at(pair[0]), p.at(pair[1])), fs.ErrExist)
	}
	p.fails(p.Rename(p.ctx, p.at("in/t"), p.at("in/t/d/inside")), nil)
	p.fails(p.Rename(p.ctx, p.at("file"), p.at("other/below")), nil)
	p.holds("other", "other")
	p.must(p.Rename(p.ctx, p.at("in/t"), p.at("out")))
	p.must(p.Rename(p.ctx, p.at("file"), p.at("out/file")))
	p.must(p.Rename(p.ctx, p.at("vacant"), p.at("vacated")))
	p.lists("", "in/", "other", "out/", "vacated/")
	p.lists("in")
	p.lists("out", "a", "b", "c", "d/", "empty/", "f", "file")
	p.holds("out/d/e", "in/t/d/e")
	p.holds("out/file", "file")
}

func times(p place, ofFolders bool) {
	p.must(errors.Join(p.MkdirNew(p.ctx, p.at("folder")), p.Touch(p.ctx, p.at("flag"))))
	then := time.UnixMilli(1_600_000_000_123)
	for _, name := range []string{"folder", "flag"} {
		p.must(p.SetTime(p.ctx, p.at(name), then))
		if got := p.stat(name).ModTime(); !got.Equal(then) && (name == "flag" || ofFolders || time.Since(got).Abs() > time.Minute) {
			p.Errorf("%s has the time %s", name, got)
		}
	}
	p.must(p.Touch(p.ctx, p.at("flag")))
	if got := p.stat("flag").ModTime(); time.Since(got).Abs() > time.Minute {
		p.Errorf("a touch left the time at %s", got)
	}
}

func globbing(p place) {
	for _, name := range []string{"a/1.csv", "a/2.txt", "b/deep/3.csv", "c [old]/4.csv", "file"} {
		p.must(p.Touch(p.ctx, p.at(name)))
	}
	for pattern, want := range map[string]string{
		"*/*.csv": "a/1.csv,c [old]/4.csv", "{a,b,none}": "a,b", "*/deep": "b/deep", "c [old]/*": "c [old]/4.csv", "file/*": "", "none/*": "", "none": "",
	} {
		matches, err := p.dir.Join(pattern).Glob(p.ctx)
		var got []string
		for _, match := range matches {
			got = append(got, strings.TrimPrefix(match.String(), p.dir.String()+"/"))
		}
		if strings.Join(got, ",") != want || err != nil {
			p.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func versions(p place) {
	p.write("file", "one")
	first := p.Version(p.stat("file"))
	if again := p.Version(p.stat("file")); first != "" && again != first {
		p.Errorf("the version went from %q to %q by itself", first, again)
	}
	p.must(p.Remove(p.ctx, p.at("file")))
	p.write("file", "two")
	if _, local := p.FileSystem.(storage.Local); first == "" && !local || first != "" && p.Version(p.stat("file")) == first {
		p.Errorf("the version is %q for both contents", first)
	}
	if version := p.Version(p.stat("")); version != "" {
		p.Errorf("a folder has the version %q", version)
	}
}

func cancelling(p place) {
	p.write("file", noise(1<<20))
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	if _, err := p.dir.Join("file").CopyTo(ctx, writerFunc(cancel), math.MaxInt64); !errors.Is(err, context.Canceled) {
		p.Errorf("a read went on to %v", err)
	}
	if err := p.RemoveAll(ctx, p.at("file")); !errors.Is(err, context.Canceled) {
		p.Errorf("a delete went on to %v", err)
	}
	p.stat("file")
}

type writerFunc func()

func (f writerFunc) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

func flushing(p place, visible bool) {
	file, err := p.Create(p.ctx, p.at("log"))
	p.must(err)
	written := ""
	for _, size := range []int{0, 5, 600, 0, 70_000, 1} {
		written += noise(size)
		p.must(errors.Join(errorOf(io.WriteString(file, noise(size))), file.Flush()))
		if visible {
			if p.holds("log", written); p.stat("log").Size() != int64(len(written)) {
				p.Errorf("the size is %d after %d bytes", p.stat("log").Size(), len(written))
			}
		}
	}
	p.must(file.Close())
	p.holds("log", written)
	if _, err := file.Write([]byte("late")); err == nil {
		p.Error("a closed file was written to")
	}
}

func modes(p place, kept bool) {
	const want = fs.ModeDir | fs.ModeSticky | 0o750
	p.must(p.Chmod(p.ctx, p.at(""), want&^fs.ModeDir))
	if got := p.stat("").Mode(); kept && got != want {
		p.Errorf("the mode is %s", got)
	}
}
