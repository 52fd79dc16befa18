package el

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
)

// Value is nil, a bool, an int64, a float64, a string or a Map.
type Value = any

// Map is a value with named members, such as an action's captured output.
type Map map[string]Value

// ToString prints a value as Java does.
func ToString(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return formatDouble(v)
	case Map:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, key+"="+ToString(v[key]))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return ""
}

// Trim removes what Java's String.trim does: ASCII spaces and control characters.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

func formatDouble(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size == 0 || 1e-3 <= size && size < 1e7:
		return withFraction(strconv.FormatFloat(f, 'f', -1, 64))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'E', -1, 64), "E")
	power, _ := strconv.Atoi(exponent)
	return withFraction(digits) + "E" + strconv.Itoa(power)
}

func withFraction(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

func describe(v Value) string {
	if text, ok := v.(string); ok {
		return strconv.Quote(diag.Excerpt(text))
	}
	return diag.Excerpt(ToString(v))
}

func toBool(v Value) (bool, error) {
	switch v := v.(type) {
	case nil:
		return false, nil
	case bool:
		return v, nil
	case string:
		return strings.EqualFold(v, "true"), nil
	}
	return false, fmt.Errorf("%s is neither true nor false", describe(v))
}

// ToInt reads an argument that Java declares as an int. A fraction is cut off.
func ToInt(v Value) (int, error) {
	f, err := toDouble(v)
	if err == nil && !(math.Abs(f) <= math.MaxInt32) {
		err = fmt.Errorf("%s is too large", describe(v))
	}
	if err != nil {
		return 0, err
	}
	return int(f), nil
}

func toLong(v Value) (int64, error) {
	switch v := v.(type) {
	case nil:
		return 0, nil
	case int64:
		return v, nil
	case string:
		if n, err := strconv.ParseInt(v, 10, 64); err == nil || v == "" {
			return n, nil
		}
		if _, err := toDouble(v); err == nil && isFractional(v) {
			return 0, fmt.Errorf("%s is not a whole number; give the other side a fraction too, as in 2.0", describe(v))
		}
	}
	return 0, fmt.Errorf("%s is not a whole number", describe(v))
}

func toDouble(v Value) (float64, error) {
	switch v := v.(type) {
	case nil:
		return 0, nil
	case int64:
		return float64(v), nil
	case float64:
		return v, nil
	case string:
		if f, ok := parseDouble(v); ok || v == "" {
			return f, nil
		}
	}
	return 0, fmt.Errorf("%s is not a number", describe(v))
}

// parseDouble accepts Java's spellings, which differ from Go's at the edges.
func parseDouble(text string) (float64, bool) {
	text = Trim(text)
	if word := strings.TrimLeft(text, "+-"); word != "NaN" && word != "Infinity" {
		if last := len(text) - 1; last > 0 && strings.ContainsRune("dDfF", rune(text[last])) {
			text = text[:last]
		}
		if strings.ContainsAny(text, "_iInN") {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// isFractional reports whether a value makes arithmetic floating-point.
func isFractional(v Value) bool {
	switch v := v.(type) {
	case float64:
		return true
	case string:
		return strings.ContainsAny(v, ".eE")
	}
	return false
}

func isEmpty(v Value) bool {
	if m, ok := v.(Map); ok {
		return len(m) == 0
	}
	return v == nil || v == ""
}
