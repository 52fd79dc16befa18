package app

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/storage"
)

// BundleIDProperty is set on a bundle's coordinators.
const BundleIDProperty = "oozie.bundle.id"

// Paths finds the files that a coordinator or a bundle names. One with no scheme is on the definition's own file system.
func Paths(resolver storage.Resolver, version *coordinator.Version) (action.Paths, error) {
	resolver.User = version.Conf.Get("user.name")
	file, err := resolver.Restore(version.File)
	resolver.Default = file.Root()
	return action.Paths{Resolver: resolver, App: file.Dir()}, err
}

func (k Kind) parse(file string, data []byte) (*oozie.Document, diag.List) {
	root, problems := xmltree.Parse(file, data)
	if problems != nil {
		return nil, problems
	}
	return oozie.NewDocument(root, k.Name)
}

// open reads a coordinator or a bundle as far as its properties. It returns no document with an error, but always a version.
func (k Kind) open(ctx context.Context, resolver storage.Resolver, at storage.Path, given props.Map) (*oozie.Document, *coordinator.Version, diag.List) {
	file, data, problems := k.ReadDefinition(ctx, at)
	version := &coordinator.Version{AppPath: given.Get(k.PathProperty), File: file.String(), Definition: data, Given: given, Conf: given, Includes: props.Map{}}
	var document *oozie.Document
	if problems == nil {
		document, problems = k.parse(file.OnDisk(), data)
	}
	if document == nil {
		return nil, version, problems
	}
	defaults, problems := k.ReadDefaults(ctx, resolver, file.Dir(), given)
	conf, found := Configure(document.Parameters, given, defaults)
	problems, version.Conf, version.AppPath = append(problems, found...), conf, conf.Get(k.PathProperty)
	for _, name := range slices.DeleteFunc(slices.Sorted(maps.Keys(conf)), func(name string) bool { return !model.IsDateVariable(name) }) {
		problems.Errorf(diag.Pos{}, "E0808", "the property %s would hide the ${%[1]s} of datasets; rename it", name)
	}
	if problems.Err() != nil {
		document = nil
	}
	return document, version, problems
}

// OpenCoordinator reads the coordinator at a folder or a definition file, and tries its first period.
func OpenCoordinator(ctx context.Context, resolver storage.Resolver, at storage.Path, given props.Map) (*coordinator.Version, diag.List) {
	document, version, problems := Coordinator.open(ctx, resolver, at, given)
	if document == nil {
		return version, problems
	}
	schedule, complete, found := document.Schedule(version.Conf, func(location string) (data []byte, err error) {
		var file storage.Path
		paths, err := Paths(resolver, version)
		if err == nil {
			file, err = paths.Resource(ctx, location)
		}
		if err == nil {
			data, err = file.ReadAll(ctx, xmltree.MaxFileSize)
		}
		version.Includes[location] = string(data)
		return data, err
	})
	version.Schedule = schedule
	return version, slices.Concat(problems, found, coordinator.Lint(version, complete))
}

// ReparseCoordinator gives a stored version its schedule. It reads no file.
func ReparseCoordinator(version *coordinator.Version) error {
	document, problems := Coordinator.parse(version.File, version.Definition)
	if document != nil {
		version.Schedule, _, problems = document.Schedule(version.Conf, func(location string) ([]byte, error) {
			if data, ok := version.Includes[location]; ok {
				return []byte(data), nil
			}
			return nil, fs.ErrNotExist
		})
	}
	return problems.Err()
}

// CheckOffline checks what needs no properties in a coordinator or a bundle.
func CheckOffline(root *xmltree.Node, kind Kind) diag.List {
	document, problems := oozie.NewDocument(root, kind.Name)
	switch {
	case document == nil:
		return problems
	case kind == Bundle:
		_, problems = document.Bundle(nil)
		return problems
	}
	schedule, complete, problems := document.Schedule(nil, nil)
	return append(problems, coordinator.Lint(&coordinator.Version{Schedule: schedule}, complete)...)
}

// OpenBundle reads the bundle at a folder or a definition file, but not its coordinators.
func OpenBundle(ctx context.Context, resolver storage.Resolver, at storage.Path, given props.Map) (*coordinator.Version, *model.Bundle, diag.List) {
	document, version, problems := Bundle.open(ctx, resolver, at, given)
	if document == nil {
		return version, nil, problems
	}
	definition, found := document.Bundle(version.Conf)
	return version, definition, append(problems, found...)
}

// ReparseBundle returns the definition of a stored bundle.
func ReparseBundle(version *coordinator.Version) (definition *model.Bundle, err error) {
	document, problems := Bundle.parse(version.File, version.Definition)
	if document != nil {
		definition, problems = document.Bundle(version.Conf)
	}
	return definition, problems.Err()
}

// OpenMember reads one of a bundle's coordinators, with the bundle's properties under its own.
func OpenMember(ctx context.Context, resolver storage.Resolver, bundleID string, bundle *coordinator.Version, member model.BundleMember) (*coordinator.Version, diag.List) {
	given := props.Merge(bundle.Conf)
	given.Overlay(member.Properties)
	given["user.name"], given[BundleIDProperty], given[Coordinator.PathProperty] = bundle.Conf["user.name"], bundleID, member.AppPath
	var at storage.Path
	paths, err := Paths(resolver, bundle)
	if err == nil {
		at, err = paths.Resource(ctx, member.AppPath)
	}
	if err != nil {
		return &coordinator.Version{AppPath: member.AppPath, Conf: given}, diag.Errorf(member.Pos, "E0904", "%v", err)
	}
	given[Coordinator.PathProperty] = at.String()
	return OpenCoordinator(ctx, resolver, at, given)
}
