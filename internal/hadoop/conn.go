package hadoop

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
)

const (
	// maxReply is Hadoop's default for ipc.maximum.response.length.
	maxReply = 128 << 20
	maxIdle  = 30 * time.Second
)

// The ids of packets that are not calls.
const (
	contextID = -3
	saslID    = -33
)

// The statuses of a reply.
const (
	statusSuccess = 0
	statusFatal   = 2
)

var errDropped = errors.New("the connection was lost")

type call struct {
	id, retries int32
	method      string
	request     wire.Message
}

type reply struct {
	id     int32
	fields wire.Fields
	err    error
}

// conn is a connection on which many calls can be under way.
type conn struct {
	socket   net.Conn
	in       io.Reader
	clientID []byte
	protocol string
	// protector is nil unless messages are signed or encrypted.
	protector sasl.Mechanism
	// writing is a lock that can be waited for under a context.
	writing chan struct{}
	broken  chan struct{}
	idle    *time.Timer

	mu      sync.Mutex
	waiting map[int32]chan reply
	err     error
}

// packet frames messages behind an RpcRequestHeaderProto.
func (c *conn) packet(id, retries int32, messages ...wire.Message) []byte {
	const protocolBuffers, finalPacket = 2, 0
	header := wire.Message{}.Int(1, protocolBuffers).Int(2, finalPacket).Signed(3, int64(id)).Bytes(4, c.clientID).Signed(5, int64(retries))
	packet := wire.AppendDelimited(wire.AppendDelimited([]byte{0, 0, 0, 0}, header), messages...)
	binary.BigEndian.PutUint32(packet, uint32(len(packet)-4))
	return packet
}

func (c *conn) send(packet []byte) error {
	if c.protector != nil {
		var all []byte
		for chunk := range slices.Chunk(packet, sasl.MaxWrap) {
			wrapped, err := c.protector.Wrap(chunk)
			if err != nil {
				return err
			}
			all = append(all, c.packet(saslID, -1, wire.Message{}.Int(2, saslWrap).Bytes(3, wrapped))...)
		}
		packet = all
	}
	if _, err := c.socket.Write(packet); err != nil {
		return dropped(err)
	}
	return nil
}

func dropped(err error) error {
	if _, answered := errors.AsType[*RemoteError](err); answered || errors.Is(err, errDropped) {
		return err
	}
	return passing{fmt.Errorf("%w: %w", errDropped, err)}
}

// readReply returns an error if the connection can be used no more.
func readReply(in io.Reader) (reply, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(in, prefix[:]); err != nil {
		return reply{}, dropped(err)
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxReply {
		return reply{}, fmt.Errorf("the reply is larger than the limit of %d MiB, or the port is not for Hadoop's RPC", maxReply>>20)
	}
	packet := make([]byte, size)
	if _, err := io.ReadFull(in, packet); err != nil {
		return reply{}, dropped(err)
	}
	header, body, err := wire.ParseDelimited(packet)
	if err != nil {
		return reply{}, err
	}
	got := reply{id: int32(header.Int(1))}
	if header.Int(2) == statusSuccess {
		got.fields, _, err = wire.ParseDelimited(body)
		return got, err
	}
	if got.err = (&RemoteError{Class: header.Text(4), Message: header.Text(5)}); header.Int(2) == statusFatal || got.id < 0 {
		return got, got.err
	}
	return got, nil
}

// unwrapper is the stream that a protected connection carries.
type unwrapper struct {
	in        io.Reader
	protector sasl.Mechanism
	bytes.Reader
}

func (u *unwrapper) Read(to []byte) (int, error) {
	for u.Len() == 0 {
		got, err := readReply(u.in)
		if err != nil {
			return 0, err
		}
		plain, err := u.protector.Unwrap(got.fields.Bytes(3))
		if err != nil {
			return 0, err
		}
		u.Reset(plain)
	}
	return u.Reader.Read(to)
}

func (c *conn) start() {
	c.writing, c.broken, c.waiting = make(chan struct{}, 1), make(chan struct{}), map[int32]chan reply{}
	c.idle = time.AfterFunc(maxIdle, func() {
		c.mu.Lock()
		idle := len(c.waiting) == 0
		c.mu.Unlock()
		if idle {
			c.fail(dropped(errors.New("it was idle")))
		}
	})
	go c.receive()
}

func (c *conn) receive() {
	for {
		got, err := readReply(c.in)
		if err != nil {
			c.fail(err)
			return
		}
		c.mu.Lock()
		if caller := c.waiting[got.id]; caller != nil {
			caller <- got
			delete(c.waiting, got.id)
		}
		c.mu.Unlock()
	}
}

func (c *conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = err
		_ = c.socket.Close() // nothing more is expected of it
		close(c.broken)
	}
}

func (c *conn) failure() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

func (c *conn) call(ctx context.Context, next *call, timeout time.Duration) (wire.Fields, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	answer := make(chan reply, 1)
	c.mu.Lock()
	c.waiting[next.id] = answer
	c.mu.Unlock()
	overdue := time.AfterFunc(timeout, func() { c.fail(passing{fmt.Errorf("no answer came in %v", timeout)}) })
	defer func() {
		overdue.Stop()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, next.id)
		c.idle.Reset(maxIdle)
	}()

	const protocolVersion = 1
	packet := c.packet(next.id, next.retries, wire.Message{}.Text(1, next.method).Text(2, c.protocol).Int(3, protocolVersion), next.request)
	for writing := c.writing; ; {
		select {
		case writing <- struct{}{}:
			writing = nil
			go func() { // a packet is sent whole, even if its caller gives up
				_ = c.socket.SetWriteDeadline(time.Now().Add(timeout))
				// The reader says why a connection ended, since the server may have given a reason first.
				if err := c.send(packet); err != nil {
					time.AfterFunc(time.Second, func() { c.fail(err) })
					return
				}
				<-c.writing
			}()
		case got := <-answer:
			return got.fields, got.err
		case <-c.broken:
			if len(answer) == 0 {
				return nil, c.failure()
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
