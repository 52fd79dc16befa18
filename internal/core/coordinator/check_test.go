package coordinator_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/app"
	"github.com/howdah-dev/howdah/internal/core/coordinator"
	"github.com/howdah-dev/howdah/internal/props"
)

// The period is that of 10 August. Input a is the days 8 to 10 of the dataset a, and b the same of b.
func occasion(t *testing.T, inputs, logic, value string) coordinator.Occasion {
	text := `<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="c" frequency="1440" start="2026-08-10T00:00Z" end="2027-01-01T00:00Z" timezone="UTC"><datasets>`
	for name, uri := range map[string]string{"a": "a${DAY}", "b": "b${DAY}", "table": "hcat://h:9083/db/t/dt=${DAY};region=eu"} {
		text += `<dataset name="` + name + `" frequency="${coord:days(1)}" initial-instance="2026-08-01T00:00Z"><uri-template>` + uri + `</uri-template><done-flag/></dataset>`
	}
	if inputs == "" {
		inputs = between("a", "a", "current(-2)", "current(0)") + between("b", "b", "current(-2)", "current(0)")
	}
	version := &coordinator.Version{Conf: props.Map{}, Definition: []byte(text + `</datasets><input-events>` + inputs + `</input-events><input-logic>` + logic + `</input-logic>
		<output-events><data-out name="out" dataset="table"><instance>${coord:current(0)}</instance></data-out></output-events>
		<action><workflow><app-path>w</app-path><configuration><property><name>v</name><value>` + value + `</value></property></configuration></workflow></action></coordinator-app>`)}
	if err := app.ReparseCoordinator(version); err != nil {
		t.Fatal(err)
	}
	return coordinator.Occasion{Version: version, Nominal: version.Schedule.Start, Actual: version.Schedule.Start.Add(50 * time.Hour)}
}

func between(name, dataset, first, last string) string {
	return fmt.Sprintf(`<data-in name="%s" dataset="%s"><start-instance>${coord:%s}</start-instance><end-instance>${coord:%s}</end-instance></data-in>`, name, dataset, first, last)
}

func single(instance string) string {
	return `<data-in name="x" dataset="a"><instance>${coord:` + instance + `}</instance></data-in>`
}

// Sections 6.6 and 6.10 of the coordinator specification.
func TestWhichInputsAreEnough(t *testing.T) {
	const a, b, wholeA, wholeB = `<data-in dataset="a"/>`, `<data-in dataset="b"/>`, "a08 a09 a10 ", "b08 b09 b10 "
	for _, c := range []struct {
		inputs, logic, there string
		waited               time.Duration
		want                 string
	}{
		{logic: `<and name="x">` + a + b + `</and>`, there: wholeA + wholeB, want: "a10,a09,a08,b10,b09,b08"},
		{logic: `<and name="x">` + a + b + `</and>`, there: wholeA + "b10", want: "missing b09"},
		{logic: `<or name="x">` + a + b + `</or>`, there: wholeA + wholeB, want: "a10,a09,a08"},
		{logic: `<or name="x">` + a + b + `</or>`, there: "a10 " + wholeB, want: "b10,b09,b08"},
		{logic: `<or name="x">` + a + b + `</or>`, there: "a10", want: "missing a09 b10"},
		{logic: `<or name="x">` + a + b + `</or>`, there: "a10? " + wholeB, want: "b10,b09,b08"},
		{logic: `<or name="x">` + a + b + `</or>`, there: "a10? b10", want: "cannot tell whether a10 is there: no route"},
		{logic: `<or name="x"><data-in dataset="a" wait="60"/>` + b + `</or>`, there: "a10? " + wholeB, want: "cannot tell whether a10 is there: no route"},
		{logic: `<or name="x"><data-in dataset="a" wait="60"/>` + b + `</or>`, there: wholeB, waited: 59 * time.Minute, want: "missing a10, again in 1m0s"},
		{logic: `<or name="x"><data-in dataset="a" wait="60"/>` + b + `</or>`, there: wholeB, waited: time.Hour, want: "b10,b09,b08"},
		{logic: `<or name="x" min="2">` + a + b + `</or>`, there: "a09 b08 b10", want: "b10,b08"},
		{logic: `<data-in name="x" dataset="a" min="1" wait="10"/>`, there: "a09", want: "missing a10 a08, again in 10m0s"},
		{logic: `<data-in name="x" dataset="a" min="1" wait="10"/>`, there: wholeA, want: "a10,a09,a08"},
		{logic: `<data-in name="x" dataset="a" min="0"/>`, want: ""},
		{logic: `<combine name="x">` + a + b + `</combine>`, there: "a09 " + wholeB, want: "b10,a09,b08"},
		{logic: `<combine name="x">` + a + b + `</combine>`, there: "a10 b08", want: "missing a09 b09"},
		{logic: `<or><and name="y">` + a + `</and><and name="x">` + b + `</and></or>`, there: wholeA, want: "${coord:dataIn('x')}"},

		{inputs: single("latest(0)"), there: "a03 a11 a13", want: "a11"},
		{inputs: single("latest(-1)"), there: "a03 a11 a13", want: "a03"},
		{inputs: between("x", "a", "latest(-2)", "latest(-1)"), there: "a02 a03 a05 a12", want: "a05,a03"},
		{inputs: single("latest(-9)"), there: "a01 a02 a03 a04 a05 a06 a07 a08 a09", want: "missing a12 a11 a10"},
		{inputs: single("future(1, 5)"), there: "a09 a11 a15", want: "a15"},
		{inputs: single("future(1, 2)"), there: "a11 a15", want: "missing a10 a12"},
		{inputs: between("x", "a", "future(0, 9)", "future(1, 9)"), there: "a11 a15 a16", want: "a11,a15"},
		{inputs: between("x", "a", "offset(-1, 'DAY')", "offset(-6, 'HOUR')"), there: wholeA, want: "a09"},
		{inputs: between("x", "a", "absolute('2026-07-01T05:00Z')", "current(-8)"), there: "a01 a02", want: "a02,a01"},
	} {
		o := occasion(t, c.inputs, c.logic, "${coord:dataIn('x')}")
		verdict := o.Check(o.Actual.Add(c.waited), o.Actual, func(query coordinator.Query) (bool, error) {
			if strings.Contains(c.there, query.URI+"?") {
				return false, errors.New("no route")
			}
			return slices.Contains(strings.Fields(c.there), query.URI), nil
		})
		got := verdict.Conf.Get("v")
		if err := errors.Join(verdict.Err, verdict.Trouble); err != nil {
			got = err.Error()
		} else if !verdict.Ready {
			got = "missing"
			for _, gap := range verdict.Missing {
				got += " " + gap.URI
			}
			if !verdict.Again.IsZero() {
				got += ", again in " + verdict.Again.Sub(verdict.At).String()
			}
		}
		if got != c.want {
			t.Errorf("%s%s with %q: got %q, want %q", c.inputs, c.logic, c.there, got, c.want)
		}
	}
}

// Section 6.8 of the coordinator specification.
func TestPartitionFunctions(t *testing.T) {
	inputs := between("two", "table", "current(-1)", "current(0)") + between("one", "table", "current(0)", "current(0)")
	for call, want := range map[string]string{
		"databaseIn('two')": "db", "tableOut('out')": "t", "dataInPartitionMin('two', 'dt')": "09", "dataInPartitionMax('two', 'dt')": "10",
		"dataInPartitionFilter('two', 'pig')":    "(dt=='10' AND region=='eu') OR (dt=='09' AND region=='eu')",
		"dataInPartitionFilter('one', 'hive')":   "(dt='10' AND region='eu')",
		"dataInPartitions('one', 'hive-export')": "dt='10',region='eu'",
		"dataOutPartitions('out')":               "'dt=10,region=eu'", "dataOutPartitionValue('out', 'region')": "eu",
	} {
		if plan, err := occasion(t, inputs, "", "${coord:"+call+"}").Plan(); plan.Conf.Get("v") != want || err != nil {
			t.Errorf("%s: got %q, want %q; %v", call, plan.Conf.Get("v"), want, err)
		}
	}
}
