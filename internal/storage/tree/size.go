package tree

import (
	"fmt"
	"strconv"
	"strings"
)

// Size reads a setting such as 134217728 or 128m, as Hadoop does. It returns standard if the setting is empty.
func Size(setting func(string) string, name string, standard int64) (int64, error) {
	text := strings.ToLower(strings.TrimSpace(setting(name)))
	if text == "" {
		return standard, nil
	}
	shift := 10 * (1 + strings.IndexByte("kmgt", text[len(text)-1]))
	if shift > 0 {
		text = text[:len(text)-1]
	}
	size, err := strconv.ParseInt(text, 10, 64-shift)
	if err != nil || size <= 0 {
		return 0, fmt.Errorf("%s is %q, which is not a positive number such as 1000 or 64M", name, setting(name))
	}
	return size << shift, nil
}
