package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/settings"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/store"
)

// Backup copies a server's database, settings, token and logs to a new folder, while the server runs.
func (s Service) Backup(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return copyHome(ctx, s.Home, home.Home{Dir: dir}, "it was restored from a backup of "+moment(time.Now())+", and may have gone further since")
}

// Restore fills a home that has no server's database from a backup.
func (s Service) Restore(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return copyHome(ctx, home.Home{Dir: dir}, s.Home, "it was restored from a copy, and may have gone further since")
}

// copyHome puts the database in place last, so that a copy which was cut short cannot be taken for a whole one.
func copyHome(ctx context.Context, from, to home.Home, frozenBecause string) (err error) {
	if ifExists(from.ServerDatabase()) == "" {
		return fmt.Errorf("%s holds no server's database", from.Dir)
	}
	if ifExists(to.ServerDatabase()) != "" {
		return fmt.Errorf("%s already holds a server's database, which is never overwritten; choose a new folder", to.Dir)
	}
	if log := ifExists(to.ServerDatabase() + "-wal"); log != "" {
		return fmt.Errorf("%s is part of another database, and would corrupt this one; move the whole of %s away", log, to.ServerDir())
	}
	release, err := to.HoldServer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()
	partial := to.ServerDatabase() + ".partial"
	if err := copyDatabase(ctx, from.ServerDatabase(), partial, frozenBecause); err != nil {
		return err
	}
	source, target := from.ForServer().Attempts(), to.ForServer().Attempts()
	runs, err := os.ReadDir(source)
	err = errors.Join(storage.IgnoreMissing(err), copyFile(ctx, from.Settings(), to.Settings()), copyFile(ctx, from.Token(), to.Token()))
	config, _ := settings.Read(from.Settings(), DefaultParallel) // its mounts need not exist here
	for _, file := range []string{config.TLS.Certificate, config.TLS.Key} {
		if name, inHome := strings.CutPrefix(file, from.Dir+"/"); inHome {
			err = errors.Join(err, copyFile(ctx, file, filepath.Join(to.Dir, name)))
		}
	}
	for _, run := range runs {
		files, _ := os.ReadDir(filepath.Join(source, run.Name())) // it may have been purged meanwhile
		for _, file := range files {
			if name := filepath.Join(run.Name(), file.Name()); err == nil && file.Type().IsRegular() {
				err = copyFile(ctx, filepath.Join(source, name), filepath.Join(target, name))
			}
		}
	}
	if err != nil {
		return err
	}
	syscall.Sync() // one sync for all, where one for each log would take hours
	return errors.Join(os.Rename(partial, to.ServerDatabase()), storage.SyncDir(to.ServerDir()))
}

func copyDatabase(ctx context.Context, from, to, frozenBecause string) error {
	source, err := store.ReadSQLite(from)
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(to), os.RemoveAll(to+"-wal"), source.CopyTo(ctx, to), source.Close()); err != nil {
		return err
	}
	copied, err := store.OpenSQLite(ctx, to)
	if err != nil {
		return err
	}
	return errors.Join(copied.Freeze(ctx, frozenBecause), copied.Close())
}

// copyFile copies a file if it is there. It leaves alone the settings and token that a home already has.
func copyFile(ctx context.Context, from, to string) error {
	if ifExists(from) == "" || filepath.Ext(to) != ".log" && ifExists(to) != "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = storage.LocalPath(from).CopyTo(ctx, out, math.MaxInt64)
	return errors.Join(storage.IgnoreMissing(err), out.Close())
}
