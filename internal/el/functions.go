package el

import (
	"net/url"
	"strings"
	"sync"
)

// Constant returns one of the language's named constants.
func Constant(name string) (Value, bool) {
	switch name {
	case "KB", "MB", "GB", "TB", "PB":
		return int64(1) << (10 * (1 + strings.IndexByte("KMGTP", name[0]))), true
	case "RECORDS":
		return "org.apache.hadoop.mapred.Task$Counter", true
	case "MAP_IN":
		return "MAP_INPUT_RECORDS", true
	case "MAP_OUT":
		return "MAP_OUTPUT_RECORDS", true
	case "REDUCE_IN":
		return "REDUCE_INPUT_RECORDS", true
	case "REDUCE_OUT":
		return "REDUCE_OUTPUT_RECORDS", true
	case "GROUPS":
		return "REDUCE_INPUT_GROUPS", true
	}
	return nil, false
}

// basicFunctions need nothing but their arguments, so every environment has them.
var basicFunctions = sync.OnceValue(func() map[string]Function {
	return map[string]Function{
		"firstNotNull": {2, firstNotNull},
		"concat":       {2, concat},
		"trim":         {1, func(args []Value) (Value, error) { return Trim(ToString(args[0])), nil }},
		"urlEncode":    {1, urlEncode},
		"appendAll":    {3, appendAll},
		"replaceAll":   {3, replaceAll},
	}
})

func firstNotNull(args []Value) (Value, error) {
	for _, arg := range args {
		if arg != nil {
			return arg, nil
		}
	}
	return "", nil
}

func concat(args []Value) (Value, error) {
	left, right := ToString(args[0]), ToString(args[1])
	if len(left)+len(right) > MaxTextSize {
		return nil, errTooLong
	}
	return left + right, nil
}

// urlEncode follows Java's URLEncoder, which differs from Go's on two characters.
func urlEncode(args []Value) (Value, error) {
	encoded := strings.NewReplacer("%2A", "*", "~", "%7E").Replace(url.QueryEscape(ToString(args[0])))
	if len(encoded) > MaxTextSize {
		return nil, errTooLong
	}
	return encoded, nil
}

func appendAll(args []Value) (Value, error) {
	text, suffix, delimiter := ToString(args[0]), ToString(args[1]), ToString(args[2])
	if args[2] == nil {
		return text, nil
	}
	if text == "" {
		return suffix, nil
	}
	if len(text)+(strings.Count(text, delimiter)+1)*len(suffix) > MaxTextSize {
		return nil, errTooLong
	}
	items := strings.Split(text, delimiter)
	for len(items) > 0 && items[len(items)-1] == "" {
		items = items[:len(items)-1]
	}
	for i := range items {
		items[i] += suffix
	}
	return strings.Join(items, delimiter), nil
}
