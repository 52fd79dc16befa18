package store_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/store"
)

func connect(t *testing.T, driver, address string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func opener(t *testing.T, driver, address string, dialect store.Dialect) func() *store.Store {
	return func() *store.Store {
		s, err := store.Open(t.Context(), connect(t, driver, address), dialect)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
}

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) func() *store.Store {
		return opener(t, "sqlite3", filepath.Join(t.TempDir(), "runs.db"), store.SQLite)
	})
}

func TestANewerFormatIsRefused(t *testing.T) {
	db := connect(t, "sqlite3", filepath.Join(t.TempDir(), "runs.db"))
	if _, err := store.Open(t.Context(), db, store.SQLite); err != nil {
		t.Fatal(err)
	}
	if _, err := db.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)"); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Open(t.Context(), db, store.SQLite); err == nil || !strings.Contains(err.Error(), "newer Howdah") {
		t.Errorf("got %v", err)
	}
}
