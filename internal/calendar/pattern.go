package calendar

import (
	"fmt"
	"strings"
	"time"
)

// FormatPattern writes a time as Java's SimpleDateFormat does in the US locale.
func FormatPattern(t time.Time, pattern string) (string, error) {
	var out strings.Builder
	quoted := false
	for rest := pattern; rest != ""; {
		letter, length := rest[0], 1
		switch {
		case strings.HasPrefix(rest, "''"):
			out.WriteByte('\'')
			length = 2
		case letter == '\'':
			quoted = !quoted
		case quoted || letter|0x20 < 'a' || letter|0x20 > 'z':
			out.WriteByte(letter)
		default:
			length = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			text, ok := formatWords(t, letter, length)
			if number, numeric := patternNumber(t, letter, length); !ok && numeric {
				text, ok = fmt.Sprintf("%0*d", length, number), true
			}
			if !ok {
				return "", fmt.Errorf("%s means nothing in the date pattern %q; put plain letters in single quotes", rest[:length], pattern)
			}
			out.WriteString(text)
		}
		rest = rest[length:]
	}
	if quoted {
		return "", fmt.Errorf("the date pattern %q opens a quote and does not close it", pattern)
	}
	return out.String(), nil
}

func formatWords(t time.Time, letter byte, length int) (string, bool) {
	month := letter == 'M' || letter == 'L'
	var layout string
	switch {
	case letter == 'G':
		return "AD", true
	case letter == 'z' && length >= 4 && t.Location() == time.UTC:
		return "Coordinated Universal Time", true
	case month && length >= 4:
		layout = "January"
	case month && length == 3:
		layout = "Jan"
	case letter == 'E' && length >= 4:
		layout = "Monday"
	case letter == 'X' && length <= 3:
		layout = []string{"Z07", "Z0700", "Z07:00"}[length-1]
	default:
		layout = map[byte]string{'E': "Mon", 'a': "PM", 'z': "MST", 'Z': "-0700"}[letter]
	}
	return t.Format(layout), layout != ""
}

func patternNumber(t time.Time, letter byte, length int) (int, bool) {
	// A week belongs to the year of its Saturday.
	saturday := t.AddDate(0, 0, int(time.Saturday-t.Weekday()))
	switch letter {
	case 'y', 'Y':
		year := t.Year()
		if letter == 'Y' {
			year = saturday.Year()
		}
		if length == 2 {
			year %= 100
		}
		return year, true
	case 'M', 'L':
		return int(t.Month()), true
	case 'w':
		return (saturday.YearDay() + 6) / 7, true
	case 'W':
		return (t.Day() + int(time.Saturday-t.Weekday()) + 6) / 7, true
	case 'D':
		return t.YearDay(), true
	case 'd':
		return t.Day(), true
	case 'F':
		return (t.Day() + 6) / 7, true
	case 'u':
		return (int(t.Weekday())+6)%7 + 1, true
	case 'H':
		return t.Hour(), true
	case 'k':
		return (t.Hour()+23)%24 + 1, true
	case 'K':
		return t.Hour() % 12, true
	case 'h':
		return (t.Hour()+11)%12 + 1, true
	case 'm':
		return t.Minute(), true
	case 's':
		return t.Second(), true
	}
	return t.Nanosecond() / 1e6, letter == 'S'
}
