package diag_test

import (
	"slices"
	"testing"

	"github.com/howdah-dev/howdah/internal/diag"
)

func TestNearest(t *testing.T) {
	names := slices.Values([]string{"end", "fail", "extract-orders", "a"})
	for word, want := range map[string]string{"edn": "end", "FAIL": "fail", "extract_order": "extract-orders", "load": "", "end": ""} {
		if got := diag.Nearest(word, names); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
