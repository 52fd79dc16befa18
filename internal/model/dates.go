package model

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
)

// DateVariable returns what ${YEAR}, ${MONTH}, ${DAY}, ${HOUR} or ${MINUTE} stands for in a dataset's URI.
func DateVariable(name string, t time.Time) (string, bool) {
	layout := ""
	switch name {
	case "YEAR":
		layout = "2006"
	case "MONTH":
		layout = "01"
	case "DAY":
		layout = "02"
	case "HOUR":
		layout = "15"
	case "MINUTE":
		layout = "04"
	}
	return t.Format(layout), layout != ""
}

// IsDateVariable reports whether a name is one of DateVariable's.
func IsDateVariable(name string) bool {
	_, ok := DateVariable(name, time.Time{})
	return ok
}

// ScheduleFunction returns a coord: function that needs no period. Dates are written in zone, or if that is nil
// in the offset that they came in. With nil properties, reading one fails as an undefined variable does.
func ScheduleFunction(name string, conf props.Map, zone *time.Location) (el.Function, bool) {
	property := func(name string) (el.Value, error) {
		if value, ok := conf[name]; ok {
			return value, nil
		} else if conf == nil {
			return nil, &el.UndefinedError{Name: name}
		}
		return nil, nil
	}
	ofDate := func(arity int, call func(t time.Time, args []el.Value) (string, error)) (el.Function, bool) {
		return el.Function{Arity: arity, Call: func(args []el.Value) (el.Value, error) {
			t, err := calendar.Parse(el.ToString(args[0]))
			if err != nil {
				return nil, err
			}
			return call(t.In(cmp.Or(zone, t.Location())), args[1:])
		}}, true
	}
	switch name {
	case "coord:conf":
		return el.Function{Arity: 1, Call: func(args []el.Value) (el.Value, error) { return property(el.ToString(args[0])) }}, true
	case "coord:user":
		return el.Function{Call: func([]el.Value) (el.Value, error) { return property("user.name") }}, true
	case "coord:dateOffset":
		return ofDate(3, dateOffset)
	case "coord:dateTzOffset":
		return ofDate(2, dateTzOffset)
	case "coord:formatTime":
		return ofDate(2, func(t time.Time, args []el.Value) (string, error) {
			return calendar.FormatPattern(t, el.ToString(args[0]))
		})
	case "coord:epochTime":
		return ofDate(2, epochTime)
	case "hadoop:conf":
		return el.Function{Arity: 2, Call: func([]el.Value) (el.Value, error) {
			return nil, fmt.Errorf("%s() cannot be used in a coordinator; call it in the workflow, or make the value a property", name)
		}}, true
	}
	return el.Function{}, false
}

func dateOffset(t time.Time, args []el.Value) (string, error) {
	n, numberErr := el.ToInt(args[0])
	unit, unitErr := calendar.ParseUnit(el.ToString(args[1]))
	return calendar.Format(calendar.Add(t, n, unit)), cmp.Or(numberErr, unitErr)
}

// dateTzOffset gives the other zone's wall clock under the old offset's label, which is what formatTime needs.
func dateTzOffset(t time.Time, args []el.Value) (string, error) {
	zone, err := calendar.Zone(el.ToString(args[0]))
	if err != nil {
		return "", err
	}
	return calendar.Format(t.Add(time.Duration(calendar.Offset(t, zone)-calendar.Offset(t, t.Location())) * time.Second)), nil
}

func epochTime(t time.Time, args []el.Value) (string, error) {
	if strings.EqualFold(el.ToString(args[0]), "true") {
		return strconv.FormatInt(t.UnixMilli(), 10), nil
	}
	return strconv.FormatInt(t.Unix(), 10), nil
}
