package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/el"
)

// dataFunction is a coord: function whose first argument names an input or an output.
type dataFunction struct {
	arity  int
	output bool
	call   func(uris []string, lastArgument string) (string, error)
}

var dataFunctions = sync.OnceValue(func() map[string]dataFunction {
	joined := func(uris []string, _ string) (string, error) { return strings.Join(uris, ","), nil }
	database := ofPartitions(func(all []partition, _ string) (string, error) { return all[0].database, nil })
	table := ofPartitions(func(all []partition, _ string) (string, error) { return all[0].table, nil })
	return map[string]dataFunction{
		"coord:dataIn":                {1, false, joined},
		"coord:dataOut":               {1, true, joined},
		"coord:databaseIn":            {1, false, database},
		"coord:databaseOut":           {1, true, database},
		"coord:tableIn":               {1, false, table},
		"coord:tableOut":              {1, true, table},
		"coord:dataInPartitionFilter": {2, false, ofPartitions(partitionFilter)},
		"coord:dataInPartitions":      {2, false, ofPartitions(exportedPartition)},
		"coord:dataInPartitionMin":    {2, false, ofValues(slices.Min)},
		"coord:dataInPartitionMax":    {2, false, ofValues(slices.Max)},
		"coord:dataOutPartitionValue": {2, true, ofValues(slices.Min)},
		"coord:dataOutPartitions": {1, true, ofPartitions(func(all []partition, _ string) (string, error) {
			return "'" + all[0].format("%s=%s", ",") + "'", nil
		})},
	}
})

// partition is what hcat://server/database/table/key=value;key=value names.
type partition struct {
	database, table string
	keys, values    []string
}

// IsPartition reports whether a URI names a Hive partition rather than a path.
func IsPartition(uri string) bool { return strings.HasPrefix(uri, "hcat://") }

func parsePartition(uri string) (p partition, err error) {
	_, rest, _ := strings.Cut(el.StripGaps(uri), "://")
	parts := strings.Split(strings.TrimSuffix(rest, "/"), "/")
	if len(parts) < 3 || len(parts) > 4 || slices.Contains(parts, "") {
		return p, fmt.Errorf("%s is not of the form hcat://server/database/table/key=value;key=value", el.StripGaps(uri))
	}
	p.database, p.table = parts[1], parts[2]
	for _, pair := range strings.FieldsFunc(strings.Join(parts[3:], ""), func(r rune) bool { return r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		if value == "" {
			return p, fmt.Errorf("in %s, %q is not of the form key=value", el.StripGaps(uri), pair)
		}
		p.keys, p.values = append(p.keys, key), append(p.values, value)
	}
	return p, nil
}

func (p partition) format(pair, separator string) string {
	pairs := make([]string, len(p.keys))
	for i, key := range p.keys {
		pairs[i] = fmt.Sprintf(pair, key, p.values[i])
	}
	return strings.Join(pairs, separator)
}

func ofPartitions(call func(all []partition, argument string) (string, error)) func([]string, string) (string, error) {
	return func(uris []string, argument string) (_ string, err error) {
		if len(uris) == 0 {
			return "", nil
		}
		all := make([]partition, len(uris))
		for i, uri := range uris {
			if all[i], err = parsePartition(uri); err != nil {
				return "", err
			}
		}
		return call(all, argument)
	}
}

// ofValues picks one of a key's values. They compare as text, as in Oozie.
func ofValues(pick func([]string) string) func([]string, string) (string, error) {
	return ofPartitions(func(all []partition, key string) (string, error) {
		var values []string
		for _, p := range all {
			at := slices.Index(p.keys, key)
			if at < 0 {
				return "", fmt.Errorf("the partition has no key %q, only %s", key, strings.Join(p.keys, ", "))
			}
			values = append(values, p.values[at])
		}
		return pick(values), nil
	})
}

func partitionFilter(all []partition, language string) (string, error) {
	pair := "%s='%s'"
	if strings.EqualFold(language, "pig") {
		pair = "%s=='%s'"
	}
	filters := make([]string, len(all))
	for i, p := range all {
		filters[i] = "(" + p.format(pair, " AND ") + ")"
	}
	return strings.Join(filters, " OR "), nil
}

func exportedPartition(all []partition, kind string) (string, error) {
	if kind != "hive-export" || len(all) > 1 {
		return "", errors.New("dataInPartitions() takes an input with one instance, and the type 'hive-export'")
	}
	return all[0].format("%s='%s'", ","), nil
}
