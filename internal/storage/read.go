package storage

import (
	"bytes"
	"context"
	"fmt"
	"io"
)

// CopyTo writes the file to w. It gives up when ctx ends.
func (p Path) CopyTo(ctx context.Context, w io.Writer, limit int64) (int64, error) {
	file, err := p.Open(ctx)
	if err != nil {
		return 0, err
	}
	closeFile := func() { _ = file.Close() } // it is only read
	defer closeFile()
	defer context.AfterFunc(ctx, closeFile)()
	// Pieces let a kill through, and still let the kernel do the copying.
	const piece = 32 << 20
	var total int64
	for total < limit {
		copied, err := io.Copy(w, io.LimitReader(file, min(piece, limit-total)))
		if total += copied; err != nil || copied < piece {
			return total, err
		}
	}
	return total, nil
}

// TooLargeError reports a file that is larger than its reader takes.
type TooLargeError struct{ Limit int64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the file is larger than the limit of %d MiB", e.Limit>>20)
}

// ReadAll returns the file's content, or a TooLargeError.
func (p Path) ReadAll(ctx context.Context, limit int64) ([]byte, error) {
	info, err := p.Stat(ctx)
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, &TooLargeError{limit}
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	size, err := p.CopyTo(ctx, content, limit+1)
	if size > limit {
		return nil, &TooLargeError{limit}
	}
	return content.Bytes(), err
}
