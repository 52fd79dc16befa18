package el

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unicode/utf16"
)

func either[T any](a, b Value) bool {
	_, first := a.(T)
	_, second := b.(T)
	return first || second
}

func both[T any](convert func(Value) (T, error), a, b Value) (x, y T, err error) {
	if x, err = convert(a); err == nil {
		y, err = convert(b)
	}
	return x, y, err
}

func arithmetic(op string, a, b Value) (Value, error) {
	if a == nil && b == nil {
		return int64(0), nil
	}
	if op == "/" || isFractional(a) || isFractional(b) {
		x, y, err := both(toDouble, a, b)
		if op == "%" {
			return math.Mod(x, y), err
		}
		return calculate(op, x, y), err
	}
	x, y, err := both(toLong, a, b)
	switch {
	case err != nil:
		return nil, err
	case op != "%":
		return calculate(op, x, y), nil
	case y == 0:
		return nil, errors.New("division by zero")
	}
	return x % y, nil
}

func calculate[N int64 | float64](op string, x, y N) N {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	return x / y
}

func negate(v Value) (Value, error) {
	if isFractional(v) {
		f, err := toDouble(v)
		return -f, err
	}
	n, err := toLong(v)
	return -n, err
}

func equal(a, b Value) (bool, error) {
	switch {
	case a == nil || b == nil:
		return a == nil && b == nil, nil
	case either[float64](a, b) || either[int64](a, b):
		order, err := compare(a, b)
		return order == 0, err
	case either[bool](a, b):
		x, y, err := both(toBool, a, b)
		return x == y, err
	case either[string](a, b):
		return ToString(a) == ToString(b), nil
	}
	return reflect.DeepEqual(a, b), nil
}

func ordered(op string, a, b Value) (bool, error) {
	if a == nil || b == nil {
		return a == nil && b == nil && (op == "<=" || op == ">="), nil
	}
	order, err := compare(a, b)
	switch op {
	case "<":
		return order < 0, err
	case "<=":
		return order <= 0, err
	case ">":
		return order > 0, err
	}
	return order >= 0, err
}

func compare(a, b Value) (int, error) {
	switch {
	case either[float64](a, b):
		x, y, err := both(toDouble, a, b)
		return compareDoubles(x, y), err
	case either[int64](a, b):
		x, y, err := both(toLong, a, b)
		return cmp.Compare(x, y), err
	case either[Map](a, b):
		return 0, fmt.Errorf("%s and %s have no order", describe(a), describe(b))
	}
	// Java orders text by UTF-16 unit. As text, false also comes before true.
	return slices.Compare(utf16.Encode([]rune(ToString(a))), utf16.Encode([]rune(ToString(b)))), nil
}

// compareDoubles is Java's total order: -0.0 is below 0.0, and NaN is above everything.
func compareDoubles(x, y float64) int {
	if math.IsNaN(x) || math.IsNaN(y) {
		return -cmp.Compare(x, y)
	}
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
}
