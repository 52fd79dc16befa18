package metastore

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
)

// ErrNoTable is wrapped by the error for a table that is not there.
var ErrNoTable = errors.New("the metastore has no such table")

// insertOnlyTables is what a client must claim before Hive 3 describes such a table to it.
const insertOnlyTables int32 = 2

// Table is a table or a view.
type Table struct {
	Database, Name string
	Keys           []Key
}

// Key is a column that a table is partitioned by.
type Key struct{ Name, Type string }

// Table describes a table.
func (c *Client) Table(ctx context.Context, database, name string) (Table, error) {
	reply, err := c.call(ctx, "get_table_req", record{1: record{1: database, 2: name, 3: record{1: []int32{insertOnlyTables}}}}, 2)
	described := reply.record(0).record(1)
	// Hive 2.3 brought that call, and Hive 4 has dropped the one before it.
	if refusal, ok := errors.AsType[thrift.TApplicationException](err); ok && refusal.TypeId() == thrift.UNKNOWN_METHOD {
		reply, err = c.call(ctx, "get_table", record{1: database, 2: name}, 2)
		described = reply.record(0)
	}
	if errors.Is(err, errNoSuchObject) {
		err = fmt.Errorf("%w: %s.%s", ErrNoTable, database, name)
	}
	table := Table{Database: database, Name: name}
	for _, key := range listOf[record](described, 8) {
		table.Keys = append(table.Keys, Key{Name: key.text(1), Type: key.text(2)})
	}
	return table, err
}

// DropTable drops a table, and the data of a managed one. It succeeds if there is none.
func (c *Client) DropTable(ctx context.Context, database, name string) error {
	_, err := c.call(ctx, "drop_table", record{1: database, 2: name, 3: true}, 1)
	return ignoreMissing(err)
}

// DropPartition drops a partition, and its data if the table is managed. It succeeds if there is none.
func (c *Client) DropPartition(ctx context.Context, table Table, values []string) error {
	_, err := c.call(ctx, "drop_partition", record{1: table.Database, 2: table.Name, 3: values, 4: true}, 1)
	return ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if errors.Is(err, errNoSuchObject) {
		return nil
	}
	return err
}

// Partitions returns the values of each partition that has the given values, for some or all of the keys.
func (c *Client) Partitions(ctx context.Context, table Table, spec map[string]string) ([][]string, error) {
	written, plain := make([]string, len(table.Keys)), make([]string, len(table.Keys))
	for name, value := range spec {
		at := slices.IndexFunc(table.Keys, func(key Key) bool { return strings.EqualFold(key.Name, name) })
		if at < 0 {
			return nil, fmt.Errorf("%s.%s is not partitioned by %s", table.Database, table.Name, name)
		}
		if value == "" { // it would match every partition
			return nil, fmt.Errorf("the value of %s is empty", name)
		}
		written[at], plain[at] = value, value
		if number, err := strconv.ParseInt(value, 10, 64); err == nil && strings.HasSuffix(table.Keys[at].Type, "int") {
			plain[at] = strconv.FormatInt(number, 10)
		}
	}
	found, err := c.matching(ctx, table, written)
	// Most statements store hour=01 as hour=1 if the key is a number, and some do not.
	if err == nil && !slices.Equal(written, plain) {
		var more [][]string
		more, err = c.matching(ctx, table, plain)
		found = append(found, more...)
	}
	return found, err
}

// matching takes "" for any value.
func (c *Client) matching(ctx context.Context, table Table, wanted []string) (found [][]string, err error) {
	if !slices.Contains(wanted, "") {
		reply, err := c.call(ctx, "get_partition", record{1: table.Database, 2: table.Name, 3: wanted}, 2)
		if values := listOf[string](reply.record(0), 1); err == nil && slices.Equal(values, wanted) {
			found = append(found, values)
		}
		return found, ignoreMissing(err)
	}
	// The server reads these as patterns, so it gets only values that mean themselves, and the comparing is done here.
	hints := slices.Clone(wanted)
	for i, value := range hints {
		if strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			hints[i] = ""
		}
	}
	reply, err := c.call(ctx, "get_partition_names_ps", record{1: table.Database, 2: table.Name, 3: hints, 4: int16(-1)}, 2)
	for _, name := range listOf[string](reply, 0) {
		values := valuesOf(name)
		if slices.EqualFunc(wanted, values, func(want, value string) bool { return want == "" || want == value }) {
			found = append(found, values)
		}
	}
	return found, ignoreMissing(err)
}

// valuesOf reads a partition's name, such as dt=2026-01-01/time=12%3A00.
func valuesOf(name string) (values []string) {
	for pair := range strings.SplitSeq(name, "/") {
		_, escaped, _ := strings.Cut(pair, "=")
		value, _ := url.PathUnescape(escaped) // Hive escapes every %
		values = append(values, value)
	}
	return values
}
