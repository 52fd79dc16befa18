package hdfs

import (
	"context"
	"errors"
	"io/fs"
	"time"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

const (
	// renewEvery is well inside the minute after which another client may take a file over.
	renewEvery = 20 * time.Second
	// patience is how long a file that is half written waits for a NameNode, since its caller cannot simply try again.
	patience = 2 * time.Minute
)

var errNotComplete = tree.Because(storage.ErrUnavailable, "the DataNodes have not reported its last block")

// Create implements dfs.Protocol.
func (p *Protocol) Create(ctx context.Context, name string, mode, umask fs.FileMode) (storage.Writer, error) {
	defaults, err := p.call(ctx, "getServerDefaults", nil)
	if err != nil {
		return nil, err
	}
	blockSize, err := tree.Size(p.site.Conf.Get, "dfs.blocksize", defaults.Message(1).Int(1))
	if err != nil {
		return nil, err
	}
	w := &writer{protocol: p, unmasked: mode, defaults: defaults, renewed: time.Now()}
	if w.session, err = p.session(ctx, w.handle); err != nil {
		return nil, err
	}
	copies := p.site.Conf.Int("dfs.replication", int(defaults.Message(1).Int(4)))
	if w.file, err = w.CreateFile(name, copies, blockSize, mode&^umask); err != nil {
		defer w.end()
		return nil, w.explainOpening(err)
	}
	return w, nil
}

type writer struct {
	*session
	protocol *Protocol
	file     *library.FileWriter
	unmasked fs.FileMode
	defaults wire.Fields
	renewed  time.Time
	// err stays once it is set, so that a file with a gap is never completed.
	err error
}

func (w *writer) handle(ctx context.Context, method string, request wire.Message) (wire.Fields, error) {
	switch method {
	case "getServerDefaults":
		return w.defaults, nil
	case "create":
		// The library cannot write stripes, so the file is replicated even in an erasure-coded folder. Of two values, the last counts.
		const create, shouldReplicate, withParents = 0x01, 0x80, true
		return w.protocol.call(ctx, method, request.Int(4, create|shouldReplicate).Bool(5, withParents).Bytes(9, permission(w.unmasked)))
	case "renewLease":
		if time.Since(w.renewed) >= renewEvery {
			w.renewed = time.Now()
			_ = w.protocol.do(ctx, method, request) // the next write fails if the lease is lost
		}
		return nil, nil
	}
	for giveUp, pause := time.Now().Add(patience), 2*time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		reply, err := w.protocol.call(ctx, method, request)
		if err == nil && method == "complete" && !reply.Bool(1) {
			err = errNotComplete
		}
		if !errors.Is(err, storage.ErrUnavailable) || time.Now().After(giveUp) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (w *writer) Write(data []byte) (count int, err error) {
	if w.err == nil && len(data) > 0 { // the library would add an empty block
		count, err = w.file.Write(data)
		w.err = w.explain(err)
	}
	return count, w.err
}

// Flush tells the NameNode too, so that the file's size shows it.
func (w *writer) Flush() error {
	if w.err == nil {
		w.err = w.explain(w.file.Hsync())
	}
	return w.err
}

func (w *writer) Close() error {
	err := w.err
	if w.err = fs.ErrClosed; err == nil {
		err = w.explain(w.file.Close())
	}
	if w.end(); err != nil {
		_ = w.file.Abandon() // with the session ended, this only stops the library's goroutines, and what was flushed stays
	}
	return err
}
