package service

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/store"
)

// Inspector explains runs and shows their logs.
type Inspector struct {
	reporter
	// server is nil for the runs of `howdah run`.
	server *Server
}

// Inspector returns the inspector of the server's runs.
func (s *Server) Inspector() Inspector { return Inspector{reporter{s.Home, s.runs}, s} }

// Inspect calls do with the inspector of a `howdah run` in this home. It reports false if the id is of no such run.
func (s Service) Inspect(ctx context.Context, id string, do func(Inspector) error) (found bool, err error) {
	if !strings.HasSuffix(id, "-W") {
		return false, nil
	}
	dir, err := s.Home.OpenRun(id)
	if errors.Is(err, home.ErrNoRun) {
		return false, nil
	}
	if err != nil {
		return true, fmt.Errorf("%w; its logs are in %s", err, filepath.Join(s.Home.Attempts(), id))
	}
	runs, err := store.OpenSQLite(ctx, dir.Database()) // which brings an older format up to date
	if err == nil {
		err = errors.Join(do(Inspector{reporter: reporter{s.Home, runs.Reader}}), runs.Close())
	}
	return true, errors.Join(err, dir.Release())
}
