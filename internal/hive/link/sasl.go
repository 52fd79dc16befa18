package link

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
)

// The kinds of message in Thrift's SASL exchange.
const (
	statusStart byte = iota + 1
	statusOK
	statusBad
	statusError
	statusComplete
)

const (
	maxChallenge = 1 << 20
	// maxFrame is the largest reply, which is also the default bound of Hive's servers.
	maxFrame = 100 << 20
)

var errNotSASL = errors.New("the server's answer is not SASL; see that both sides agree on SASL, TLS and HTTP")

// saslTransport sends each message as one frame, which the mechanism may protect.
type saslTransport struct {
	conn      io.Writer
	from      *bufio.Reader
	mechanism sasl.Mechanism
	in, out   bytes.Buffer
}

func negotiate(ctx context.Context, conn io.ReadWriter, login Login) (thrift.TTransport, error) {
	mechanism, name, response, err := login(ctx)
	if err != nil {
		return nil, err
	}
	t := &saslTransport{conn: conn, from: bufio.NewReader(conn), mechanism: mechanism}
	message := frame([]byte{statusStart}, []byte(name))
	for status := statusOK; status != statusComplete; message = nil {
		own := statusOK
		if t.signedIn() {
			own = statusComplete
		}
		if _, err := conn.Write(frame(append(message, own), response)); err != nil {
			return nil, err
		}
		if status, err = t.challenge(); err != nil {
			return nil, err
		}
		if !t.signedIn() {
			if response, err = mechanism.Step(t.in.Bytes()); err != nil {
				return nil, err
			}
		} else if status != statusComplete {
			return nil, errNotSASL
		}
		t.in.Reset()
	}
	if !t.signedIn() {
		return nil, errors.New("the server did not prove who it is")
	}
	return t, nil
}

func (t *saslTransport) signedIn() bool { return t.mechanism.Protection() != "" }

func (t *saslTransport) challenge() (status byte, err error) {
	if status, err = t.from.ReadByte(); err != nil {
		return 0, err
	}
	if status < statusOK || status > statusComplete {
		return 0, errNotSASL
	}
	if err = t.readFrame(maxChallenge); err == nil && (status == statusBad || status == statusError) {
		err = fmt.Errorf("%w: the server says: %s", fs.ErrPermission, &t.in)
	}
	return status, err
}

func frame(to, content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(content))), content...)
}

func (t *saslTransport) readFrame(limit uint32) error {
	var size uint32
	if err := binary.Read(t.from, binary.BigEndian, &size); err != nil {
		return err
	}
	if size > limit {
		return fmt.Errorf("the server's reply has %d bytes, and the limit is %d MiB", size, limit>>20)
	}
	_, err := io.CopyN(&t.in, t.from, int64(size))
	return err
}

func (t *saslTransport) Read(to []byte) (int, error) {
	for t.in.Len() == 0 {
		if err := t.readFrame(maxFrame); err != nil {
			return 0, err
		}
		if t.mechanism.Protection() != sasl.Authentication {
			content, err := t.mechanism.Unwrap(t.in.Next(t.in.Len()))
			if err != nil {
				return 0, err
			}
			t.in = *bytes.NewBuffer(content)
		}
	}
	return t.in.Read(to)
}

func (t *saslTransport) Write(content []byte) (int, error) { return t.out.Write(content) }

func (t *saslTransport) Flush(context.Context) error {
	defer t.out.Reset()
	var frames []byte
	if t.mechanism.Protection() == sasl.Authentication {
		frames = frame(nil, t.out.Bytes())
	} else {
		for part := range slices.Chunk(t.out.Bytes(), sasl.MaxWrap) {
			wrapped, err := t.mechanism.Wrap(part)
			if err != nil {
				return err
			}
			frames = frame(frames, wrapped)
		}
	}
	_, err := t.conn.Write(frames)
	return err
}

func (*saslTransport) RemainingBytes() uint64 { return ^uint64(0) }
func (*saslTransport) Open() error            { return nil }
func (*saslTransport) IsOpen() bool           { return true }
func (*saslTransport) Close() error           { return nil }
