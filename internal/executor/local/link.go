package local

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

var (
	errOtherVersion = errors.New("the running supervisor is of another version of Howdah")
	errBroken       = errors.New("the connection to the supervisor broke")
)

// forgetAtOnce is how many forgotten keys share one line of the journal.
const forgetAtOnce = 64

// link is one connection to a supervisor, shared by all the commands in flight.
type link struct {
	conn   net.Conn
	broken chan struct{}

	sending sync.Mutex
	encoder *gob.Encoder

	mu      sync.Mutex
	waiting map[string]chan reply
	// forgotten rides along with a later request, which saves waking the supervisor.
	forgotten []string
}

func newLink(conn net.Conn, environment []string, deadline time.Time) (*link, error) {
	l := &link{conn: conn, broken: make(chan struct{}), encoder: gob.NewEncoder(conn), waiting: map[string]chan reply{}}
	replies := gob.NewDecoder(conn)
	var version int
	err := errors.Join(conn.SetReadDeadline(deadline), replies.Decode(&version), conn.SetReadDeadline(time.Time{}))
	if err == nil && version != protocolVersion {
		err = fmt.Errorf("%w (protocol %d, not %d); let its steps end first", errOtherVersion, version, protocolVersion)
	}
	if err == nil {
		err = l.encoder.Encode(environment)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	go l.receive(replies)
	return l, nil
}

func (l *link) close() { _ = l.conn.Close() }

func (l *link) isBroken() bool {
	select {
	case <-l.broken:
		return true
	default:
		return false
	}
}

func (l *link) receive(replies *gob.Decoder) {
	defer close(l.broken)
	defer l.close()
	for {
		var r reply
		if replies.Decode(&r) != nil {
			return
		}
		l.mu.Lock()
		if caller := l.waiting[r.Key]; caller != nil {
			if caller <- r; r.Exit != nil {
				delete(l.waiting, r.Key)
			}
		}
		l.mu.Unlock()
	}
}

func (l *link) send(r request) {
	l.sending.Lock()
	defer l.sending.Unlock()
	l.mu.Lock()
	if len(l.forgotten) >= forgetAtOnce {
		r.Forget, l.forgotten = l.forgotten, nil
	}
	l.mu.Unlock()
	if l.encoder.Encode(r) != nil {
		l.close() // which receive reports to every caller
	}
}

func (l *link) call(ctx context.Context, key string, command *Command, began func(time.Time)) (Exit, error) {
	replies := make(chan reply, 2) // Began and Exit, so that receive never waits
	l.mu.Lock()
	l.waiting[key] = replies
	l.mu.Unlock()
	if ctx.Err() == nil {
		l.send(request{Key: key, Command: command, WantBegan: began != nil})
	}
	for stop := ctx.Done(); ; {
		select {
		case r := <-replies:
			if r.Exit != nil {
				return *r.Exit, nil
			}
			began(r.Began)
		case <-stop:
			stop = nil
			l.send(request{Key: key, Stop: true})
		case <-l.broken:
			return Exit{}, errBroken
		}
	}
}
