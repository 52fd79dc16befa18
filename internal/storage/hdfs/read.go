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
	r := &reader{protocol: p}
	if r.session, err = p.session(ctx, r.handle); err != nil {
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
	protocol *Protocol
	file     *library.FileReader
}

func (r *reader) handle(ctx context.Context, method string, request wire.Message) (wire.Fields, error) {
	switch method {
	case "renewLease":
		return nil, nil
	case "getBlockLocations":
		// A block that is being written lies past the length that the library asks for. Of two values, the last counts.
		reply, err := r.protocol.call(ctx, method, request.Int(3, math.MaxInt64))
		blocks := reply.Message(1)
		length, growing, striped := blocks.Int(1), blocks.Bool(3), blocks.Has(7)
		if err == nil && (striped || !growing && length != r.file.Stat().Size()) {
			return nil, errChanged
		}
		return reply, err
	}
	return r.protocol.call(ctx, method, request)
}

func (r *reader) Read(to []byte) (int, error) {
	count, err := r.file.Read(to)
	if errors.Is(err, io.EOF) {
		return count, io.EOF
	}
	return count, r.explain(err)
}

func (r *reader) Close() error {
	defer r.end()
	return r.file.Close()
}
