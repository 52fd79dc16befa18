package home

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Attempt names the files of one attempt.
type Attempt struct{ base string }

// Attempt returns the files of a step's attempt.
func (h Home) Attempt(runID string, seq int, node string) Attempt {
	return Attempt{filepath.Join(h.Attempts(), runID, strconv.Itoa(seq)+"-"+node)}
}

// Dir is the working folder.
func (a Attempt) Dir() string { return a.base }

// Log holds standard output and error. An attempt that printed nothing has none.
func (a Attempt) Log() string { return a.base + ".log" }

// Output holds what the attempt captured, until that is stored.
func (a Attempt) Output() string { return a.base + ".out" }

// Tokens holds the attempt's Hadoop tokens while it runs.
func (a Attempt) Tokens() string { return a.base + ".tokens" }

// Checkpoint says how far the attempt's file operations have got.
func (a Attempt) Checkpoint() string { return a.base + ".checkpoint" }

// EndOfLog returns the last part of the log, however long that is.
func (a Attempt) EndOfLog() string {
	const size = 32 << 10
	file, err := os.Open(a.Log())
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	end := make([]byte, min(size, info.Size()))
	read, _ := file.ReadAt(end, info.Size()-int64(len(end)))
	return string(end[:read])
}

// LastRemark returns the log's last line if Howdah wrote it, else "".
func (a Attempt) LastRemark() string {
	log := strings.TrimSpace(a.EndOfLog())
	if remark, ours := strings.CutPrefix(log[strings.LastIndexByte(log, '\n')+1:], "howdah: "); ours {
		return remark
	}
	return ""
}
