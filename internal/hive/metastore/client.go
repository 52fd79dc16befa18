// Package metastore is a client of Hive's metastore.
package metastore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive/link"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// connections is the most that a client holds, since each takes one of the server's threads.
	connections = 8
	// callTimeout is that of Hive's own client.
	callTimeout = 10 * time.Minute
)

// errNoSuchObject is the server's word for a table or partition that is not there.
var errNoSuchObject = errors.New("no such object")

// Client calls one metastore, which may have several servers. It is safe for concurrent use.
type Client struct {
	servers []link.Endpoint
	user    string
	// preferred is the server that last took a connection.
	preferred atomic.Int32
	slots     chan struct{}
	idle      chan *link.Link
}

// New returns a client, and contacts nothing. A server with no SASL is told that it acts for user.
func New(servers []link.Endpoint, user string) *Client {
	return &Client{servers: servers, user: user, slots: make(chan struct{}, connections), idle: make(chan *link.Link, connections)}
}

// Close ends the idle connections. A later call makes a new one.
func (c *Client) Close() {
	for {
		select {
		case conn := <-c.idle:
			conn.Close()
		default:
			return
		}
	}
}

func (c *Client) connect(ctx context.Context) (*link.Link, error) {
	var failures []error
	first := int(c.preferred.Load())
	for i := range c.servers {
		at := (first + i) % len(c.servers)
		conn, err := link.Dial(ctx, c.servers[at])
		if err == nil && c.servers[at].Login == nil && c.user != "" {
			if _, err = conn.Call(ctx, "set_ugi", record{1: c.user, 2: []string{}}, record{}); err != nil {
				conn.Close()
			}
		}
		if err == nil {
			c.preferred.Store(int32(at))
			return conn, nil
		}
		// One that hangs uses up the caller's time, so the next call must begin elsewhere.
		c.preferred.CompareAndSwap(int32(at), int32((at+1)%len(c.servers)))
		if failures = append(failures, fmt.Errorf("the metastore %s cannot be used: %w", c.servers[at].Address, err)); ctx.Err() != nil {
			break
		}
	}
	return nil, errors.Join(failures...)
}

// call returns a reply, whose field 0 is the result. missing is the field of the method's NoSuchObjectException, if it has one.
// Every method that we use may be called twice.
func (c *Client) call(ctx context.Context, method string, args record, missing int16) (record, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, link.Classify(ctx.Err())
	}
	var conn *link.Link
	select {
	case conn = <-c.idle:
		// The server may have restarted since this connection was last used.
		if reply, err := c.exchange(ctx, conn, method, args); !errors.Is(err, storage.ErrUnavailable) || ctx.Err() != nil {
			return reply, thrown(reply, missing, err)
		}
	default:
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := c.exchange(ctx, conn, method, args)
	return reply, thrown(reply, missing, err)
}

func (c *Client) exchange(ctx context.Context, conn *link.Link, method string, args record) (record, error) {
	reply := record{}
	if _, err := conn.Call(ctx, method, args, reply); err != nil {
		conn.Close()
		return nil, fmt.Errorf("call the metastore: %w", err)
	}
	c.idle <- conn // there is room for every slot's
	return reply, nil
}

func thrown(reply record, missing int16, err error) error {
	for field := range reply {
		message := reply.record(field).text(1)
		switch {
		case field == 0:
		case field == missing:
			return errNoSuchObject
		case strings.Contains(message, "Permission denied"), strings.Contains(message, "AccessControlException"):
			return fmt.Errorf("%w: the metastore says: %s", fs.ErrPermission, message)
		case strings.Contains(message, "JDODataStoreException"), strings.Contains(message, "ConnectException"): // its database or HDFS is out
			return link.Unavailable(errors.New("the metastore says: " + message))
		default:
			return errors.New("the metastore says: " + message)
		}
	}
	return err
}

// DelegationToken returns a token with which its holder is owner. Our principal must be allowed to act for them.
func (c *Client) DelegationToken(ctx context.Context, owner, renewer string) (hadoop.Token, error) {
	reply, err := c.call(ctx, "get_delegation_token", record{1: owner, 2: renewer}, 0)
	if err != nil {
		return hadoop.Token{}, err
	}
	return hadoop.ParseURLString(reply.text(0))
}

// CancelToken makes a token useless.
func (c *Client) CancelToken(ctx context.Context, token hadoop.Token) error {
	_, err := c.call(ctx, "cancel_delegation_token", record{1: token.URLString()}, 0)
	return err
}
