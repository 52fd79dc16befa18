package api

import (
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/service"
)

// GMT is the zone of a reply that asks for no other.
var GMT = time.FixedZone("GMT", 0)

// ParseZone reads a zone as Java names it: Asia/Shanghai, or GMT+08:00.
func ParseZone(name string) (*time.Location, error) {
	if name == "" || name == "GMT" {
		return GMT, nil
	}
	zone, err := calendar.Zone(name)
	if err != nil {
		return nil, service.Refusef("E0303", "the time zone %q is not known; see `howdah info -timezones`", name)
	}
	return zone, nil
}

// FormatIn formats a time whose layout ends in MST. A zone with no letters for a name is written as Java can read it.
func FormatIn(t time.Time, layout string, zone *time.Location) string {
	t = t.In(zone)
	if name, _ := t.Zone(); strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		layout = strings.TrimSuffix(layout, "MST") + "GMT-07:00"
	}
	return t.Format(layout)
}

// Zone is one of the time zones that can be asked for.
type Zone struct {
	ID          string `json:"timezoneId"`
	DisplayName string `json:"timezoneDisplayName"`
}

// Zones lists the zones that this machine has files for. Go has no list of those that it embeds.
func Zones() []Zone {
	zones := []Zone{{"GMT", "GMT (GMT)"}, {"UTC", "UTC (UTC)"}}
	_ = fs.WalkDir(os.DirFS("/usr/share/zoneinfo"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(name, "/") && unicode.IsUpper(rune(name[0])) && !strings.HasPrefix(name, "Etc/") {
			if zone, err := time.LoadLocation(name); err == nil {
				zones = append(zones, Zone{name, FormatIn(time.Now(), "MST", zone) + " (" + name + ")"})
			}
		}
		return nil
	})
	return zones
}
