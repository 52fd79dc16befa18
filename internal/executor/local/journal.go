package local

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// entry is what is known of one key. Each change appends the whole entry as a line of JSON.
type entry struct {
	Key   string        `json:"key,omitzero"`
	Began time.Time     `json:"began,omitzero"`
	PID   int           `json:"pid,omitzero"`
	Born  time.Duration `json:"born,omitzero"`
	Exit  *Exit         `json:"exit,omitzero"`
	// Forgets, on a line with no key of its own, cancels the earlier lines of these keys.
	Forgets []string `json:"forgets,omitzero"`
}

// journal passes claims and exit statuses from one supervisor to the next. It is not synced:
// it has only to outlast processes, since after a reboot a missing entry counts as a lost attempt.
type journal struct {
	name  string
	mu    sync.Mutex
	file  *os.File
	lines int
	// latest is each key's last line.
	latest map[string][]byte
}

// spareLines is how many outdated lines the journal may hold before it is written anew.
const spareLines = 20_000

func openJournal(name string) (*journal, map[string]entry, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	content, err := io.ReadAll(file)
	j, entries := &journal{name: name, file: file, latest: map[string][]byte{}}, map[string]entry{}
	for line := range bytes.SplitSeq(content, []byte("\n")) {
		var e entry
		if json.Unmarshal(line, &e) == nil { // a power cut or a full disk can tear a line
			entries[e.Key] = e
			j.note(e, append([]byte{'\n'}, line...))
		}
	}
	maps.DeleteFunc(entries, func(key string, _ entry) bool { return j.latest[key] == nil })
	return j, entries, err
}

func (j *journal) note(e entry, line []byte) {
	if j.lines++; e.Key != "" {
		j.latest[e.Key] = line
	}
	for _, key := range e.Forgets {
		delete(j.latest, key)
	}
}

func (j *journal) append(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// The line break comes first, so that a torn line never spoils the next.
	line = append([]byte{'\n'}, line...)
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, err = j.file.Write(line); err != nil {
		return err
	}
	if j.note(e, line); j.lines > 2*len(j.latest)+spareLines {
		j.compact()
	}
	return nil
}

// compact leaves the old file in use if the new one cannot be made.
func (j *journal) compact() {
	j.lines = len(j.latest)
	file, err := os.OpenFile(j.name+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	if _, err = file.Write(bytes.Join(slices.Collect(maps.Values(j.latest)), nil)); err == nil && os.Rename(file.Name(), j.name) == nil {
		j.file, file = file, j.file
	}
	_ = file.Close()
}
