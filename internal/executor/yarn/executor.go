package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/executor"
	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	defaultStopTimeout = 15 * time.Minute
	forgetTimeout      = time.Hour
	closeTimeout       = 2 * time.Second
)

// Options are an executor's settings. Each has a default.
type Options struct {
	// Binary is the build of Howdah that the cluster's nodes run. The default is this one.
	Binary string
	// StopTimeout is how long a kill waits for a cluster that is out of reach, before the attempt is Unknown.
	StopTimeout time.Duration
}

// Executor runs commands on one cluster.
type Executor struct {
	site    *hadoop.Site
	remotes storage.Remotes
	options Options
	life    context.Context
	end     context.CancelFunc

	uploads               *uploads
	folders, applications *watcher
	forgetting            sync.WaitGroup
}

// New returns an executor. It makes no connection.
func New(site *hadoop.Site, remotes storage.Remotes, options Options) *Executor {
	options.StopTimeout = cmp.Or(options.StopTimeout, defaultStopTimeout)
	e := &Executor{site: site, remotes: remotes, options: options}
	e.life, e.end = context.WithCancel(context.Background())
	e.uploads = newUploads(e.life, options.Binary, site.Conf)
	e.folders = &watcher{life: e.life, survey: e.surveyFolders, quick: 50 * time.Millisecond, slow: 500 * time.Millisecond, users: map[string]*audience{}}
	e.applications = &watcher{life: e.life, survey: e.surveyApplications, quick: time.Second, slow: 3 * time.Second, users: map[string]*audience{}}
	return e
}

// Close lets go of the cluster. Commands that are running go on, and calls that wait for them return Unknown.
func (e *Executor) Close() {
	timer := time.AfterFunc(closeTimeout, e.end)
	e.forgetting.Wait()
	timer.Stop()
	e.end()
}

// Run starts a command, unless its key has been used, and waits for its end.
// Cancelling ctx kills it, and every application with the attempt's tag.
func (e *Executor) Run(ctx context.Context, attempt Attempt, command *Command, events Events) Exit {
	account, err := e.account(attempt.User)
	switch {
	case err != nil && command == nil:
		return Exit{Fate: executor.Unknown, Reason: err.Error()}
	case err != nil:
		return refused(err)
	}
	attempt.Tag = cmp.Or(attempt.Tag, "howdah-"+folderName(attempt.Key)[max(0, len(folderName(attempt.Key))-80):])
	f := &follower{Executor: e, account: account, attempt: attempt, command: command, events: events, folder: account.staging(attempt.Key)}
	return f.run(ctx)
}

// Attach is Run for a command that an earlier executor may have started.
func (e *Executor) Attach(ctx context.Context, attempt Attempt, events Events) Exit {
	return e.Run(ctx, attempt, nil, events)
}

// Forget removes, in the background, the staging folder of an attempt whose exit is stored,
// and which will never be run or asked about again.
func (e *Executor) Forget(attempt Attempt) {
	account, err := e.account(attempt.User)
	if err != nil {
		return
	}
	e.forgetting.Go(func() {
		ctx, cancel := context.WithTimeout(e.life, forgetTimeout)
		defer cancel()
		folder := account.staging(attempt.Key)
		_ = retry(ctx, isPassing, nil, func() error { return folder.FS.RemoveAll(ctx, folder.Name) }) // at worst a small folder stays
	})
}

// within returns a context that also ends when the executor is closed.
func (e *Executor) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(e.life, cancel)
	return ctx, func() { detach(); cancel() }
}

func refused(err error) Exit { return Exit{Fate: executor.Unstartable, Reason: err.Error(), Err: err} }

// account is the cluster as one user sees it.
type account struct {
	user    string
	manager manager
	// root is the URI of the file system that home is in.
	root string
	// home is our folder in the user's.
	home storage.Path
}

func (e *Executor) account(user string) (a account, err error) {
	if user == "" || user == "." || user == ".." || strings.Contains(user, "/") {
		return a, fmt.Errorf("%q cannot be the name of a Hadoop user", user)
	}
	service, err := e.site.ResourceManager()
	if err != nil {
		return a, err
	}
	top, err := storage.Resolver{Remotes: e.remotes, User: user, Default: e.remotes.Default()}.Resolve("/")
	if err != nil {
		return a, err
	}
	if !isHDFS(top) {
		return a, errors.New("running on YARN needs an hdfs:// address as fs.defaultFS in core-site.xml")
	}
	home := top.Join(path.Join(cmp.Or(e.site.Conf.Get("dfs.user.home.dir.prefix"), "/user"), user, ".howdah"))
	return account{user: user, manager: manager{e.site.Client(service, user)}, root: top.Root(), home: home}, nil
}

// isHDFS is false for a local folder that is mounted under an hdfs URI.
func isHDFS(p storage.Path) bool { return strings.HasPrefix(p.OnDisk(), "hdfs://") }

func (a account) attempts() storage.Path     { return a.home.Join("attempts") }
func (a account) staging(key string) staging { return staging{a.attempts().Join(folderName(key))} }

// surveyFolders relies on a folder's time changing whenever something in it is made or renamed.
func (e *Executor) surveyFolders(ctx context.Context, user string) (map[string]string, error) {
	account, err := e.account(user)
	if err != nil {
		return nil, err
	}
	entries, err := account.attempts().List(ctx)
	times := make(map[string]string, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			times[entry.Name()] = strconv.FormatInt(info.ModTime().UnixMilli(), 10)
		}
	}
	return times, storage.IgnoreMissing(err)
}

func (e *Executor) surveyApplications(ctx context.Context, user string) (map[string]string, error) {
	account, err := e.account(user)
	if err != nil {
		return nil, err
	}
	reports, err := account.manager.masters(ctx, user)
	states := make(map[string]string, len(reports))
	for _, report := range reports {
		states[string(report.id)] = strconv.FormatInt(report.state, 10)
	}
	return states, err
}
