package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// KillTagged ends every application with a tag, and waits until YARN says that they have ended.
// A ResourceManager that is away is retried for as long as ctx lasts.
func (e *Executor) KillTagged(ctx context.Context, user, tag string) error {
	service, err := e.site.ResourceManager()
	if err != nil {
		return err
	}
	ctx, cancel := e.within(ctx)
	defer cancel()
	return retry(ctx, isPassing, nil, func() error { return manager{e.site.Client(service, user)}.killTagged(ctx, tag) })
}

// Tagged returns the ids of the applications with a tag that were submitted since a time, oldest first, leaving out our own.
func (e *Executor) Tagged(ctx context.Context, user, tag string, since time.Time) ([]string, error) {
	service, err := e.site.ResourceManager()
	if err != nil {
		return nil, err
	}
	reports, err := manager{e.site.Client(service, user)}.tagged(ctx, tag)
	return childrenOf(baton{began: since.UnixMilli()}, reports), err
}

func (m manager) killTagged(ctx context.Context, tag string) error {
	if tag == "" {
		return errors.New("no tag was given for the applications to kill")
	}
	reports, err := m.tagged(ctx, tag)
	if err == nil {
		_, err = m.killAll(ctx, tag, reports, report.alive)
	}
	return err
}

// killChildren spares masters, which are left to give their own final status.
func (m manager) killChildren(ctx context.Context, tag string, reports []report) ([]report, error) {
	return m.killAll(ctx, tag, reports, func(r report) bool { return r.alive() && r.kind != applicationType })
}

// killAll lists the applications again each time round, since one may have submitted another. It returns the last list.
func (m manager) killAll(ctx context.Context, tag string, reports []report, doomed func(report) bool) (_ []report, err error) {
	for pause := 25 * time.Millisecond; err == nil && slices.ContainsFunc(reports, doomed); pause = min(2*pause, time.Second) {
		for _, application := range reports {
			if !doomed(application) {
				continue
			}
			if failed := m.kill(ctx, application.id); failed != nil {
				err = errors.Join(err, fmt.Errorf("kill %s: %w", application.id, failed))
			}
		}
		if err == nil {
			sleep(ctx, pause)
			reports, err = m.tagged(ctx, tag)
		}
	}
	return reports, err
}

// childrenOf picks out of a step's applications those of one try.
func childrenOf(parent baton, reports []report) (ids []string) {
	slices.SortFunc(reports, func(a, b report) int { return cmp.Or(a.submitted.Compare(b.submitted), cmp.Compare(a.id, b.id)) })
	since := time.UnixMilli(parent.began)
	if own := slices.IndexFunc(reports, func(r report) bool { return r.id == parent.application }); own >= 0 {
		since = reports[own].submitted // by the same clock as the others
	}
	for _, application := range reports {
		if application.kind != applicationType && !application.submitted.Before(since) {
			ids = append(ids, string(application.id))
		}
	}
	return ids
}
