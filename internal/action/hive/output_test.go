package hive

import (
	"maps"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/props"
)

func TestTheFirstRowOfTheLastResultIsFoundInAClientsOutput(t *testing.T) {
	const xml, text = "<resultset>\n  <result old=\"1\"/>\n</resultset>\n0: jdbc> <resultset>\n", "OK\nold\n1\nTime taken: 1 seconds, Fetched: 1 row(s)\nOK\n"
	for output, want := range map[string]props.Map{
		xml + "  <result t.a=\"x\n&quot;y\" b=\"NULL\"/>\n  <result t.a=\"2\" b=\"2\"/>\n</resultset>": {"a": "x\n\"y", "t.a": "x\n\"y"},
		xml + "</resultset>": nil,
		text + "a\tb\n1\tNULL\n2\t2\nTime taken: 1 seconds, Fetched: 2 row(s)": {"a": "1"},
		text + "Time taken: 1 seconds":                                         {"old": "1"},
		text + "a\nTime taken: 1 seconds":                                      nil,
		text + "WARN noise\na\n1\nTime taken: 1 seconds, Fetched: 1 row(s)":    nil,
	} {
		r := &run{}
		see := (&textResults{run: r, count: -1}).see
		if strings.HasPrefix(output, xml) {
			see = (&xmlResults{run: r}).see
		}
		for line := range strings.SplitSeq(output, "\n") {
			see(line)
		}
		if !maps.Equal(r.first, want) {
			t.Errorf("%q gave %q, want %q", output, r.first, want)
		}
	}
}
