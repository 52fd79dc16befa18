package main

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// No test may find the systems of whoever runs it.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if filepath.Base(os.Args[0]) != "howdah" && (strings.HasSuffix(name, "_CONF_DIR") || strings.HasPrefix(name, "AWS_")) && !strings.HasPrefix(name, "HOWDAH_") {
			_ = os.Unsetenv(name)
		}
	}
	testscript.Main(m, map[string]func(){"howdah": main})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOWDAH_HOME", filepath.Join(env.WorkDir, "howdah-home"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, "me"))
			env.Setenv("REPOSITORY", repository)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.Mkdir(env.Getenv("HOME"), 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "await": await, "dead": dead, "chain": chain, "pack": pack, "job": job, "id": id, "until": until, "touch": touch,
		},
	})
}

// status N COMMAND...: runs a command, which must exit with that status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await FILE [TEXT]: waits for another process to write to a file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, strings.Join(args, " "), func() bool {
		content, _ := os.ReadFile(ts.MkAbs(args[0]))
		return len(content) > 0 && strings.Contains(string(content), strings.Join(args[1:], " "))
	})
}

// job ARG...: runs `howdah job -run ARG...`, and sets $ID.
func job(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("howdah", append([]string{"job", "-run"}, args...)...))
	id(ts, false, nil)
}

// id: sets $ID to the first id that the last command printed.
func id(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("ID", regexp.MustCompile(`\d{7}-\S+-[WCB]`).FindString(ts.ReadFile("stdout")))
}

// until TEXT ARG...: runs `howdah ARG...` until it prints the text.
func until(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool {
		return ts.Exec("howdah", args[1:]...) == nil && strings.Contains(ts.ReadFile("stdout"), args[0])
	})
}

// touch FILE...: makes empty files, and their folders.
func touch(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range args {
		ts.Check(errors.Join(os.MkdirAll(filepath.Dir(ts.MkAbs(file)), 0o700), os.WriteFile(ts.MkAbs(file), nil, 0o600)))
	}
}

// dead FILE...: each file lists pids, and no process has any of them.
func dead(ts *testscript.TestScript, alive bool, args []string) {
	for _, file := range args {
		for field := range strings.FieldsSeq(ts.ReadFile(file)) {
			pid, err := strconv.Atoi(field)
			ts.Check(err)
			state, _ := exec.Command("ps", "-o", "state=", "-p", field).Output()
			if running := syscall.Kill(pid, 0) == nil && !strings.HasPrefix(string(state), "Z"); running != alive {
				ts.Fatalf("process %d of %s: running is %v", pid, file, running)
			}
		}
	}
}

// chain DIR BODY...: writes a workflow of actions named a, b, c..., one after the other.
func chain(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o700))
	ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), "workflow.xml"), []byte(chainOf(args[1:]...)), 0o600))
}

// pack ARCHIVE DIR: makes a .zip or .tgz of a folder.
func pack(ts *testscript.TestScript, _ bool, args []string) {
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	if content := os.DirFS(ts.MkAbs(args[1])); strings.HasSuffix(args[0], ".zip") {
		archive := zip.NewWriter(file)
		ts.Check(errors.Join(archive.AddFS(content), archive.Close(), file.Close()))
	} else {
		compressed := gzip.NewWriter(file)
		archive := tar.NewWriter(compressed)
		ts.Check(errors.Join(archive.AddFS(content), archive.Close(), compressed.Close(), file.Close()))
	}
}

// The expression cases also go through the command line, whose parsing must leave every byte alone.
func TestEvalAgreesWithOozie(t *testing.T) {
	cases, err := os.ReadFile("../../internal/el/testdata/el.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(strings.NewReader(string(cases))); lines.Scan(); {
		var c struct {
			ID, Expr, Want string
			Vars           map[string]string
			Error          bool
		}
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			t.Fatal(err)
		}
		command := exec.CommandContext(t.Context(), "howdah", "eval", c.Expr)
		command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		for name, value := range c.Vars {
			command.Args = append(command.Args, "-D", name+"="+value)
		}
		got, _ := command.Output()
		if code := command.ProcessState.ExitCode(); c.Error && code != 1 || !c.Error && string(got) != c.Want+"\n" {
			t.Errorf("%s: %q gave %q and status %d, want %q", c.ID, c.Expr, got, code, c.Want)
		}
	}
}
