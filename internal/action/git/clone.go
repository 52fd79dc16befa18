package git

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/kballard/go-shellquote"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/remote"
)

// These are in the working folder while the step runs.
const (
	cloneDir = "clone"
	keyFile  = "key"
)

const maxKeySize = 1 << 20

func step(ctx context.Context, content []byte) error {
	var r request
	if err := json.Unmarshal(content, &r); err != nil {
		return err
	}
	resolver, err := r.resolver()
	if err != nil {
		return err
	}
	destination, err := resolver.Restore(r.Destination)
	if err != nil {
		return err
	}
	// The folder of a step that fails is kept, and should hold neither a key nor a whole repository.
	defer func() { _, _ = os.Remove(keyFile), os.RemoveAll(cloneDir) }()
	if r.Key != "" {
		if err := outwait(ctx, func() error { return fetchKey(ctx, resolver, r.Key) }); err != nil {
			return fmt.Errorf("read the key: %w", err)
		}
	}
	if err := r.clone(ctx); err != nil {
		return fmt.Errorf("clone %s: %w", r.Source.URI, err)
	}
	if err := outwait(ctx, func() error { return upload(ctx, cloneDir, destination) }); err != nil {
		return fmt.Errorf("copy the clone to %s: %w", destination, err)
	}
	fmt.Println("Cloned", r.Source.URI, "into", destination)
	return nil
}

// outwait repeats work while its file system is down, for as long as a NameNode may take to restart.
func outwait(ctx context.Context, work func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := work()
		if err != nil && !errors.Is(err, storage.ErrUnavailable) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(time.Hour), backoff.WithNotify(func(err error, pause time.Duration) {
		fmt.Fprintf(os.Stderr, "howdah: %v; trying again in %s\n", err, pause.Round(100*time.Millisecond))
	}))
	return err
}

// resolver reaches the file systems that the plan has already found to be allowed.
func (r request) resolver() (storage.Resolver, error) {
	resolver := storage.Resolver{Mounts: r.Mounts, Home: r.Home, User: r.User}
	var roots []string
	for _, text := range []string{r.Destination, r.Key} {
		_, err := resolver.Restore(text)
		if unmounted, ok := errors.AsType[*storage.UnmountedError](err); ok {
			roots = append(roots, unmounted.Root)
		}
	}
	if len(roots) == 0 {
		return resolver, nil
	}
	site, err := hadoop.Open(hadoop.OptionsFromEnvironment())
	if err == nil {
		resolver.Remotes = remote.New(site, roots...)
	}
	return resolver, err
}

func fetchKey(ctx context.Context, resolver storage.Resolver, text string) error {
	key, err := resolver.Restore(text)
	if err != nil {
		return err
	}
	content, err := key.ReadAll(ctx, maxKeySize)
	if err != nil {
		return err
	}
	// ssh refuses a key that was saved on Windows, or pasted without its last line's end.
	clean := strings.TrimSpace(strings.NewReplacer("\r", "", "\ufeff", "").Replace(string(content))) + "\n"
	return os.WriteFile(keyFile, []byte(clean), 0o600)
}

func (r request) cloneArguments(dir string) []string {
	if r.Branch == "" {
		return []string{"--", r.Source.URI, dir}
	}
	return []string{"--branch=" + r.Branch, "--", r.Source.URI, dir}
}

func (r request) clone(ctx context.Context) error {
	ssh := append([]string{"ssh", "-o", "BatchMode=yes", "-o", "StrictHostKeyChecking=yes", "-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=30"}, r.SSH...)
	if r.Key != "" {
		ssh = append(ssh, "-o", "IdentitiesOnly=yes", "-i", keyFile)
	}
	args := []string{"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=600"}
	if r.Source.Origin != "" {
		// The empty helper drops the account's own, which would store the password.
		args = append(args, "-c", "credential.helper=", "-c", "credential."+r.Source.Origin+
			`.helper=!f() { printf 'username=%s\npassword=%s\n' "$HOWDAH_GIT_USER" "$HOWDAH_GIT_PASSWORD"; }; f`)
	}
	// A link becomes a file that holds its target: HDFS has no links, and following one could copy this machine's files.
	args = append(args, "clone", "--no-local", "--template=", "--config=core.symlinks=false")
	command := exec.CommandContext(ctx, r.Program, append(args, r.cloneArguments(cloneDir)...)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.Env = append(slices.DeleteFunc(os.Environ(), misleadsGit),
		"GIT_ALLOW_PROTOCOL="+strings.Join(protocols, ":"), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_SSH_COMMAND="+shellquote.Join(ssh...),
		"HOWDAH_GIT_USER="+r.Source.User, "HOWDAH_GIT_PASSWORD="+r.Source.Password)
	if err := command.Start(); err != nil {
		return fmt.Errorf("%w; %s", err, r.Missing)
	}
	return command.Wait()
}

// misleadsGit is true of the variables that point git at another repository, as they do in a hook.
func misleadsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_ALTERNATE_OBJECT_DIRECTORIES"}, name)
}
