package hcat

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/howdah-dev/howdah/internal/storage"
)

var errUnsupported = errors.New("a table or partition can only be looked for or deleted, by a name with no wildcard")

// unsupported is the part of a file system that a metastore lacks.
type unsupported struct{}

func (unsupported) MkdirAll(context.Context, string) error       { return errUnsupported }
func (unsupported) MkdirNew(context.Context, string) error       { return errUnsupported }
func (unsupported) Remove(context.Context, string) error         { return errUnsupported }
func (unsupported) Rename(context.Context, string, string) error { return errUnsupported }
func (unsupported) Create(context.Context, string) (storage.Writer, error) {
	return nil, errUnsupported
}
func (unsupported) Touch(context.Context, string) error               { return errUnsupported }
func (unsupported) SetTime(context.Context, string, time.Time) error  { return errUnsupported }
func (unsupported) Chmod(context.Context, string, fs.FileMode) error  { return errUnsupported }
func (unsupported) Chgrp(context.Context, string, string) error       { return errUnsupported }
func (unsupported) SetReplication(context.Context, string, int) error { return errUnsupported }
func (unsupported) BlockSize(context.Context, string) (int64, error)  { return 0, errUnsupported }
func (unsupported) Version(fs.FileInfo) string                        { return "" }
