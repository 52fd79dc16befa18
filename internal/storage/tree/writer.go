package tree

import "github.com/howdah-dev/howdah/internal/storage"

// Writer puts a file's URI in the errors of writing it.
type Writer struct {
	URI string
	To  storage.Writer
}

// Write implements storage.Writer.
func (w Writer) Write(data []byte) (int, error) {
	count, err := w.To.Write(data)
	return count, Failed("write", w.URI, err)
}

// Flush implements storage.Writer.
func (w Writer) Flush() error { return Failed("write", w.URI, w.To.Flush()) }

// Close implements storage.Writer.
func (w Writer) Close() error { return Failed("write", w.URI, w.To.Close()) }
