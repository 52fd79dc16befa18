// Package script makes a script that was saved on Windows run.
package script

import (
	"bytes"
	"errors"
	"os"
)

// longest bounds what is read whole to mend its line ends.
const longest = 16 << 20

const mark = "\uFEFF"

// Mend takes out the byte order mark and the carriage returns that a Windows editor puts in a script,
// which would make it fail with "not found". A file counts as a script if it begins with #!, or is known to be one.
// It is replaced, not written to, so a file that it links to stays as it is.
func Mend(name string, known bool) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	var buffer [512]byte
	size, _ := file.Read(buffer[:])
	info, err := file.Stat()
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	head, marked := bytes.CutPrefix(buffer[:size], []byte(mark))
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	isScript := known || bytes.HasPrefix(head, []byte("#!"))
	if !isScript || !marked && !bytes.HasSuffix(firstLine, []byte("\r")) || info.Size() > longest {
		return nil
	}
	content, err := os.ReadFile(name)
	if err != nil || bytes.IndexByte(content, 0) >= 0 { // a binary payload must stay as it is
		return err
	}
	if err := os.Remove(name); err != nil {
		return err
	}
	return os.WriteFile(name, bytes.ReplaceAll(bytes.TrimPrefix(content, []byte(mark)), []byte("\r\n"), []byte("\n")), 0o700)
}
