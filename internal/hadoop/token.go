package hadoop

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

// The kinds of token that we use.
const (
	KindHDFS            = "HDFS_DELEGATION_TOKEN"
	KindResourceManager = "RM_DELEGATION_TOKEN"
	KindJobHistory      = "MR_DELEGATION_TOKEN"
	KindMaster          = "YARN_AM_RM_TOKEN"
)

// A credentials file begins with the magic and one of the two formats.
const (
	credentialsMagic = "HDTS"
	writableFormat   = 0
	protobufFormat   = 1
)

var errNotTokens = errors.New("it is not in Hadoop's format for tokens")

// Token lets its holder act as its owner at one service.
type Token struct {
	Identifier, Password []byte
	Kind, Service        string
	// Alias is its name in a credentials file, if that is not Service.
	Alias string
}

// String leaves out the password, so that a token is safe in a message.
func (t Token) String() string { return t.Kind + " for " + t.Service }

// Owner returns the user of a delegation token, without host or realm.
func (t Token) Owner() string {
	r := writableReader{data: t.Identifier}
	r.take(1) // the version
	return firstComponent(string(r.field()))
}

// URLString returns the token as WebHDFS and Hive take it.
func (t Token) URLString() string { return base64.RawURLEncoding.EncodeToString(t.appendTo(nil)) }

// ParseURLString is the reverse of URLString.
func ParseURLString(text string) (Token, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	r := writableReader{data: data}
	if token := r.token(); err == nil && !r.short {
		return token, nil
	}
	return Token{}, errNotTokens
}

// TokenFrom reads Hadoop's TokenProto.
func TokenFrom(f wire.Fields) Token {
	return Token{Identifier: f.Bytes(1), Password: f.Bytes(2), Kind: f.Text(3), Service: f.Text(4)}
}

// Message returns the token as Hadoop's TokenProto.
func (t Token) Message() wire.Message {
	return wire.Message{}.Bytes(1, t.Identifier).Bytes(2, t.Password).Text(3, t.Kind).Text(4, t.Service)
}

func (t Token) appendTo(out []byte) []byte {
	for _, field := range [][]byte{t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service)} {
		out = appendField(out, field)
	}
	return out
}

// EncodeTokens returns a credentials file, in the format that every version of Hadoop reads.
func EncodeTokens(tokens []Token) []byte {
	out := appendCount(append([]byte(credentialsMagic), writableFormat), len(tokens))
	for _, token := range tokens {
		alias := token.Alias
		if alias == "" {
			alias = token.Service
		}
		out = token.appendTo(appendField(out, []byte(alias)))
	}
	return appendCount(out, 0) // of secret keys
}

// DecodeTokens returns the tokens in a credentials file.
func DecodeTokens(data []byte) (tokens []Token, err error) {
	add := func(alias string, token Token) {
		if alias != token.Service {
			token.Alias = alias
		}
		tokens = append(tokens, token)
	}
	data, ok := bytes.CutPrefix(data, []byte(credentialsMagic))
	if !ok || len(data) == 0 || data[0] > protobufFormat {
		return nil, errNotTokens
	}
	if data[0] == protobufFormat {
		credentials, _, err := wire.ParseDelimited(data[1:])
		for _, entry := range credentials.Messages(1) {
			add(entry.Text(1), TokenFrom(entry.Message(2)))
		}
		return tokens, err
	}
	r := writableReader{data: data[1:]}
	for left := r.count(); left > 0 && !r.short; left-- {
		add(string(r.field()), r.token())
	}
	if r.short {
		return nil, errNotTokens
	}
	return tokens, nil
}

// ReadTokenFile returns the tokens in a credentials file.
func ReadTokenFile(name string) ([]Token, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("read Hadoop's tokens: %w", err)
	}
	tokens, err := DecodeTokens(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return tokens, nil
}

// WriteTokenFile makes a credentials file that only its owner can read, or replaces one in a single step.
func WriteTokenFile(name string, tokens []Token) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".tokens-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, unless something failed
	_, err = file.Write(EncodeTokens(tokens))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

// A count of Hadoop's Writable format is one byte up to 127. Above that,
// a first byte of longCount-n announces n bytes, the highest first.
const longCount = 0x90

func appendCount(out []byte, count int) []byte {
	if count < 0x80 {
		return append(out, byte(count))
	}
	size := (bits.Len(uint(count)) + 7) / 8
	for out = append(out, byte(longCount-size)); size > 0; size-- {
		out = append(out, byte(count>>(8*(size-1))))
	}
	return out
}

func appendField(out, field []byte) []byte { return append(appendCount(out, len(field)), field...) }

// writableReader yields zero values, and sets short, once its data runs out or makes no sense.
type writableReader struct {
	data  []byte
	short bool
}

func (r *writableReader) take(size int) (taken []byte) {
	if r.short = r.short || size < 0 || size > len(r.data); !r.short {
		taken, r.data = r.data[:size], r.data[size:]
	}
	return taken
}

func (r *writableReader) count() (count int) {
	first := r.take(1)
	switch {
	case r.short:
	case first[0] < 0x80:
		count = int(first[0])
	case first[0] < longCount-4 || first[0] >= longCount:
		r.short = true
	default:
		for _, digit := range r.take(longCount - int(first[0])) {
			count = count<<8 | int(digit)
		}
	}
	return count
}

func (r *writableReader) field() []byte { return r.take(r.count()) }

func (r *writableReader) token() Token {
	return Token{Identifier: r.field(), Password: r.field(), Kind: string(r.field()), Service: string(r.field())}
}
