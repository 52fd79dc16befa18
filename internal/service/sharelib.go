package service

import (
	"context"

	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
)

// ShareLib is a share library, under the names of Oozie's API.
type ShareLib struct {
	Name  string   `json:"name"`
	Files []string `json:"files,omitzero"`
}

func (s *Server) shareLibTree(ctx context.Context, caller Caller) (sharelib.Tree, error) {
	tree, err := sharelib.Location(s.Settings.ShareLib).Open(ctx, s.schedules.Resolver(props.Map{"user.name": caller.As}))
	if err != nil {
		return tree, Refusef("E0307", "%v", err)
	}
	return tree, nil
}

// ShareLibDir returns the folder of the share libraries that steps get now, or "".
func (s *Server) ShareLibDir(ctx context.Context, caller Caller) (string, error) {
	tree, err := s.shareLibTree(ctx, caller)
	return tree.Root.String(), err
}

// ShareLibs lists the share libraries. With a pattern it lists those whose whole name matches, and their files.
func (s *Server) ShareLibs(ctx context.Context, caller Caller, pattern string) ([]ShareLib, error) {
	matches, err := el.Matcher(pattern)
	if err != nil {
		return nil, Refusef("E0303", "lib: %v", err)
	}
	tree, err := s.shareLibTree(ctx, caller)
	if err != nil {
		return nil, err
	}
	libraries := []ShareLib{}
	for _, name := range tree.Names {
		if pattern == "" {
			libraries = append(libraries, ShareLib{Name: name})
			continue
		}
		if wanted, err := matches(name); err != nil {
			return nil, Refusef("E0303", "lib: %v", err)
		} else if !wanted {
			continue
		}
		files, err := tree.Files(ctx, name)
		if err != nil {
			return nil, Refusef("E0307", "read the share library %s: %v", name, err)
		}
		library := ShareLib{Name: name, Files: []string{}}
		for _, file := range files {
			library.Files = append(library.Files, file.String())
		}
		libraries = append(libraries, library)
	}
	return libraries, nil
}
