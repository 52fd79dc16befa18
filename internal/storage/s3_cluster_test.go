//go:build integration

package storage_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/testcluster"
)

func TestClusterS3RefusalsAreNotMissingData(t *testing.T) {
	server := testcluster.S3(t)
	wrong, folder := s3Site(t, settings{"fs.s3a.bucket." + server.Bucket + ".secret.key": "wrong"})
	if _, err := resolve(t, wrong, "", folder).Stat(t.Context()); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("with a wrong key: %v", err)
	}
	site, _ := s3Site(t, settings{"fs.s3a.access.key": server.AccessKey, "fs.s3a.secret.key": server.SecretKey})
	if _, err := resolve(t, site, "", "s3a://no-such-bucket/x").Stat(t.Context()); errors.Is(err, fs.ErrNotExist) || !strings.Contains(fmt.Sprint(err), "no bucket") {
		t.Errorf("with a wrong bucket: %v", err)
	}
}

func TestClusterS3PassesItsOwnLimits(t *testing.T) {
	site, folder := s3Site(t, settings{"fs.s3a.paging.maximum": "5000", "fs.s3a.bulk.delete.page.size": "5000"})
	p := scratch(t, site, "", folder)
	p.must(p.MkdirAll(p.ctx, p.at("in")))
	var making errgroup.Group
	making.SetLimit(8)
	var want []string
	for i := range 1005 {
		name := fmt.Sprintf("%04d", i)
		want = append(want, name)
		making.Go(func() error { return p.Touch(p.ctx, p.at("in/"+name)) })
	}
	p.must(making.Wait())
	p.must(p.Rename(p.ctx, p.at("in"), p.at("out")))
	p.lists("out", want...)
	p.must(p.RemoveAll(p.ctx, p.at("out")))
	p.lists("")
}

func TestClusterS3ShowsOnlyWholeFiles(t *testing.T) {
	site, folder := s3Site(t, nil)
	p := scratch(t, site, "", folder)
	for _, size := range []int{10, 6 << 20} {
		ctx, cancel := context.WithCancel(p.ctx)
		given, err := p.Create(ctx, p.at("given up"))
		p.must(err)
		p.must(errorOf(io.WriteString(given, noise(size))))
		cancel()
		p.fails(given.Close(), context.Canceled)

		late, err := p.Create(p.ctx, p.at("raced"))
		p.must(err)
		p.must(errorOf(io.WriteString(late, noise(size))))
		p.write("raced", "first")
		p.fails(late.Close(), fs.ErrExist)
		p.holds("raced", "first")
		p.must(p.Remove(p.ctx, p.at("raced")))
		p.lists("")
	}
}
