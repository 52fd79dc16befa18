package metastore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// record is a Thrift struct, by field number. It stands in for the metastore's generated code, which is
// 200,000 lines, of which we would use seven calls. Only strings, structs and lists of those are read.
type record map[int16]any

func (r record) text(field int16) string {
	text, _ := r[field].(string)
	return text
}

func (r record) record(field int16) record {
	inner, _ := r[field].(record)
	return inner
}

func listOf[T any](r record, field int16) (items []T) {
	all, _ := r[field].([]any)
	for _, item := range all {
		if item, ok := item.(T); ok {
			items = append(items, item)
		}
	}
	return items
}

// Write implements thrift.TStruct.
func (r record) Write(ctx context.Context, p thrift.TProtocol) error {
	err := p.WriteStructBegin(ctx, "")
	for _, field := range slices.Sorted(maps.Keys(r)) {
		kind, write := writer(ctx, p, r[field])
		err = errors.Join(err, p.WriteFieldBegin(ctx, "", kind, field), write(), p.WriteFieldEnd(ctx))
	}
	return errors.Join(err, p.WriteFieldStop(ctx), p.WriteStructEnd(ctx))
}

func writer(ctx context.Context, p thrift.TProtocol, value any) (thrift.TType, func() error) {
	switch value := value.(type) {
	case string:
		return thrift.STRING, func() error { return p.WriteString(ctx, value) }
	case bool:
		return thrift.BOOL, func() error { return p.WriteBool(ctx, value) }
	case int16:
		return thrift.I16, func() error { return p.WriteI16(ctx, value) }
	case int32:
		return thrift.I32, func() error { return p.WriteI32(ctx, value) }
	case record:
		return thrift.STRUCT, func() error { return value.Write(ctx, p) }
	case []string:
		return thrift.LIST, func() error { return writeList(ctx, p, thrift.STRING, value) }
	case []int32:
		return thrift.LIST, func() error { return writeList(ctx, p, thrift.I32, value) }
	}
	return thrift.STOP, func() error { return fmt.Errorf("a %T cannot be sent", value) }
}

func writeList[T any](ctx context.Context, p thrift.TProtocol, kind thrift.TType, items []T) error {
	err := p.WriteListBegin(ctx, kind, len(items))
	for _, item := range items {
		_, write := writer(ctx, p, item)
		err = errors.Join(err, write())
	}
	return errors.Join(err, p.WriteListEnd(ctx))
}

// Read implements thrift.TStruct.
func (r record) Read(ctx context.Context, p thrift.TProtocol) error {
	return r.read(ctx, p, thrift.DEFAULT_RECURSION_DEPTH)
}

func (r record) read(ctx context.Context, p thrift.TProtocol, depth int) error {
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, field, err := p.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if kind == thrift.STOP {
			return p.ReadStructEnd(ctx)
		}
		if r[field], err = readValue(ctx, p, kind, depth-1); err != nil {
			return err
		}
		if err := p.ReadFieldEnd(ctx); err != nil {
			return err
		}
	}
}

func readValue(ctx context.Context, p thrift.TProtocol, kind thrift.TType, depth int) (any, error) {
	switch {
	case depth > 0 && kind == thrift.STRING:
		return p.ReadString(ctx)
	case depth > 0 && kind == thrift.STRUCT:
		inner := record{}
		return inner, inner.read(ctx, p, depth)
	case depth > 0 && kind == thrift.LIST:
		kind, size, err := p.ReadListBegin(ctx)
		var items []any
		for err == nil && len(items) < size {
			var item any
			item, err = readValue(ctx, p, kind, depth-1)
			items = append(items, item)
		}
		if err != nil {
			return nil, err
		}
		return items, p.ReadListEnd(ctx)
	}
	return nil, thrift.Skip(ctx, p, kind, depth)
}
