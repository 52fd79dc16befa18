package hs2

import (
	"bytes"
	"context"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"
	api "github.com/beltran/gohive/hiveserver"
)

func describe(schema *api.TTableSchema) []Column {
	columns := make([]Column, len(schema.Columns))
	for i, described := range schema.Columns {
		columns[i].Name = described.ColumnName
		if types := described.TypeDesc.Types; len(types) > 0 && types[0].PrimitiveEntry != nil {
			entry := types[0].PrimitiveEntry
			if columns[i].Type = api.TYPE_NAMES[entry.Type]; entry.TypeQualifiers == nil {
				continue
			}
			for name, into := range map[string]*int{api.PRECISION: &columns[i].Precision, api.SCALE: &columns[i].Scale} {
				if value := entry.TypeQualifiers.Qualifiers[name]; value != nil {
					*into = int(value.GetI32Value())
				}
			}
		}
	}
	return columns
}

// vector is one column of a batch. nulls has a bit for each row, and leaves out zeros at its end.
type vector struct {
	length int
	nulls  []byte
	value  func(row int) any
}

func values[T any](all []T, nulls []byte) vector {
	return vector{len(all), nulls, func(row int) any { return all[row] }}
}

func integers[T int8 | int16 | int32 | int64](all []T, nulls []byte) vector {
	return vector{len(all), nulls, func(row int) any { return int64(all[row]) }}
}

func vectorOf(c *api.TColumn) vector {
	switch {
	case c.BoolVal != nil:
		return values(c.BoolVal.Values, c.BoolVal.Nulls)
	case c.ByteVal != nil:
		return integers(c.ByteVal.Values, c.ByteVal.Nulls)
	case c.I16Val != nil:
		return integers(c.I16Val.Values, c.I16Val.Nulls)
	case c.I32Val != nil:
		return integers(c.I32Val.Values, c.I32Val.Nulls)
	case c.I64Val != nil:
		return integers(c.I64Val.Values, c.I64Val.Nulls)
	case c.DoubleVal != nil:
		return values(c.DoubleVal.Values, c.DoubleVal.Nulls)
	case c.StringVal != nil:
		return values(c.StringVal.Values, c.StringVal.Nulls)
	case c.BinaryVal != nil:
		return values(c.BinaryVal.Values, c.BinaryVal.Nulls)
	}
	return vector{}
}

func eachRow(ctx context.Context, batch *api.TRowSet, take func([]any) error) (count int, err error) {
	vectors, err := vectorsOf(ctx, batch)
	if err != nil || len(vectors) == 0 {
		return 0, err
	}
	row := make([]any, len(vectors))
	for ; count < vectors[0].length; count++ {
		for i, v := range vectors {
			if count >= v.length {
				return count, errors.New("the server sent columns of different lengths")
			}
			if row[i] = nil; count/8 >= len(v.nulls) || v.nulls[count/8]>>(count%8)&1 == 0 {
				row[i] = v.value(count)
			}
		}
		if err := take(row); err != nil {
			return count, err
		}
	}
	return count, nil
}

func vectorsOf(ctx context.Context, batch *api.TRowSet) (vectors []vector, err error) {
	if batch == nil {
		return nil, nil
	}
	for _, column := range batch.Columns {
		vectors = append(vectors, vectorOf(column))
	}
	// With hive.server2.thrift.resultset.serialize.in.tasks, the columns come as the tasks wrote them.
	packed := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(batch.BinaryColumns)}
	for packed.Len() > 0 && len(vectors) < int(batch.GetColumnCount()) {
		var column api.TColumn
		if err := column.Read(ctx, thrift.NewTCompactProtocolConf(packed, nil)); err != nil {
			return nil, err
		}
		vectors = append(vectors, vectorOf(&column))
	}
	return vectors, nil
}
