package yarn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	longestRequest = 256 << 20
	// masterDir holds the master's files and the command's working folder, in the container's.
	masterDir = "attempt"
)

// Master is the whole process of an application's master. It takes the arguments after MasterCommand,
// and returns the exit status.
func Master(args []string, open func(*hadoop.Site) (storage.Remotes, error)) int {
	m, err := newMaster(args, open)
	if err == nil {
		err = m.run()
	}
	if err != nil {
		complain(err)
		return 1
	}
	return 0
}

// complain writes to the container's own log.
func complain(err error) { fmt.Fprintln(os.Stderr, "howdah:", err) }

type master struct {
	address
	site   *hadoop.Site
	folder staging
	// container is the folder that YARN made.
	container string
}

func newMaster(args []string, open func(*hadoop.Site) (storage.Remotes, error)) (m *master, err error) {
	m = &master{}
	var encoded []byte
	if len(args) == 1 {
		encoded, _ = base64.RawURLEncoding.DecodeString(args[0]) // or the next step fails
	}
	if json.Unmarshal(encoded, &m.address) != nil {
		return nil, errors.New("this command is for YARN to run")
	}
	if m.container, err = os.Getwd(); err != nil {
		return nil, err
	}
	if err := link(filepath.Join(m.container, confLink), filepath.Join(m.confDir(), "core-site.xml")); err != nil {
		return nil, err
	}
	if m.site, err = hadoop.Open(hadoop.Options{ConfDir: m.confDir(), TokenFile: os.Getenv(tokenVariable)}); err != nil {
		return nil, err
	}
	remotes, err := open(m.site)
	if err != nil {
		return nil, err
	}
	top, err := storage.Resolver{Remotes: remotes, User: m.User}.Resolve(m.Root + "/")
	m.folder = staging{top.Join(m.Folder)}
	return m, err
}

func (m *master) confDir() string { return filepath.Join(m.container, masterDir, "conf") }
func (m *master) workDir() string { return filepath.Join(m.container, masterDir, "work") }

func (m *master) run() error {
	// The command shares our process group, where YARN's kill finds it, so a "kill 0" in a script reaches us too.
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	stopping, abandon := context.WithCancel(stopping)
	defer abandon()
	scheduler, err := startHeartbeat(m.site, abandon)
	if err != nil {
		return err
	}
	outcome, reason, err := m.serve(stopping)
	switch {
	case err != nil:
		return err // with no word to the ResourceManager, so that it shows the container's stderr
	case outcome.interrupted:
		return scheduler.unregister(finalKilled, "the command was stopped")
	case outcome.fate != executor.Exited:
		return scheduler.unregister(finalFailed, reason)
	case outcome.signal != 0:
		return scheduler.unregister(finalFailed, fmt.Sprintf("the command was ended by signal %d", outcome.signal))
	case outcome.code != 0:
		return scheduler.unregister(finalFailed, fmt.Sprintf("the command exited with status %d", outcome.code))
	}
	return scheduler.unregister(finalSucceeded, "")
}

// serve runs the command if the key is still this application's, and records its end.
func (m *master) serve(stopping context.Context) (outcome result, reason string, err error) {
	var asked request
	if err := retry(stopping, isPassing, complain, func() error {
		content, err := m.folder.Join(requestPrefix+m.Application).ReadAll(stopping, longestRequest)
		if err != nil {
			return err
		}
		return gob.NewDecoder(bytes.NewReader(content)).Decode(&asked)
	}); err != nil {
		return outcome, "", err
	}
	output, err := newSpool(m.folder, m.container)
	if err != nil {
		return outcome, "", err
	}

	// From here on a stop must not keep us from saying what happened. YARN kills us if HDFS stays away.
	ctx := context.Background()
	id := applicationID(m.Application)
	running := baton{phase: started, application: id, began: time.Now().UnixMilli()}
	if err := m.pass(ctx, baton{phase: claimed, application: id}, running); err != nil {
		return outcome, "", err
	}
	outcome, captured, err := m.execute(stopping, &asked, output)
	if err != nil {
		reason = err.Error()
	}
	logged := output.close()
	if captured != nil {
		if err := m.put(ctx, captureFile, captured); err != nil {
			outcome.fate, reason = executor.Lost, "its output could not be kept: "+err.Error()
		}
	}
	if err := <-logged; err != nil {
		reason = joinReasons(reason, "its log is incomplete: "+err.Error())
	}
	if reason != "" {
		complain(cmp.Or(m.put(ctx, reasonFile, []byte(reason)), errors.New(reason)))
	}
	return outcome, reason, m.pass(ctx, running, baton{phase: ended, application: id, began: running.began, result: outcome})
}

func (m *master) pass(ctx context.Context, from, to baton) error {
	return retry(ctx, isPassing, complain, func() error {
		passed, err := m.folder.pass(ctx, from, to)
		if err == nil && !passed {
			return errors.New("the command has been started before, or withdrawn from this application")
		}
		return err
	})
}

func (m *master) put(ctx context.Context, name string, content []byte) error {
	return retry(ctx, isPassing, complain, func() error { return publish(ctx, m.folder.Join(name), writing(content)) })
}
