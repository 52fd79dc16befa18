package webhdfs

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/howdah-dev/howdah/internal/storage"
)

// piece is the most that a writer holds in memory.
const piece = 16 << 20

// Create implements dfs.Protocol. It makes the file empty, and the writer appends, since a file in one request could not be flushed.
func (p *Protocol) Create(ctx context.Context, name string, mode, umask fs.FileMode) (storage.Writer, error) {
	r := put("CREATE", name, url.Values{
		"overwrite": {"false"}, "permission": octal(mode &^ umask), "unmaskedpermission": octal(mode),
		"createflag": {"CREATE,SHOULD_REPLICATE"}, // an erasure-coded file cannot be appended to
	})
	r.content = []byte{}
	err := p.call(ctx, r, nil)
	if errors.Is(err, errors.ErrUnsupported) { // before Hadoop 3
		r.query.Del("createflag")
		err = p.call(ctx, r, nil)
	}
	if err != nil {
		return nil, err
	}
	return &writer{protocol: p, ctx: ctx, name: name}, nil
}

type writer struct {
	protocol *Protocol
	ctx      context.Context
	name     string
	buffer   []byte
	// err stays once it is set, since a piece that failed may have been written in part.
	err error
}

func (w *writer) Write(data []byte) (int, error) {
	written := 0
	for w.err == nil && written < len(data) {
		taken := min(len(data)-written, piece-len(w.buffer))
		w.buffer, written = append(w.buffer, data[written:written+taken]...), written+taken
		if len(w.buffer) == piece {
			w.err = w.Flush()
		}
	}
	return written, w.err
}

func (w *writer) Flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		w.err = w.protocol.call(w.ctx, request{method: http.MethodPost, operation: "APPEND", name: w.name, content: w.buffer}, nil)
		w.buffer = w.buffer[:0]
	}
	return w.err
}

func (w *writer) Close() error {
	err := w.Flush()
	w.err = fs.ErrClosed
	return err
}
