//go:build integration

package store_test

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/howdah-dev/howdah/internal/store"
)

func TestPostgres(t *testing.T) {
	address := os.Getenv("HOWDAH_TEST_POSTGRES")
	if address == "" {
		t.Fatal("HOWDAH_TEST_POSTGRES is not set; run this through `make integration`")
	}
	runSuite(t, func(t *testing.T) func() *store.Store {
		schema := "test_" + strings.ToLower(rand.Text())
		if _, err := connect(t, "pgx", address).ExecContext(t.Context(), "CREATE SCHEMA "+schema); err != nil {
			t.Fatal(err)
		}
		return opener(t, "pgx", address+" search_path="+schema, store.Postgres)
	})
}
