// Package git is the git action: it clones a repository with the git program, and copies the clone to any storage.
package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

// knownHostsFile is the working folder's copy of ssh.known_hosts, since the step may run on another machine.
const knownHostsFile = "known_hosts"

// Type is the git action. In Oozie every failure of a clone is an exception in its launcher.
func Type(site settings.SSH) action.Type {
	return action.Type{Plan: planner{site}.plan, Step: step, ErrorCode: func(int, string) string { return action.CodeLaunch }}
}

// request is what the step is to do.
type request struct {
	Program, Missing string
	Source           source
	Branch           string
	// Destination and Key are in the form that Resolver.Restore takes.
	Destination, Key string
	Mounts           storage.Mounts
	Home, User       string
	// SSH holds more options for the ssh program.
	SSH []string
}

type planner struct {
	ssh settings.SSH
}

func faultf(code, format string, args ...any) error {
	return model.Faultf(model.SeverityError, code, format, args...)
}

func (g planner) plan(ctx context.Context, call *action.Call) (*action.Plan, error) {
	plan, err := process.Plan(ctx, call)
	if err != nil {
		return nil, err
	}
	p, uri, target := plan.Process, call.Body.Child("git-uri").Text(), call.Body.Child("destination-uri")
	plan.Files = nil // it has no use for libraries
	if err := process.Program(call, p, "git"); err != nil {
		return nil, err
	}
	r := request{Program: p.Path, Missing: p.Missing, Branch: call.Body.Child("branch").Text(), Mounts: call.Paths.Mounts, Home: call.Paths.Home, User: call.Paths.User}
	if r.Source, err = parseSource(uri); call.Preview && strings.Contains(uri, "${") {
		r.Source.URI = uri
	} else if err != nil {
		return nil, err
	}
	if r.Destination = target.Text(); !call.Preview || !strings.Contains(r.Destination, "${") {
		if r.Destination, err = destination(call, target); err != nil {
			return nil, err
		}
	}
	if call.Preview {
		p.Args = append([]string{"git", "clone"}, r.cloneArguments(r.Destination)...)
		return plan, nil
	}
	if r.Key, err = findKey(ctx, call); err != nil {
		return nil, err
	}
	if r.SSH, err = g.sshOptions(call, p, r.Key == ""); err != nil {
		return nil, err
	}
	return plan, process.Self(call, p, r)
}

func destination(call *action.Call, field *model.Field) (string, error) {
	if field.Text() == "" || strings.Contains(field.Marked, el.Gap) {
		return "", faultf(action.CodeLaunch, "refusing to clone into %q: a part of the path is missing", strings.ReplaceAll(field.Marked, el.Gap, "<empty>"))
	}
	found, err := call.Paths.Data(field.Text())
	if err != nil {
		return "", err
	}
	// Files there are replaced, so what must not be deleted is no place for a clone.
	if err := errors.Join(call.Paths.CheckRemovable(found), storage.CheckInMount(found)); err != nil {
		return "", faultf(action.CodeLaunch, "refusing to clone into %s: %v", found, err)
	}
	return found.String(), checkReach(call, found)
}

func checkReach(call *action.Call, path storage.Path) error {
	if _, local := path.FS.(storage.Local); local && call.Remote {
		return faultf(action.CodeLaunch, "%s is on this machine, and the action would run on YARN; set the property howdah.executor.%s to local", path, call.Node)
	}
	return nil
}

// findKey runs before <prepare>, so a key that cannot be used deletes nothing.
func findKey(ctx context.Context, call *action.Call) (string, error) {
	text := call.Body.Child("key-path").Text()
	if text == "" {
		return "", nil
	}
	key, err := call.Paths.Data(text)
	if err != nil {
		return "", err
	}
	info, err := key.Stat(ctx)
	switch {
	case errors.Is(err, storage.ErrUnavailable):
		return "", err
	case err != nil:
		return "", faultf("GIT011", "cannot check the key %s: %v", key, err)
	case info.Mode()&0o004 != 0:
		return "", faultf("GIT012", "anyone can read the key %s; give it the mode 600", key)
	}
	return key.String(), checkReach(call, key)
}

func (g planner) sshOptions(call *action.Call, p *action.Process, needsKeys bool) (options []string, err error) {
	if g.ssh.KnownHosts != "" {
		if p.Written[knownHostsFile], err = os.ReadFile(g.ssh.KnownHosts); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		options = append(options, "-o", "UserKnownHostsFile="+knownHostsFile)
	}
	if call.Remote {
		return options, nil
	}
	if g.ssh.Config != "" {
		options = append(options, "-F", g.ssh.Config)
	}
	for _, key := range g.ssh.Keys {
		if needsKeys {
			options = append(options, "-i", key)
		}
	}
	return options, nil
}
