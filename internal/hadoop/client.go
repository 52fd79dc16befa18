package hadoop

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	connectTimeout     = 20 * time.Second
	defaultCallTimeout = 2 * time.Minute
)

// Client calls one service as one user, over a connection that all its calls share.
type Client struct {
	site    *Site
	service Service
	user    string
	token   atomic.Pointer[Token]
	// active is the index of the address that last answered.
	active  atomic.Int32
	dialing singleflight.Group

	mu    sync.Mutex
	conns map[string]*conn
}

type clientKey struct{ protocol, addresses, user string }

// Client returns the client that acts as user, or as ourselves if that is "".
// With Kerberos, the cluster must let our principal act for others (hadoop.proxyuser.*).
func (s *Site) Client(service Service, user string) *Client {
	key := clientKey{service.Protocol, strings.Join(service.Addresses, ","), user}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients[key] == nil {
		s.clients[key] = &Client{site: s, service: service, user: user, conns: map[string]*conn{}}
	}
	return s.clients[key]
}

// UseToken makes later connections present a token.
func (c *Client) UseToken(token Token) { c.token.Store(&token) }

// Call calls a method on whichever server is active, trying each once. If none can answer for now, the error wraps
// storage.ErrUnavailable, and the call may have been carried out.
func (c *Client) Call(ctx context.Context, method string, request wire.Message) (wire.Fields, error) {
	addresses := c.service.Addresses
	next := call{id: int32(c.site.calls.Add(1) & math.MaxInt32), method: method, request: request}
	first := int(c.active.Load())
	var failures []string
	for i := range addresses {
		index := (first + i) % len(addresses)
		reply, err := c.callAt(ctx, addresses[index], &next)
		if ctx.Err() != nil && err != nil {
			return nil, ctx.Err()
		}
		if !isElsewhere(err) {
			c.active.Store(int32(index))
			return reply, err
		}
		failures = append(failures, fmt.Sprintf("at %s: %v", addresses[index], err))
	}
	return nil, passing{fmt.Errorf("%s cannot be reached %s", c.service.Name, strings.Join(failures, "; "))}
}

// isElsewhere reports whether another server might answer where this one did not.
func isElsewhere(err error) bool {
	if _, answered := errors.AsType[*RemoteError](err); answered {
		return IsException(err, "StandbyException") || IsException(err, "ObserverRetryOnActiveException")
	}
	return errors.Is(err, storage.ErrUnavailable)
}

func (c *Client) callAt(ctx context.Context, address string, next *call) (wire.Fields, error) {
	timeout := time.Duration(c.site.Conf.Int("ipc.client.rpc-timeout.ms", 0)) * time.Millisecond
	if timeout <= 0 {
		timeout = defaultCallTimeout
	}
	for again := false; ; again = true {
		conn, err := c.connect(ctx, address)
		if err != nil {
			return nil, err
		}
		reply, err := conn.call(ctx, next, timeout)
		// Either side may close a connection that was idle just as a call sets out.
		if next.retries++; again || !errors.Is(err, errDropped) {
			return reply, err
		}
	}
}

func (c *Client) open(address string) *conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn := c.conns[address]; conn != nil && conn.failure() == nil {
		return conn
	}
	return nil
}

func (c *Client) connect(ctx context.Context, address string) (*conn, error) {
	if conn := c.open(address); conn != nil {
		return conn, nil
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-c.dialing.DoChan(address, func() (any, error) {
		if conn := c.open(address); conn != nil {
			return conn, nil
		}
		// Others may be waiting for this connection, so it outlives a caller that gives up.
		shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		conn, err := c.dial(shared, address)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.conns[address] = conn
		return conn, err
	}):
		conn, _ := result.Val.(*conn)
		return conn, result.Err
	}
}

func (c *Client) disconnect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		if conn != nil {
			conn.fail(passing{errors.New("the connection was closed")})
		}
	}
}
