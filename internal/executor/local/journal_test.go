package local

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestTheJournalKeepsOnlyWhatIsNotForgotten(t *testing.T) {
	name := filepath.Join(t.TempDir(), journalFile)
	j, _, err := openJournal(name)
	if err != nil {
		t.Fatal(err)
	}
	_, err = j.file.WriteString("\n{\"key\": \"torn")
	err = errors.Join(err, j.append(entry{Key: "kept", Exit: &Exit{Code: 7}}))
	for i := range spareLines + 10 {
		key := strconv.Itoa(i)
		err = errors.Join(err, j.append(entry{Key: key}), j.append(entry{Forgets: []string{key}}))
	}
	_, entries, openErr := openJournal(name)
	info, statErr := os.Stat(name)
	if err = errors.Join(err, openErr, statErr); err != nil || len(entries) != 1 || entries["kept"].Exit.Code != 7 || info.Size() > 4096 {
		t.Errorf("%d entries in %d bytes: %v", len(entries), info.Size(), err)
	}
}
