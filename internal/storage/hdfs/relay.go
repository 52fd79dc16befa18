package hdfs

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"sync"
	"time"

	library "github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// handler carries out a call that the library makes to what it takes for the NameNode.
type handler func(ctx context.Context, method string, request wire.Message) (wire.Fields, error)

// relay is the library's connection to the NameNode, and has no socket. The library's own would know nothing of proxy users,
// contexts or protected tokens, and would cost a login for each file and a call each second.
type relay struct {
	net.Conn // the library calls only the methods below
	ctx      context.Context
	handle   handler
	reply    bytes.Reader

	mu     sync.Mutex
	failed error
}

// relayedClass is the exception that stands for relay.failed. The library would drop the message of one that it knows.
const relayedClass = "Relayed"

// Write takes one whole packet, as the library sends them.
func (r *relay) Write(packet []byte) (int, error) {
	if bytes.HasPrefix(packet, []byte("hrpc")) {
		return len(packet), nil
	}
	header, rest, err := wire.ParseDelimited(packet[4:])
	id := protowire.DecodeZigZag(uint64(header.Int(3)))
	if err != nil || id < 0 { // the rest of the handshake
		return len(packet), err
	}
	call, rest, err := wire.ParseDelimited(rest)
	if err != nil {
		return 0, err
	}
	request, _ := protowire.ConsumeBytes(rest)
	fields, err := r.handle(r.ctx, call.Text(1), bytes.Clone(request))
	const succeeded, failed = 0, 1
	messages := []wire.Message{wire.Message{}.Int(1, id).Int(2, succeeded), fields.Encode()}
	if err != nil {
		r.mu.Lock()
		r.failed = err
		r.mu.Unlock()
		messages = []wire.Message{wire.Message{}.Int(1, id).Int(2, failed).Text(4, relayedClass)}
	}
	reply := wire.AppendDelimited(make([]byte, 4), messages...)
	binary.BigEndian.PutUint32(reply, uint32(len(reply)-4))
	r.reply.Reset(reply)
	return len(packet), nil
}

func (r *relay) Read(to []byte) (int, error) { return r.reply.Read(to) }
func (r *relay) Close() error                { return nil }

// session is a client of the library, for one file. Its connections end with its context.
type session struct {
	*library.Client
	relay *relay
	end   func()
}

func (p *Protocol) session(ctx context.Context, handle handler) (*session, error) {
	user, err := dfs.ActingUser(p.site, p.user)
	if err != nil {
		return nil, err
	}
	settings := hadoopconf.HadoopConf{}
	for _, name := range []string{"dfs.client.use.datanode.hostname", "dfs.data.transfer.protection", "dfs.encrypt.data.transfer"} {
		settings[name] = p.site.Conf.Get(name)
	}
	options := library.ClientOptionsFromConf(settings)
	if !p.site.Secure() && options.SkipSaslForPrivilegedDatanodePorts { // Hadoop ignores the setting without Kerberos
		options.DataTransferProtection = ""
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &session{relay: &relay{ctx: ctx, handle: handle}, end: cancel}
	options.User, options.Addresses = user, []string{"relay"}
	options.NamenodeDialFunc = func(context.Context, string, string) (net.Conn, error) { return s.relay, nil }
	options.DatanodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := tree.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return dataConn{conn, context.AfterFunc(ctx, func() { _ = conn.Close() })}, nil
	}
	if s.Client, err = library.NewClient(options); err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = s.Close() }) // the relay has nothing to fail
	return s, nil
}

// dataConn is a connection to a DataNode.
type dataConn struct {
	net.Conn
	release func() bool
}

var errHungUp = errors.New("it closed the connection")

// Read never gives io.EOF, which the library would take for the end of a block, and then ask for that block again without end.
func (c dataConn) Read(to []byte) (int, error) {
	count, err := c.Conn.Read(to)
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return count, err
}

func (c dataConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// SetDeadline ignores the library, which would clear the deadline that tree.Dial keeps.
func (dataConn) SetDeadline(time.Time) error { return nil }

// relayed returns the NameNode's error if that is behind an error of the library.
func (s *session) relayed(err error) error {
	var remote library.Error
	if !errors.As(err, &remote) || remote.Exception() != relayedClass {
		return nil
	}
	s.relay.mu.Lock()
	defer s.relay.mu.Unlock()
	return s.relay.failed
}

// explainOpening is for the library's Open and CreateFile, which call no DataNode but may call the key server.
func (s *session) explainOpening(err error) error {
	if cause := s.relayed(err); cause != nil {
		return cause
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err == fs.ErrNotExist { //nolint:errorlint // only the library's own verdict on the file
		return tree.ErrMissing
	}
	return fmt.Errorf("the key to its encryption zone cannot be had: %v; webhdfs:// leaves that to the cluster", err) //nolint:errorlint // its kind is not the file's
}

// explain is for an error, which may be nil, in moving blocks.
func (s *session) explain(err error) error {
	if cause := s.relayed(err); err == nil || cause != nil {
		return cause
	}
	return tree.Unreachable(s.relay.ctx, "a DataNode", err)
}
