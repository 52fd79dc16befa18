package action

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Paths finds the files that an application's actions name.
type Paths struct {
	storage.Resolver
	// App is the folder of the workflow's definition.
	App  storage.Path
	User string
}

// NewPaths returns the paths of an action. One with no scheme is on the action's own name node,
// else beside the application, else on the global name node.
func NewPaths(resolver storage.Resolver, app storage.Path, user, nameNode, globalNameNode string) Paths {
	resolver.Default = cmp.Or(nameNode, app.Root(), globalNameNode)
	return Paths{Resolver: resolver, App: app, User: user}
}

// Data finds a path that an action works on. A relative one starts at the user's home in HDFS.
func (p Paths) Data(text string) (storage.Path, error) {
	if p.isInLocalApp(text) {
		return storage.LocalPath(text), nil
	}
	if !storage.IsRelative(text) {
		return p.Resolve(text)
	}
	found, err := p.Resolve("/user/" + p.User + "/" + text)
	if err == nil && found.Root() == "" {
		return found, fmt.Errorf("the path %q is relative, and there is no HDFS home for it to start from; write it in full", text)
	}
	return found, err
}

// Resource finds a file that an action only reads to do its work. A relative one starts at the application.
func (p Paths) Resource(ctx context.Context, text string) (storage.Path, error) {
	found, err := p.ResolveFrom(p.App, text)
	if p.App.Root() != "" || !path.IsAbs(text) {
		return found, err
	}
	// A local application may name its own files with no scheme, whatever its name node is.
	if err == nil && !p.isInLocalApp(text) {
		if _, err = found.Stat(ctx); err == nil {
			return found, nil
		}
	}
	return storage.LocalPath(text), nil
}

// isInLocalApp spots ${wf:appPath()}/x, which has no scheme when the application is local.
func (p Paths) isInLocalApp(text string) bool {
	return p.App.Root() == "" && path.IsAbs(text) && p.App.Name != "/" && p.App.Contains(storage.LocalPath(text))
}
