package yarn

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// The pause between pieces of a log grows with the command's age, to spare the NameNode.
	quickestPiece = 250 * time.Millisecond
	slowestPiece  = 3 * time.Second
	largestPiece  = 64 << 20
)

// spool keeps a command's output in the container's log folder, where YARN's tools find it, and sends it on
// to the staging folder. So a command never waits for HDFS.
type spool struct {
	folder  staging
	file    *os.File
	closing chan struct{}
	closed  chan error
	sent    int64

	mu      sync.Mutex
	written int64
	err     error
}

func newSpool(folder staging, container string) (*spool, error) {
	dir, _, _ := strings.Cut(os.Getenv("LOG_DIRS"), ",")
	file, err := os.OpenFile(filepath.Join(cmp.Or(dir, container), "stdout"), os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return nil, err
	}
	s := &spool{folder: folder, file: file, closing: make(chan struct{}), closed: make(chan error, 1)}
	go s.forward()
	return s, nil
}

// Write never fails, so that a full disk does not hang the command.
func (s *spool) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		var size int
		size, s.err = s.file.Write(data)
		s.written += int64(size)
	}
	return len(data), nil
}

func (s *spool) note(text string) { _, _ = io.WriteString(s, "howdah: "+text+"\n") }

func (s *spool) forward() {
	for began := time.Now(); ; {
		select {
		case <-time.After(max(quickestPiece, min(time.Since(began)/10, slowestPiece))):
			_ = s.send() // it is tried again, and reported if it fails at the end
		case <-s.closing:
			s.closed <- cmp.Or(s.send(), s.file.Close())
			return
		}
	}
}

func (s *spool) send() error {
	ctx := context.Background()
	s.mu.Lock()
	written, failed := s.written, s.err
	s.mu.Unlock()
	for s.sent < written {
		next := piece{s.sent, min(written, s.sent+largestPiece)}
		if err := retry(ctx, isPassing, complain, func() error {
			return publish(ctx, s.folder.Join(next.name()), func(w io.Writer) error {
				_, err := io.Copy(w, io.NewSectionReader(s.file, next.start, next.end-next.start))
				return err
			})
		}); err != nil {
			return err
		}
		s.sent = next.end
	}
	return failed
}

// close returns a channel that yields once all the output is in HDFS, or says why it is not.
func (s *spool) close() <-chan error {
	close(s.closing)
	return s.closed
}
