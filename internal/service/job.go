// Package service is every operation that a person can ask for. The command line decodes, calls it, and prints.
package service

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strconv"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/runner"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
)

// Service does operations in one home.
type Service struct {
	Home home.Home
	site runner.Site
}

// Open returns a Service that uses the systems which the home's settings name. One made from a Home alone is offline.
func Open(h home.Home) (s Service, err error) {
	var config settings.Site
	if s.Home = h; h.Dir != "" {
		config, err = settings.ReadSite(h.Settings())
	}
	if err == nil {
		s.site, err = runner.OpenSite(config)
	}
	return s, err
}

// Job is a job as a person names it. Every part is optional.
type Job struct {
	// Path is an application's folder or definition, here or in a mount.
	Path string
	// ConfigFile holds properties, and Defines holds more, which win.
	ConfigFile string
	Defines    props.Map
	Mounts     storage.Mounts
}

func (s Service) resolver(job Job, given props.Map) storage.Resolver {
	return storage.Resolver{Mounts: job.Mounts, Home: s.Home.Dir, Remotes: s.site.Remotes, User: given.Get("user.name")}
}

// Properties returns the job's own properties.
func (job Job) Properties(ctx context.Context) (props.Map, error) {
	if job.ConfigFile == "" {
		return props.Merge(job.Defines), nil
	}
	file, err := localPath(job.ConfigFile)
	if err != nil {
		return nil, err
	}
	data, err := file.ReadAll(ctx, xmltree.MaxFileSize)
	if err != nil {
		return nil, app.Unreadable(file, err)
	}
	fromFile, problems := oozie.ReadJobConfig(job.ConfigFile, data)
	return props.Merge(fromFile, job.Defines), problems.Err()
}

// WithUser adds user.name, as Oozie's client does.
func WithUser(given props.Map) props.Map {
	if given.Get("user.name") == "" {
		if current, err := user.Current(); err == nil {
			given["user.name"] = current.Username
		} else {
			given["user.name"] = strconv.Itoa(os.Getuid()) // a container's user may have no name
		}
	}
	return given
}

func localPath(name string) (storage.Path, error) {
	absolute, err := filepath.Abs(name)
	return storage.LocalPath(absolute), err
}

// typedPath finds a path from the command line, where one with no scheme is always local.
func typedPath(resolver storage.Resolver, text string) (storage.Path, error) {
	if storage.HasScheme(text) {
		return resolver.Resolve(text)
	}
	return localPath(text)
}

// locate finds the job's application: the one at its path, else the one that its properties name,
// else the one beside its properties file or in the current folder.
func (s Service) locate(ctx context.Context, job Job, kind app.Kind) (at storage.Path, given props.Map, err error) {
	if given, err = job.Properties(ctx); err != nil {
		return at, nil, err
	}
	resolver := s.resolver(job, WithUser(given))
	if job.Path == "" && given.Get(kind.PathProperty) != "" {
		at, err = namedByProperty(ctx, resolver, given, kind.PathProperty)
	} else if at, err = typedPath(resolver, cmp.Or(job.Path, filepath.Dir(job.ConfigFile))); err == nil {
		given[kind.PathProperty] = folderOf(ctx, at).String()
	}
	if err == nil && filepath.Ext(at.Name) == ".properties" {
		err = diag.Errorf(diag.Pos{File: job.Path}, "E0504", "this is a job's properties, not a %s; pass it with -config", kind.Name)
	}
	return at, given, err
}

func (s Service) open(ctx context.Context, job Job) (app.App, error) {
	at, given, err := s.locate(ctx, job, app.Workflow)
	if err != nil {
		return app.App{}, err
	}
	opened, problems := app.Open(ctx, s.resolver(job, given), at, given)
	return opened, problems.Err()
}

func folderOf(ctx context.Context, at storage.Path) storage.Path {
	if info, err := at.Stat(ctx); err == nil && !info.IsDir() {
		return at.Dir()
	}
	return at
}

func namedByProperty(ctx context.Context, resolver storage.Resolver, given props.Map, property string) (storage.Path, error) {
	expanded, err := props.Expand(given)
	if err != nil {
		return storage.Path{}, diag.Errorf(diag.Pos{}, props.CodeBadProperties, "%v", err)
	}
	text := expanded.Get(property)
	if resolver.Remotes != nil && len(resolver.Mounts) == 0 {
		resolver.Default = resolver.Remotes.Default()
	}
	at, err := resolver.Resolve(text)
	if storage.HasScheme(text) {
		if err != nil {
			return at, diag.Errorf(diag.Pos{}, "E0904", "%s: %v", property, err)
		}
		return at, nil
	}
	if err == nil {
		_, err = at.Stat(ctx)
	}
	if err != nil && !errors.Is(err, storage.ErrUnavailable) {
		at, err = localPath(text)
	}
	given[property] = at.String() // so that wf:appPath() means the same from any folder
	return at, err
}
