// Package link is a Thrift connection to one of Hive's servers: TCP, then perhaps TLS, then perhaps SASL.
package link

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/howdah-dev/howdah/internal/storage"
)

// greetingTimeout bounds connecting and signing in. A server that expects no SASL never answers a client that offers it.
const greetingTimeout = 30 * time.Second

// Endpoint is a server, and how to talk to it.
type Endpoint struct {
	Address string
	TLS     *tls.Config
	// Login is nil for a server that expects no SASL.
	Login           Login
	Framed, Compact bool
}

// Link makes one call at a time. After an error it can only be closed.
type Link struct {
	conn   net.Conn
	client thrift.TClient
}

// Dial connects and signs in. An error that may pass by itself wraps storage.ErrUnavailable.
func Dial(ctx context.Context, to Endpoint) (*Link, error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", to.Address)
	if err != nil {
		return nil, Unavailable(err)
	}
	abort := context.AfterFunc(ctx, func() { _ = conn.Close() })
	transport, err := to.greet(ctx, conn)
	if !abort() {
		err = Unavailable(errors.New(to.Address + " took the connection, but did not answer; see that both sides agree on SASL, TLS and HTTP"))
	}
	if err != nil {
		_ = conn.Close()
		return nil, Classify(err)
	}
	var protocol thrift.TProtocol = thrift.NewTBinaryProtocolConf(transport, nil)
	if to.Compact {
		protocol = thrift.NewTCompactProtocolConf(transport, nil)
	}
	return &Link{conn: conn, client: thrift.NewTStandardClient(protocol, protocol)}, nil
}

func (e Endpoint) greet(ctx context.Context, conn net.Conn) (thrift.TTransport, error) {
	if e.TLS != nil {
		secured := tls.Client(conn, e.TLS)
		if err := secured.HandshakeContext(ctx); err != nil {
			return nil, err
		}
		conn = secured
	}
	switch {
	case e.Login != nil:
		return negotiate(ctx, conn, e.Login)
	case e.Framed:
		return thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), nil), nil
	}
	return thrift.NewStreamTransportRW(conn), nil
}

// Call implements thrift.TClient. If ctx ends first, the link is closed.
func (l *Link) Call(ctx context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	defer context.AfterFunc(ctx, l.Close)()
	meta, err := l.client.Call(context.WithoutCancel(ctx), method, args, result)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return meta, Classify(err)
}

// Close may be called more than once.
func (l *Link) Close() { _ = l.conn.Close() }

type unavailable struct{ error }

func (u unavailable) Is(target error) bool { return target == storage.ErrUnavailable }
func (u unavailable) Unwrap() error        { return u.error }

// Unavailable marks an error as one that may pass by itself.
func Unavailable(err error) error { return unavailable{err} }

// Classify marks the errors of a connection that broke or timed out as Unavailable.
func Classify(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Unavailable(errors.New("the server closed the connection"))
	}
	// TLS reports the other side's refusal as a "remote error".
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op != "remote error" || errors.Is(err, context.DeadlineExceeded) {
		return Unavailable(err)
	}
	return err
}
