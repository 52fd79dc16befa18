package hs2

import (
	"cmp"
	"context"
	"errors"
	"time"

	api "github.com/beltran/gohive/hiveserver"
)

const (
	fetchRows = 0
	fetchLog  = 1
	// leastPoll spares a server that answers a question about a statement at once, where Hive holds it for a while.
	leastPoll = 100 * time.Millisecond
)

// Output takes what a statement gives. Any of its fields may be nil.
type Output struct {
	// Log gets the lines of the server's log as they come.
	Log func(line string)
	// Columns is called first, if the statement has a result.
	Columns func([]Column) error
	// Row gets values that are nil, bool, int64, float64, []byte, or string for all other types. The slice is used again.
	Row func([]any) error
}

// Column describes a column of a result. Type is Hive's name for it, such as DECIMAL.
type Column struct {
	Name, Type       string
	Precision, Scale int
}

// Execute runs a statement to its end. After an error that is not an *Error it may have run, or be running, and the
// session can only be closed.
func (s *Session) Execute(ctx context.Context, statement string, out Output) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	reply, err := checked(s.api().ExecuteStatement(ctx, &api.TExecuteStatementReq{SessionHandle: s.handle, Statement: statement, RunAsync: true}))
	if err != nil {
		return err
	}
	s.running = reply.OperationHandle
	hasResult, err := s.follow(ctx, out.Log)
	if err == nil && hasResult {
		err = s.read(ctx, out)
	}
	if _, ended := errors.AsType[*Error](err); ended || err == nil {
		// The outcome is known, so a failure to tidy up is left for the next call to find.
		_, _ = s.api().CloseOperation(ctx, &api.TCloseOperationReq{OperationHandle: s.running})
		s.running = nil
	}
	return err
}

// follow waits for the running statement to end.
func (s *Session) follow(ctx context.Context, log func(string)) (hasResult bool, err error) {
	for pause := time.Millisecond; ; pause = min(2*pause, leastPoll) {
		due := time.After(pause)
		status, err := checked(s.api().GetOperationStatus(ctx, &api.TGetOperationStatusReq{OperationHandle: s.running}))
		if err != nil {
			return false, err
		}
		// A server that keeps no logs refuses, and a connection that broke shows in the next call.
		if log != nil && s.relay(ctx, log) != nil {
			log = nil
		}
		switch state := status.GetOperationState(); state {
		case api.TOperationState_FINISHED_STATE:
			return *cmp.Or(status.HasResultSet, &s.running.HasResultSet), nil
		case api.TOperationState_INITIALIZED_STATE, api.TOperationState_PENDING_STATE, api.TOperationState_RUNNING_STATE:
		default:
			return false, &Error{Message: cmp.Or(status.GetErrorMessage(), "the statement ended in "+state.String()), State: status.GetSqlState(), Code: int(status.GetErrorCode())}
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-due:
		}
	}
}

func (s *Session) relay(ctx context.Context, log func(string)) error {
	return s.fetch(ctx, fetchLog, func(row []any) error {
		line, _ := row[0].(string)
		log(line)
		return nil
	})
}

func (s *Session) read(ctx context.Context, out Output) error {
	reply, err := checked(s.api().GetResultSetMetadata(ctx, &api.TGetResultSetMetadataReq{OperationHandle: s.running}))
	if err != nil || reply.Schema == nil || len(reply.Schema.Columns) == 0 {
		return err
	}
	if out.Columns != nil {
		if err := out.Columns(describe(reply.Schema)); err != nil {
			return err
		}
	}
	if out.Row == nil {
		return nil
	}
	return s.fetch(ctx, fetchRows, out.Row)
}

// fetch reads until a batch is empty, since Hive always says that it has no more rows.
func (s *Session) fetch(ctx context.Context, kind int16, take func([]any) error) error {
	for {
		reply, err := checked(s.api().FetchResults(ctx, &api.TFetchResultsReq{OperationHandle: s.running, MaxRows: s.fetchSize, FetchType: kind}))
		if err != nil {
			return err
		}
		if count, err := eachRow(ctx, reply.Results, take); err != nil || count == 0 {
			return err
		}
	}
}
