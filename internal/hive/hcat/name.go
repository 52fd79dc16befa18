package hcat

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// name is /database/table, or /database/table/key=value;key=value.
type name struct {
	database, table string
	spec            map[string]string // nil for the table itself
}

func parseName(text string) (n name, err error) {
	parts := strings.Split(strings.TrimPrefix(text, "/"), "/")
	if len(parts) < 2 || len(parts) > 3 {
		return n, errors.New("it is not of the form hcat://server/database/table/key=value;key=value")
	}
	if n.database, n.table = parts[0], parts[1]; len(parts) == 2 {
		return n, nil
	}
	n.spec = map[string]string{}
	for pair := range strings.SplitSeq(strings.TrimSuffix(parts[2], ";"), ";") {
		key, escaped, _ := strings.Cut(pair, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if _, twice := n.spec[key]; twice || key == "" || escaped == "" || strings.Contains(escaped, "=") {
			return n, fmt.Errorf("%q is not of the form key=value, with a key of its own", pair)
		}
		if n.spec[key], err = url.PathUnescape(escaped); err != nil {
			return n, fmt.Errorf("%q holds a %% that begins no escape; write it as %%25", pair)
		}
	}
	return n, nil
}
