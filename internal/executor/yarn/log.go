package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/howdah-dev/howdah/internal/storage"
)

// piece is a stretch of a command's output, as a file in the staging folder. Whole files, unlike one that grows,
// show in a listing, and survive the loss of a DataNode or NameNode by being written again.
type piece struct{ start, end int64 }

const pieceFormat = "log-%d-%d"

func (p piece) name() string { return fmt.Sprintf(pieceFormat, p.start, p.end) }

func parsePiece(name string) (p piece, ok bool) {
	_, err := fmt.Sscanf(name, pieceFormat, &p.start, &p.end)
	return p, err == nil
}

// logCopy moves pieces to the local log.
type logCopy struct {
	// position is how much of the output has been dealt with.
	position int64
	begun    bool
	err      error
}

// fetch returns only an error that may pass. For any other, the log is left incomplete: a command does not fail for it.
func (l *logCopy) fetch(ctx context.Context, folder staging, pieces []piece, name string) error {
	if len(pieces) == 0 || name == "" {
		return nil
	}
	err := l.append(ctx, folder, pieces, name)
	if err != nil && (isPassing(err) || ctx.Err() != nil) {
		return err
	}
	l.err = err
	return nil
}

func (l *logCopy) append(ctx context.Context, folder staging, pieces []piece, name string) (err error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	if info, err := file.Stat(); err == nil && !l.begun {
		l.position, l.begun = info.Size(), true
	}
	for _, next := range pieces {
		if next.end > l.position {
			if err := l.copy(ctx, folder, next, file); err != nil {
				return err
			}
		}
		// The last ones go with the folder. Others are removed to keep its listing short.
		if next != pieces[len(pieces)-1] {
			if err := cmp.Or(file.Sync(), storage.IgnoreMissing(folder.FS.Remove(ctx, folder.Join(next.name()).Name))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *logCopy) copy(ctx context.Context, folder staging, next piece, to io.Writer) error {
	from, err := folder.Join(next.name()).Open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // it is only read
	l.position = max(l.position, next.start)
	if _, err := io.CopyN(io.Discard, from, l.position-next.start); err != nil {
		return err
	}
	copied, err := io.CopyN(to, from, next.end-l.position)
	l.position += copied
	return err
}

func (l *logCopy) problem() string {
	if l.err == nil {
		return ""
	}
	return "its log is incomplete: " + l.err.Error()
}

func download(ctx context.Context, source storage.Path, name string) error {
	const longest = 1 << 30
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = source.CopyTo(ctx, file, longest)
	return errors.Join(err, file.Close())
}
