package service

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/executor/local"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/store"
)

// purgeBatch is how many runs one commit deletes, while all other work waits.
const purgeBatch = 50

// retain purges old runs, soon after the start and then at least hourly.
func (s *Server) retain(ctx context.Context) {
	keep := time.Duration(s.Settings.Retention.Keep)
	every := time.Hour
	if keep > 0 {
		every = max(time.Second, min(every, keep/2))
	}
	for pause := min(every, time.Minute); ; pause = every {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		err := s.Home.Purge(time.Now(), local.IsSupervising)
		if keep > 0 {
			_, purgeErr := s.Purge(ctx, keep)
			_, jobsErr := s.PurgeJobs(ctx, keep, keep)
			err = errors.Join(err, purgeErr, jobsErr)
		}
		if err != nil && ctx.Err() == nil {
			s.log.Error("old runs could not be purged", "cause", err)
		}
	}
}

// Purge deletes the runs that ended longer ago than age, with their sub-workflows, logs and folders.
// A run stays for as long as any run of its family is live or recent.
func (s *Server) Purge(ctx context.Context, age time.Duration) (purged int, err error) {
	select {
	case s.purging <- struct{}{}:
		defer func() { <-s.purging }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	cutoff := time.Now().Add(-age)
	err = s.removePurgedFiles(ctx)
	for after := (workflow.Record{}); err == nil; {
		var batch []workflow.Record
		if batch, err = s.runs.EndedBefore(ctx, cutoff, after, purgeBatch); len(batch) == 0 {
			break
		}
		var count int
		count, err = s.purgeBatch(ctx, batch, cutoff)
		purged, after = purged+count, batch[len(batch)-1]
	}
	if purged > 0 {
		s.log.Info("purged old runs", "count", purged)
	}
	return purged, err
}

// PurgeJobs deletes the coordinators and the bundles that ended longer ago than their ages, with their periods. An age below 0 deletes none.
func (s *Server) PurgeJobs(ctx context.Context, coordinators, bundles time.Duration) (purged int, err error) {
	cutoff := func(age time.Duration) time.Time {
		if age < 0 {
			return time.Time{}
		}
		return time.Now().Add(-age)
	}
	for count := 1; count > 0 && err == nil && ctx.Err() == nil; purged += count {
		err = s.engine.BetweenCommits(ctx, func() (err error) {
			count, err = s.store.PurgeJobs(context.WithoutCancel(ctx), cutoff(coordinators), cutoff(bundles), 1) // one may have a million periods
			return err
		})
	}
	return purged, err
}

func (s *Server) purgeBatch(ctx context.Context, batch []workflow.Record, cutoff time.Time) (int, error) {
	var tops, all, deleted []string
	for _, top := range batch {
		family, err := s.runs.Family(ctx, top.ID)
		if err != nil {
			return 0, err
		}
		if !store.Expired(family, cutoff) {
			continue
		}
		tops = append(tops, top.ID)
		for _, run := range family {
			if err := s.archive(ctx, run.ID); err != nil {
				return 0, err
			}
			all = append(all, run.ID)
		}
	}
	// The list lets the next purge finish with the files if this one is cut short.
	// On a full disk it cannot be written, and that is when a purge is needed most.
	_ = os.WriteFile(s.purgeList(), []byte(strings.Join(all, "\n")), 0o600)
	err := s.engine.BetweenCommits(ctx, func() (err error) {
		deleted, err = s.store.Purge(context.WithoutCancel(ctx), tops, cutoff)
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(deleted), s.removeFiles(deleted)
}

func (s *Server) purgeList() string { return filepath.Join(s.Home.ServerDir(), "purging") }

func (s *Server) removePurgedFiles(ctx context.Context) error {
	listed, _ := os.ReadFile(s.purgeList()) // it is there only after a purge that was cut short
	var gone []string
	for id := range strings.FieldsSeq(string(listed)) {
		if _, err := s.runs.Record(ctx, id); errors.Is(err, ErrNotFound) && strings.HasSuffix(id, "-W") {
			gone = append(gone, id)
		}
	}
	return s.removeFiles(gone)
}

func (s *Server) removeFiles(ids []string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, home.RemoveTree(filepath.Join(s.Home.Attempts(), filepath.Base(id))))
	}
	return errors.Join(err, os.RemoveAll(s.purgeList()))
}
