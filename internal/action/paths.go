package action

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/howdah-dev/howdah/internal/storage"
)

// Paths finds the files that an application's actions name.
type Paths struct {
	storage.Resolver
	// App is the folder of the workflow's definition.
	App storage.Path
}

// Rewrite replaces mounted URIs with local paths. Where a path with no scheme is not local,
// wf:appPath() gives a local application as a file:// URI, and that is replaced too.
func (p Paths) Rewrite(text string) string {
	if p.App.Root() == "" && (len(p.Mounts) > 0 || p.Default != "") {
		text = strings.ReplaceAll(text, "file://"+p.App.Name, p.App.Name)
	}
	return p.Resolver.Rewrite(text)
}

// Data finds a path that an action works on. A relative one starts at the user's home in HDFS.
func (p Paths) Data(text string) (storage.Path, error) {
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
	if err == nil {
		if _, err = found.Stat(ctx); err == nil || errors.Is(err, storage.ErrUnavailable) {
			return found, err
		}
	}
	return storage.LocalPath(text), nil
}
