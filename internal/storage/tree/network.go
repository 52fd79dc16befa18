package tree

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// StallTimeout is how long a server may go without moving a byte. It is twice the gap between a DataNode's heartbeats, and more.
	StallTimeout = 90 * time.Second
	// idleTimeout is how long an unused connection is kept. It is shorter than StallTimeout.
	idleTimeout = 30 * time.Second
)

// Dial returns a connection whose reads and writes fail once it has stalled.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

// watchedConn moves both deadlines each time, since a reader waits all through a long upload.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(StallTimeout)) // the read fails too if this does
	return c.Conn.Read(buffer)
}

func (c watchedConn) Write(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(StallTimeout)) // the write fails too if this does
	return c.Conn.Write(buffer)
}

// Transport returns an HTTP transport for files: it bounds every wait, and hands over content as it is stored.
func Transport() *http.Transport {
	return &http.Transport{
		DialContext: Dial, TLSHandshakeTimeout: dialTimeout, IdleConnTimeout: idleTimeout,
		MaxIdleConnsPerHost: 32, DisableCompression: true,
	}
}

// Body is a file's content in an HTTP response. Broken explains a failure to read it.
type Body struct {
	io.ReadCloser
	Broken func(error) error
}

// Read implements io.Reader.
func (b Body) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a connection that broke
		err = b.Broken(err)
	}
	return count, err
}
