// Package hs2 is a client of HiveServer2.
package hs2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	api "github.com/beltran/gohive/hiveserver"
	"github.com/cenkalti/backoff/v5"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hive/link"
	"github.com/howdah-dev/howdah/internal/storage"
)

const (
	// closeTimeout fits in the time that a process has between SIGTERM and SIGKILL.
	closeTimeout = 2500 * time.Millisecond
	openTimeout  = 5 * time.Minute
	// Every server since Hive 0.14 speaks this version, and an old one refuses a version that it does not know.
	protocol = api.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V7
)

// Error is the server's refusal of a request, or the failure of a statement.
type Error struct {
	Message, State string
	Code           int
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (state=%s, code=%d)", strings.TrimSpace(e.Message), e.State, e.Code)
}

// Session runs one statement at a time.
type Session struct {
	dial      func(context.Context) (connection, error)
	conn      connection
	broken    bool
	handle    *api.TSessionHandle
	running   *api.TOperationHandle
	fetchSize int64
}

// Open starts a session. An error that may pass by itself wraps storage.ErrUnavailable.
func Open(ctx context.Context, config Config) (s *Session, err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	s = &Session{fetchSize: 1000}
	if size, err := strconv.ParseInt(config.URL.Options["fetchSize"], 10, 32); err == nil && size > 0 {
		s.fetchSize = size
	}
	if s.dial, err = config.dialer(); err == nil {
		s.conn, err = s.dial(ctx)
	}
	if err == nil {
		if err = s.open(ctx, config); err != nil {
			s.conn.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", config.URL, err)
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, config Config) error {
	u := config.URL
	request := &api.TOpenSessionReq{ClientProtocol: protocol, Configuration: map[string]string{"use:database": u.Database}}
	for name, value := range u.Conf {
		request.Configuration["set:hiveconf:"+name] = value
	}
	for name, value := range u.Variables {
		request.Configuration["set:hivevar:"+name] = value
	}
	if user := u.Options[proxyUser]; user != "" {
		request.Configuration[proxyUser] = user
	}
	if u.is("auth", "noSasl") {
		request.Username, request.Password = new(config.user()), new(config.password())
	}
	reply, err := checked(s.api().OpenSession(ctx, request))
	if refusal, ok := errors.AsType[*Error](err); ok && lacksNeighbour(refusal.Message) {
		return link.Unavailable(err)
	} else if err != nil {
		return err
	}
	if s.handle = reply.SessionHandle; reply.ServerProtocolVersion < api.TProtocolVersion_HIVE_CLI_SERVICE_PROTOCOL_V6 {
		return errors.New("the server is older than Hive 0.13")
	}
	return nil
}

// lacksNeighbour spots a server that is up before its metastore or HDFS. It has no code for that.
func lacksNeighbour(message string) bool {
	for _, sign := range []string{"ConnectException", "TTransportException", "Unable to instantiate", "SafeModeException"} {
		if strings.Contains(message, sign) {
			return true
		}
	}
	return false
}

// Retry calls try, with pauses that grow, while its error wraps storage.ErrUnavailable.
func Retry(ctx context.Context, patience time.Duration, tell func(string), try func() error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, MaxInterval: 30 * time.Second}
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = try(); err != nil && !errors.Is(err, storage.ErrUnavailable) {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience), backoff.WithNotify(func(err error, pause time.Duration) {
		tell(fmt.Sprintf("HiveServer2 is not available, trying again in %s: %v", pause, err))
	}))
	if errors.Is(err, storage.ErrUnavailable) {
		return fmt.Errorf("gave up waiting, with no statement run: %w", err)
	}
	return err
}

type caller struct{ *Session }

func (c caller) Call(ctx context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	meta, err := c.conn.Call(ctx, method, args, result)
	c.broken = c.broken || err != nil || ctx.Err() != nil
	return meta, err
}

func (s *Session) api() *api.TCLIServiceClient { return api.NewTCLIServiceClient(caller{s}) }

func checked[Reply interface{ GetStatus() *api.TStatus }](reply Reply, err error) (Reply, error) {
	if err != nil {
		return reply, err
	}
	if status := reply.GetStatus(); status.StatusCode >= api.TStatusCode_ERROR_STATUS {
		return reply, &Error{Message: cmp.Or(status.GetErrorMessage(), status.StatusCode.String()), State: status.GetSqlState(), Code: int(status.GetErrorCode())}
	}
	return reply, nil
}

// DelegationToken returns a token with which its holder is owner. The session's user must be allowed to act for them.
func (s *Session) DelegationToken(ctx context.Context, owner, renewer string) (hadoop.Token, error) {
	reply, err := checked(s.api().GetDelegationToken(ctx, &api.TGetDelegationTokenReq{SessionHandle: s.handle, Owner: owner, Renewer: renewer}))
	if err != nil {
		return hadoop.Token{}, err
	}
	return hadoop.ParseURLString(reply.GetDelegationToken())
}

// Close cancels the statement that is running, if one is, and ends the session.
func (s *Session) Close() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if s.broken { // handles are good on any connection
		s.conn.Close()
		conn, err := s.dial(ctx)
		if err != nil {
			return err
		}
		s.conn = conn
	}
	defer s.conn.Close()
	if s.running != nil {
		_, err = s.api().CancelOperation(ctx, &api.TCancelOperationReq{OperationHandle: s.running})
	}
	// A refusal is of no interest: a server may end a session itself when its connection goes.
	if err == nil {
		_, err = s.api().CloseSession(ctx, &api.TCloseSessionReq{SessionHandle: s.handle})
	}
	return err
}
