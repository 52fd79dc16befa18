package calendar_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/howdah-dev/howdah/internal/calendar"
	_ "github.com/howdah-dev/howdah/internal/seeded"
)

func TestTimesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"\t2026-08-01T02:00Z\n": "2026-08-01T02:00Z", "2026-8-1T2:00Z": "2026-08-01T02:00Z", "2026-12-31T24:00Z": "2027-01-01T00:00Z",
		"2026-08-01T02:00:30+08:00": "2026-08-01T02:00+0800", "2026-08-01T02:00-0330": "2026-08-01T02:00-0330", "2026-08-01T02:00+0000": "2026-08-01T02:00Z",
		"2026-08-01": "", "2026-08-01T02:00": "", "2026-02-30T00:00Z": "", "2026-08-01T24:01Z": "", "0001-01-01T00:00Z": "",
	} {
		if got, err := calendar.Parse(text); (err != nil) != (want == "") || err == nil && calendar.Format(got) != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestZonesAsJavaNamesThem(t *testing.T) {
	winter := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, want := range map[string]string{
		"GMT+09:00": "+0900", "GMT+9": "+0900", "GMT-0330": "-0330", "Universal": "+0000", "CTT": "+0800", "EST": "-0500", "Etc/GMT+8": "-0800",
		"Local": "", "": "", "UTC+8": "", "GMT+25": "", "../zoneinfo/UTC": "",
	} {
		if zone, err := calendar.Zone(name); (err != nil) != (want == "") || err == nil && winter.In(zone).Format("-0700") != want {
			t.Errorf("%q: got %v, %v", name, zone, err)
		}
	}
}

func TestATimetableReadsTheSameBothWays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices string) string { return rapid.SampledFrom(strings.Fields(choices)).Draw(t, "choice") }
		zone, _ := calendar.Zone(pick("America/Sao_Paulo Europe/Berlin Australia/Lord_Howe UTC"))
		at := time.Unix(rapid.Int64Range(0, 4e9).Draw(t, "at"), 0)
		var timetable calendar.Timetable = calendar.NewSeries(time.Unix(60*rapid.Int64Range(0, 3e7).Draw(t, "start"), 0).In(zone),
			calendar.Frequency{Count: rapid.IntRange(1, 90).Draw(t, "count"), Unit: calendar.Unit(pick("MINUTE DAY WEEK MONTH"))})
		if rapid.Bool().Draw(t, "cron") {
			timetable, _ = calendar.ParseCron(pick("* 0 59 50-10/7")+" "+pick("* 0 23 */5")+" "+pick("* L 29 1W LW")+" "+pick("* FEB NOV-FEB")+" "+pick("? 2#5 6L FRI-MON"), time.FixedZone("", 19800))
		}
		next := timetable.After(at)
		last := timetable.Before(next)
		if !next.After(at) || last.After(at) || !timetable.After(last).Equal(next) || !calendar.From(timetable, next).Equal(next) {
			t.Fatalf("%s lies between %s and %s", at, last, next)
		}
	})
}
