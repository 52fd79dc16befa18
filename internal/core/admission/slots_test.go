package admission_test

import (
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/core/admission"
)

func TestSlotsServeInOrderUpToTheLimit(t *testing.T) {
	slots := admission.NewSlots[rune](2, nil)
	admitted := func() (keys string) {
		for key, ok := slots.Next(); ok; key, ok = slots.Next() {
			keys += string(key)
		}
		return keys
	}
	for _, key := range "abcde" {
		slots.Request(key, admission.Ticket{})
	}
	for _, c := range []struct {
		name, want string
		do         func()
	}{
		{"at first", "ab", func() {}},
		{"withdrawing frees no slot", "", func() { slots.Release('c') }},
		{"a release admits the next", "d", func() { slots.Release('a') }},
		{"a found attempt counts", "", func() { slots.Take('x', admission.Ticket{}); slots.Release('b') }},
		{"a lender goes first", "b", func() { slots.RequestFirst('b', admission.Ticket{}); slots.Release('x') }},
		{"one that is away frees its slot", "e", func() { slots.Away('b') }},
		{"and only once", "", func() { slots.Request('f', admission.Ticket{}); slots.Release('b') }},
	} {
		c.do()
		if got := admitted(); got != c.want {
			t.Errorf("%s: admitted %q, want %q", c.name, got, c.want)
		}
	}
}

// drain admits steps one at a time, each ending before the next, and returns their order.
func drain(slots *admission.Slots[string]) string {
	var order []string
	for key, ok := slots.Next(); ok; key, ok = slots.Next() {
		order = append(order, key)
		slots.Release(key)
	}
	return strings.Join(order, " ")
}

func TestJobsTakeTurnsWithinAPriority(t *testing.T) {
	slots := admission.NewSlots[string](1, nil)
	for _, key := range strings.Fields("a1 a2 a3 b1 b2 low1 high1 high2") {
		job := key[:len(key)-1]
		slots.Request(key, admission.Ticket{Job: job, Priority: map[string]int{"low": -1, "high": 1}[job]})
	}
	if got, want := drain(slots), "high1 high2 a1 b1 a2 b2 a3 low1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFullPoolHoldsBackOnlyItsOwn(t *testing.T) {
	slots := admission.NewSlots[string](10, map[string]int{"db": 2})
	slots.Take("a1", admission.Ticket{Pool: "db", Job: "a"})
	slots.Take("a2", admission.Ticket{Pool: "db", Job: "a"})
	slots.Request("a3", admission.Ticket{Pool: "db", Job: "a"})
	slots.Request("b1", admission.Ticket{Pool: "db", Job: "b"})
	slots.Request("free", admission.Ticket{Job: "c"})
	if got := drain(slots); got != "free" || slots.Pools()["db"] != (admission.Use{Slots: 2, Held: 2, Waiting: 2}) {
		t.Errorf("got %s and %+v", got, slots.Pools())
	}
	if slots.Release("a1"); drain(slots) != "b1 a3" {
		t.Error("the job that holds no slot did not go first")
	}
}
