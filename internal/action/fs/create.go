package fs

import (
	"context"

	"github.com/howdah-dev/howdah/internal/storage"
)

type mkdir struct {
	path storage.Path
	code string
}

func (m mkdir) String() string { return "mkdir " + m.path.OnDisk() }
func (mkdir) Repeatable() bool { return true }

func (m mkdir) Do(ctx context.Context, _ bool) error {
	return failed(m.code, m.path.FS.MkdirAll(ctx, m.path.Name))
}

type touchz struct{ path storage.Path }

func (t touchz) String() string { return "touchz " + t.path.OnDisk() }
func (touchz) Repeatable() bool { return true }

func (t touchz) Do(ctx context.Context, _ bool) error {
	if info, err := t.path.Stat(ctx); storage.IgnoreMissing(err) != nil {
		return failed("FS015", err)
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > 0) {
		return faultf("FS015", "touchz %s: it exists, and is not an empty file", t.path)
	}
	return failed("FS015", t.path.FS.Touch(ctx, t.path.Name))
}
