package yarn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// An entry's time is its last use, to within touchInterval. One that is unused for cacheLife is removed.
	touchInterval = 24 * time.Hour
	cacheLife     = 14 * 24 * time.Hour
	longestName   = 100
)

var errChanged = fmt.Errorf("the file changed while it was uploaded: %w", storage.ErrUnavailable)

// uploads keeps, in each user's HDFS home, one copy of each version of the files that YARN cannot fetch where they are.
type uploads struct {
	life          context.Context
	program       storage.Path
	programDigest func() (string, error)
	conf          func() []byte
	sharing       singleflight.Group
	// swept holds when each user's cache was last cleared of old entries.
	swept sync.Map
}

func newUploads(life context.Context, binary string, conf *hadoop.Conf) *uploads {
	u := &uploads{life: life, program: storage.LocalPath(binary), conf: sync.OnceValue(func() []byte { return clientConf(conf) })}
	u.programDigest = func() (string, error) { return u.versionOf(life, u.program) }
	if binary == "" {
		// This stays the running program when an upgrade replaces its file.
		u.program = storage.LocalPath("/proc/self/exe")
		u.programDigest = sync.OnceValues(func() (string, error) {
			if runtime.GOOS != "linux" {
				return "", errors.New("the cluster's nodes need a build of Howdah for Linux, and none is configured")
			}
			return digest(life, u.program)
		})
	}
	return u
}

// clientConf returns the cluster's settings as one file, without those that look secret.
func clientConf(conf *hadoop.Conf) []byte {
	secret := regexp.MustCompile(`(?i)password|passwd|secret|credential$|oauth|\.(access|account|encryption|private)[.-]?key|session\.token|\.sas\.|zk[.-]auth`)
	values := props.Map{}
	for _, name := range conf.Names() {
		if !secret.MatchString(name) {
			values[name] = conf.Get(name)
		}
	}
	return []byte(props.FormatXML(values))
}

func (u *uploads) binary(ctx context.Context, owner account, r *resource) error {
	version, err := u.programDigest()
	if err == nil {
		err = u.ensure(ctx, owner, r, version, binaryLink, func(w io.Writer) error {
			_, err := u.program.CopyTo(u.life, w, math.MaxInt64)
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("upload Howdah's binary: %w", err)
	}
	return nil
}

func (u *uploads) configuration(ctx context.Context, owner account, r *resource) error {
	return u.ensure(ctx, owner, r, string(u.conf()), confLink, writing(u.conf()))
}

func (u *uploads) file(ctx context.Context, owner account, r *resource) error {
	source := r.source
	version, err := u.versionOf(ctx, source)
	if err != nil {
		return err
	}
	name := plain(source.Base()) // whose end says how to unpack it
	return u.ensure(ctx, owner, r, version, name[max(0, len(name)-longestName):], func(w io.Writer) error {
		sum := sha256.New()
		if _, err := source.CopyTo(u.life, io.MultiWriter(w, sum), math.MaxInt64); err != nil || string(sum.Sum(nil)) == version {
			return err
		}
		if after, err := u.versionOf(u.life, source); err != nil || after != version {
			return errors.Join(err, errChanged)
		}
		return nil
	})
}

// versionOf returns text that changes whenever a file does: its file system's word for that, or else its digest.
func (u *uploads) versionOf(ctx context.Context, source storage.Path) (string, error) {
	info, err := source.Stat(ctx)
	if err != nil {
		return "", err
	}
	version := source.FS.Version(info)
	if version == "" {
		return digest(ctx, source)
	}
	host, err := os.Hostname()
	return host + "\x00" + source.OnDisk() + "\x00" + version, err
}

func digest(ctx context.Context, source storage.Path) (string, error) {
	sum := sha256.New()
	_, err := source.CopyTo(ctx, sum, math.MaxInt64)
	return string(sum.Sum(nil)), err
}

// ensure points a resource at the cache's entry for a version, which is written if it is not there.
func (u *uploads) ensure(ctx context.Context, owner account, r *resource, version, name string, write func(io.Writer) error) error {
	cache := owner.home.Join("cache")
	target := cache.Join(fmt.Sprintf("%.16x", sha256.Sum256([]byte(version)))).Join(name)
	// Others may be waiting for this upload, so it outlives a caller that is killed.
	select {
	case <-ctx.Done():
		return ctx.Err()
	case result := <-u.sharing.DoChan(target.String(), func() (any, error) { return u.fill(u.life, target, write) }):
		r.source = target
		r.info, _ = result.Val.(fs.FileInfo)
		if last, ok := u.swept.Load(owner.user); result.Err == nil && (!ok || time.Since(last.(time.Time)) > touchInterval) {
			u.swept.Store(owner.user, time.Now())
			go sweep(u.life, cache, time.Now().Add(-cacheLife))
		}
		return result.Err
	}
}

func (u *uploads) fill(ctx context.Context, target storage.Path, write func(io.Writer) error) (fs.FileInfo, error) {
	// The file's own time must stay, as the nodes know their copies by it.
	if entry, err := target.Dir().Stat(ctx); err == nil && time.Since(entry.ModTime()) > touchInterval {
		_ = target.FS.SetTime(ctx, target.Dir().Name, time.Now()) // at worst it is uploaded again
	}
	info, err := target.Stat(ctx)
	if !errors.Is(err, fs.ErrNotExist) {
		return info, err
	}
	if err := publish(ctx, target, write); err != nil {
		return nil, err
	}
	return target.Stat(ctx)
}

// sweep removes the entries last used before a time. What it misses, the next one takes.
func sweep(ctx context.Context, cache storage.Path, before time.Time) {
	entries, _ := cache.List(ctx)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = cache.FS.RemoveAll(ctx, cache.Join(entry.Name()).Name)
		}
	}
}
