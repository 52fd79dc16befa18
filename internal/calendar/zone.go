// Package calendar is time as Oozie's users know it: Java's zones, arithmetic and date patterns,
// frequencies, and Quartz's cron. Nothing in it depends on the machine's own zone.
package calendar

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a machine that has no zone files
)

// shortNames are Java's three-letter ids that the zone database lacks.
const shortNames = "ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo " +
	"AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns CST=America/Chicago " +
	"CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris IET=America/Indiana/Indianapolis IST=Asia/Kolkata JST=Asia/Tokyo " +
	"MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico " +
	"PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Ho_Chi_Minh"

// zones lets ten thousand schedules share one copy of a zone's rules.
var zones sync.Map

// Zone returns the zone that Java knows by a name: Asia/Shanghai, Universal, PST or GMT+09:00.
func Zone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		zone, _ := known.(*time.Location)
		return zone, nil
	}
	if offset, ok := strings.CutPrefix(name, "GMT"); ok {
		if seconds, ok := parseOffset(offset); ok {
			return offsetZone(seconds), nil
		}
	}
	long := ""
	for pair := range strings.FieldsSeq(shortNames) {
		if rest, ok := strings.CutPrefix(pair, name+"="); ok {
			long = rest
		}
	}
	zone, err := time.LoadLocation(cmp.Or(long, name))
	// Go has names for the machine's own zone, and Java has none.
	if err != nil || name == "" || name == "Local" || name == "localtime" || name == "posixrules" {
		return nil, fmt.Errorf("the time zone %q is not known; write it like Asia/Shanghai, UTC or GMT+08:00", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// parseOffset reads +8, +08, +0800 or +08:00.
func parseOffset(text string) (seconds int, ok bool) {
	if len(text) < 2 || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	hoursText, minutesText, _ := strings.Cut(text[1:], ":")
	if len(hoursText) > 2 && minutesText == "" {
		hoursText, minutesText = hoursText[:len(hoursText)-2], hoursText[len(hoursText)-2:]
	}
	hours, hoursErr := strconv.ParseUint(hoursText, 10, 8)
	minutes, minutesErr := strconv.ParseUint(cmp.Or(minutesText, "0"), 10, 8)
	if seconds = int(hours*3600 + minutes*60); text[0] == '-' {
		seconds = -seconds
	}
	return seconds, hoursErr == nil && minutesErr == nil && hours < 24 && minutes < 60
}

func offsetZone(seconds int) *time.Location {
	return time.FixedZone(time.Time{}.In(time.FixedZone("", seconds)).Format("GMT-07:00"), seconds)
}

// Offset returns how many seconds a zone is ahead of UTC at an instant.
func Offset(at time.Time, zone *time.Location) int {
	_, seconds := at.In(zone).Zone()
	return seconds
}
