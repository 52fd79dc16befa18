// Package wire writes and reads protocol buffers by field number. Generated code would
// register its descriptors each time the binary starts.
package wire

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded message. Each method returns it with one more field, as append does.
type Message []byte

// Int adds a field of any integer or enum type but sint32 and sint64.
func (m Message) Int(field protowire.Number, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// Signed adds a field of type sint32 or sint64.
func (m Message) Signed(field protowire.Number, value int64) Message {
	return m.Int(field, int64(protowire.EncodeZigZag(value)))
}

// Bool adds a field of type bool.
func (m Message) Bool(field protowire.Number, value bool) Message {
	return m.Int(field, int64(protowire.EncodeBool(value)))
}

// Bytes adds a field that holds bytes or a message.
func (m Message) Bytes(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Text adds a field of type string.
func (m Message) Text(field protowire.Number, value string) Message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// Fields is a message that was read. A field that is absent has its type's zero value.
type Fields []field

type field struct {
	number  protowire.Number
	integer uint64
	content []byte
}

// Parse reads a message. The result refers to data.
func Parse(data []byte) (fields Fields, err error) {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeTag(data)
		if size >= 0 {
			next := field{number: number}
			switch data = data[size:]; kind {
			case protowire.VarintType:
				next.integer, size = protowire.ConsumeVarint(data)
			case protowire.BytesType:
				next.content, size = protowire.ConsumeBytes(data)
			default:
				size = protowire.ConsumeFieldValue(number, kind, data)
			}
			fields = append(fields, next)
		}
		if size < 0 {
			return nil, fmt.Errorf("malformed message: %w", protowire.ParseError(size))
		}
		data = data[size:]
	}
	return fields, nil
}

// ParseDelimited reads a message that follows its length, and returns what comes after it.
func ParseDelimited(data []byte) (fields Fields, rest []byte, err error) {
	message, size := protowire.ConsumeBytes(data)
	if size < 0 {
		return nil, nil, fmt.Errorf("malformed message: %w", protowire.ParseError(size))
	}
	fields, err = Parse(message)
	return fields, data[size:], err
}

// AppendDelimited appends each message after its length.
func AppendDelimited(to []byte, messages ...Message) []byte {
	for _, message := range messages {
		to = protowire.AppendBytes(to, message)
	}
	return to
}

func (f Fields) last(number protowire.Number) field {
	for i := len(f) - 1; i >= 0; i-- {
		if f[i].number == number {
			return f[i]
		}
	}
	return field{}
}

// Has reports whether a field is present.
func (f Fields) Has(number protowire.Number) bool { return f.last(number).number != 0 }

// Int returns a field of any integer or enum type but sint32 and sint64.
func (f Fields) Int(number protowire.Number) int64 { return int64(f.last(number).integer) }

// Bool returns a field of type bool.
func (f Fields) Bool(number protowire.Number) bool { return f.Int(number) != 0 }

// Bytes returns a field of type bytes, or a message as it was encoded.
func (f Fields) Bytes(number protowire.Number) []byte { return f.last(number).content }

// Text returns a field of type string.
func (f Fields) Text(number protowire.Number) string { return string(f.Bytes(number)) }

// Message returns a field that holds a message. One that is malformed has no fields.
func (f Fields) Message(number protowire.Number) Fields {
	fields, _ := Parse(f.Bytes(number))
	return fields
}

// Messages returns a repeated field of messages.
func (f Fields) Messages(number protowire.Number) (all []Fields) {
	for i := range f {
		if f[i].number == number {
			all = append(all, f[i:i+1].Message(number))
		}
	}
	return all
}

// Texts returns a repeated field of strings.
func (f Fields) Texts(number protowire.Number) (all []string) {
	for _, field := range f {
		if field.number == number {
			all = append(all, string(field.content))
		}
	}
	return all
}
