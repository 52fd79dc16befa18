package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The expected values are the real Oozie's. The machine's zone is set to one that changes its clocks by half an hour.
func TestPlanAgreesWithOozie(t *testing.T) {
	t.Parallel()
	type period struct {
		NominalTime string
		Conf        map[string]string
	}
	file := filepath.Join(t.TempDir(), "coordinator.xml")
	cases := 0
	for line := range strings.Lines(contentOf("testdata/coordinator.jsonl")) {
		var c struct {
			ID, XML string
			Props   map[string]string
			Limit   int
			Want    []period
			Error   bool
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil || os.WriteFile(file, []byte(c.XML), 0o600) != nil {
			t.Fatal(err)
		}
		command := exec.CommandContext(t.Context(), "howdah", "plan", file, "--json", "--limit", strconv.Itoa(max(1, c.Limit)))
		command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "TZ=Australia/Lord_Howe")
		for name, value := range c.Props {
			command.Args = append(command.Args, "-D", name+"="+value)
		}
		var problems strings.Builder
		command.Stderr = &problems
		out, _ := command.Output()
		var got []period
		_ = json.Unmarshal(out, &got)
		if code := command.ProcessState.ExitCode(); (code == 1) != c.Error || code > 1 {
			t.Errorf("%s: status %d: %s\n%s", c.ID, code, &problems, c.XML)
		} else if difference := cmp.Diff(c.Want, got, cmpopts.EquateEmpty()); difference != "" {
			t.Errorf("%s: %s\n%s", c.ID, difference, c.XML)
		}
		cases++
	}
	if cases != 256 {
		t.Errorf("there are %d cases", cases)
	}
}
