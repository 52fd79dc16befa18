//go:build integration

package calendar_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
)

// Half of the sums are aimed at a change of the clocks.
func TestArithmeticAndPatternsAgreeWithJava(t *testing.T) {
	zones := strings.Fields("America/Los_Angeles Europe/Berlin America/Sao_Paulo Australia/Lord_Howe America/Havana Asia/Tehran PST AET Universal GMT+9 GMT-0330 US/Eastern")
	units := []calendar.Unit{calendar.Hour, calendar.Day, calendar.Week, calendar.Month, calendar.Year}
	luck := rand.New(rand.NewPCG(1, 2))
	var input, want strings.Builder
	for range 50_000 {
		name, unit, n := zones[luck.IntN(len(zones))], units[luck.IntN(len(units))], luck.IntN(11)-5
		zone, err := calendar.Zone(name)
		at := time.Unix(1_100_000_000/1800*1800+luck.Int64N(200_000)*1800, 0).In(zone)
		if _, change := at.ZoneBounds(); !change.IsZero() && luck.IntN(2) == 0 {
			at = calendar.Add(change.Add(-2*time.Hour), -n, unit).Add(time.Duration(luck.IntN(9)) * 30 * time.Minute)
		}
		pattern := "'o''clock' "
		for range 3 {
			pattern += strings.Repeat(string("GyYMLwWDdFEuaHkKhmsSzZ"[luck.IntN(22)]), 1+luck.IntN(4)) + "-"
		}
		text, formatErr := calendar.FormatPattern(at.UTC(), pattern)
		if err != nil || formatErr != nil {
			t.Fatal(err, formatErr)
		}
		fmt.Fprintf(&input, "%s\t%d\t%s\t%d\t%s\n", name, at.Unix(), unit, n, pattern)
		fmt.Fprintln(&want, calendar.Add(at, n, unit).Unix(), text)
	}
	java := exec.CommandContext(t.Context(), "java", "testdata/Dates.java")
	java.Stdin = strings.NewReader(input.String())
	output, err := java.Output()
	if err != nil {
		t.Fatal(err)
	}
	inputs, theirs, wrong := strings.Split(input.String(), "\n"), strings.Split(string(output), "\n"), 0
	for i, ours := range strings.Split(want.String(), "\n") {
		if ours != theirs[i] && wrong < 10 {
			wrong++
			t.Errorf("%s: got %s, but Java has %s", inputs[i], ours, theirs[i])
		}
	}
}
