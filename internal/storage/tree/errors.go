package tree

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"syscall"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Causes that every file system has.
var (
	ErrMissing  = Because(fs.ErrNotExist, "it does not exist")
	ErrThere    = Because(fs.ErrExist, "it exists already")
	ErrNotEmpty = Because(syscall.ENOTEMPTY, "the folder is not empty")
	ErrFolder   = Because(syscall.EISDIR, "it is a folder")
	// ErrNotFolder is for listing a file, which counts as missing as it does locally.
	ErrNotFolder = Because(fs.ErrNotExist, "it is not a folder")
	// ErrBelowFile is for making something where a file stands in place of a folder.
	ErrBelowFile = Because(syscall.ENOTDIR, "a file stands where a folder is needed")
)

type cause struct {
	kind error
	text string
}

func (c *cause) Error() string { return c.text }
func (c *cause) Unwrap() error { return c.kind }

// Because returns an error that reads as text and wraps kind, which may be nil.
func Because(kind error, text string) error { return &cause{kind, text} }

// Failed gives an error, which may be nil, the operation and the URI that it befell.
func Failed(operation, uri string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, storage.ErrUnavailable) {
		err = Because(errors.Join(storage.ErrUnavailable, context.DeadlineExceeded), "the server did not answer in time")
	}
	return &fs.PathError{Op: operation, Path: uri, Err: err}
}

// Unreachable is the error for a connection that failed. It hides the failure's own kind, which could be taken for the file's,
// and its URL, which may hold a token.
func Unreachable(ctx context.Context, server string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return Because(nil, fmt.Sprintf("%s is not trusted: %v; SSL_CERT_FILE names the certificates to trust", server, err))
	}
	return Because(storage.ErrUnavailable, fmt.Sprintf("%s cannot be reached: %v", server, err))
}
