package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// readers is how many queries may read a shared database at once.
const readers = 4

func connectSQLite(path string, query url.Values, connections int) (*sql.DB, error) {
	query["_pragma"] = append([]string{"busy_timeout(5000)"}, query["_pragma"]...)
	db, err := sql.Open("sqlite3", (&url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: query.Encode()}).String())
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

// OpenSQLite opens or creates a database file, and holds it exclusively until Close.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	// A short log is soon written over in place, and that syncs twice as fast as appending.
	return openSQLite(ctx, path, "locking_mode(exclusive)", "wal_autocheckpoint(128)")
}

// OpenSharedSQLite opens or creates a database file that ReadSQLite can read meanwhile.
func OpenSharedSQLite(ctx context.Context, path string) (*Store, error) {
	return openSQLite(ctx, path, "wal_autocheckpoint(2048)", "journal_size_limit(33554432)")
}

func openSQLite(ctx context.Context, path string, pragmas ...string) (*Store, error) {
	// Setting up needs no syncs of its own: the log keeps its order, and the first commit syncs all of it.
	const setup = "PRAGMA journal_mode = wal; PRAGMA synchronous = normal"
	// On macOS a plain fsync stops at the drive's cache.
	db, err := connectSQLite(path, url.Values{"_pragma": append(pragmas, "synchronous(full)", "fullfsync(on)", "foreign_keys(on)")}, 1)
	if err != nil {
		return nil, err
	}
	var store *Store
	if _, err = db.ExecContext(ctx, setup); err == nil {
		store, err = Open(ctx, db, SQLite)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, "PRAGMA synchronous = full")
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, errors.Join(err, db.Close()))
	}
	return store, nil
}

// ReadSQLite opens a shared database for reading. Its queries hold up no commit.
func ReadSQLite(path string) (Reader, error) {
	db, err := connectSQLite(path, url.Values{"mode": {"ro"}}, readers)
	if err == nil {
		db.SetConnMaxIdleTime(time.Minute) // each has a cache of its own
	}
	return Reader{db: db, dialect: SQLite}, err
}

// CopyTo writes a consistent copy of an SQLite database to a new file.
func (s Reader) CopyTo(ctx context.Context, path string) error {
	_, err := s.db.ExecContext(ctx, "VACUUM INTO $1", (&url.URL{Scheme: "file", OmitHost: true, Path: path}).String())
	return err
}

// CloseQuickly closes an SQLite database without folding its log into it, which saves two syncs. The next open reads the log.
func (s *Store) CloseQuickly(ctx context.Context) error {
	conn, err := s.db.Conn(ctx)
	if err == nil {
		err = errors.Join(conn.Raw(func(raw any) error {
			connection, _ := raw.(driver.Conn)
			_, err := connection.Raw().Config(sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE, true)
			return err
		}), conn.Close())
	}
	return errors.Join(err, s.Close())
}
