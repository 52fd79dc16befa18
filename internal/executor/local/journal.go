package local

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"time"
)

// entry is what is known of one key. Each change appends the whole entry as a line of JSON.
type entry struct {
	Key   string        `json:"key"`
	Began time.Time     `json:"began"`
	PID   int           `json:"pid,omitzero"`
	Born  time.Duration `json:"born,omitzero"`
	Exit  *Exit         `json:"exit,omitzero"`
}

// journal passes claims and exit statuses from one supervisor to the next. It is not synced:
// it has only to outlast processes, since after a reboot a missing entry counts as a lost attempt.
type journal struct{ file *os.File }

func openJournal(name string) (*journal, map[string]entry, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	content, err := io.ReadAll(file)
	entries := map[string]entry{}
	for line := range bytes.Lines(content) {
		var e entry
		if json.Unmarshal(line, &e) == nil { // a power cut or a full disk can tear a line
			entries[e.Key] = e
		}
	}
	return &journal{file}, entries, err
}

func (j *journal) append(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// The line break comes first, so that a torn line never spoils the next.
	_, err = j.file.Write(append([]byte{'\n'}, line...))
	return err
}
