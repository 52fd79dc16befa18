package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

var errChanged = tree.Because(storage.ErrUnavailable, "it was changed while it was being opened")

// Read implements dfs.Protocol.
func (p *Protocol) Read(ctx context.Context, name string, info *tree.Info, offset int64) (io.ReadCloser, error) {
	// The library would take the stripes of an erasure-coded file for its content, and cannot show the key server who the user is.
	if info.Striped || info.Encrypted && p.site.Secure() {
		content, err := p.web.Read(ctx, name, info, offset)
		if err != nil {
			return nil, fmt.Errorf("an erasure-coded or encrypted file is read through WebHDFS: %w", err)
		}
		return content, nil
	}
	content, err := p.read(ctx, name, offset)
	if errors.Is(err, errChanged) {
		return p.read(ctx, name, offset)
	}
	return content, err
}

func (p *Protocol) read(ctx context.Context, name string, offset int64) (_ io.ReadCloser, err error) {
	user, err := dfs.ActingUser(p.site, p.user)
	if err != nil {
		return nil, err
	}
	r := &reader{}
	if r.session, err = p.session(ctx, user, r.handler(ctx, p)); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.end()
		}
	}()
	if r.file, err = r.Open(name); err != nil {
		return nil, r.explainOpening(err)
	}
	// Reading nothing asks for the blocks, and that is when the NameNode checks permission.
	if _, err := r.Read(nil); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if _, err := r.file.Seek(offset, io.SeekStart); err != nil {
		return nil, errChanged
	}
	return r, nil
}

type reader struct {
	*session
	file *library.FileReader
}

func (r *reader) handler(ctx context.Context, p *Protocol) handler {
	return func(method string, request wire.Message) (wire.Fields, error) {
		switch method {
		case "renewLease":
			return nil, nil
		case "getBlockLocations":
			// A block that is being written lies past the length that the library asks for. Of two values, the last counts.
			reply, err := p.call(ctx, method, request.Int(3, math.MaxInt64))
			blocks := reply.Message(1)
			if length, growing, striped := blocks.Int(1), blocks.Bool(3), blocks.Has(7); err == nil && (striped || !growing && length != r.file.Stat().Size()) {
				return nil, errChanged
			}
			return reply, err
		}
		return p.call(ctx, method, request)
	}
}

func (r *reader) Read(to []byte) (int, error) {
	count, err := r.file.Read(to)
	if err == io.EOF { //nolint:errorlint // a wrapped one is a connection that broke
		// The library also gives this when every DataNode has hung up, or the last has in the middle of a block.
		if at, _ := r.file.Seek(0, io.SeekCurrent); at >= r.file.Stat().Size() {
			return count, io.EOF
		}
		err = io.ErrUnexpectedEOF
	}
	return count, r.explain(err)
}

func (r *reader) Close() error {
	defer r.end()
	return r.file.Close()
}
