package admission_test

import (
	"testing"

	"github.com/howdah-dev/howdah/internal/core/admission"
)

func TestSlotsServeInOrderUpToTheLimit(t *testing.T) {
	slots := admission.NewSlots[rune](2)
	admitted := func() (keys string) {
		for key, ok := slots.Next(); ok; key, ok = slots.Next() {
			keys += string(key)
		}
		return keys
	}
	for _, key := range "abcde" {
		slots.Request(key)
	}
	for _, c := range []struct {
		name, want string
		do         func()
	}{
		{"at first", "ab", func() {}},
		{"withdrawing frees no slot", "", func() { slots.Release('c') }},
		{"a release admits the next", "d", func() { slots.Release('a') }},
		{"a found attempt counts", "", func() { slots.Take('x'); slots.Release('b') }},
		{"a lender goes first", "b", func() { slots.RequestFirst('b'); slots.Release('x') }},
	} {
		c.do()
		if got := admitted(); got != c.want {
			t.Errorf("%s: admitted %q, want %q", c.name, got, c.want)
		}
	}
}
