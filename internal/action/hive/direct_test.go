package hive

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	api "github.com/beltran/gohive/hiveserver"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/props"
)

// faultyServer fails in ways that a real one can't be made to on cue. The statement "hang" never ends,
// and the reply to "vanish" is lost.
type faultyServer struct {
	api.TCLIService
	mu      sync.Mutex
	calls   []string
	hanging func()
}

var (
	success = &api.TStatus{}
	handle  = &api.THandleIdentifier{GUID: []byte{1}, Secret: []byte{1}}
)

func (s *faultyServer) note(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
}

func (s *faultyServer) noted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (*faultyServer) OpenSession(_ context.Context, request *api.TOpenSessionReq) (*api.TOpenSessionResp, error) {
	return &api.TOpenSessionResp{Status: success, ServerProtocolVersion: request.ClientProtocol, SessionHandle: &api.TSessionHandle{SessionId: handle}}, nil
}

func (s *faultyServer) ExecuteStatement(_ context.Context, request *api.TExecuteStatementReq) (*api.TExecuteStatementResp, error) {
	if s.note(request.Statement); request.Statement == "vanish" {
		panic(http.ErrAbortHandler)
	}
	return &api.TExecuteStatementResp{Status: success, OperationHandle: &api.TOperationHandle{OperationId: handle}}, nil
}

func (s *faultyServer) GetOperationStatus(context.Context, *api.TGetOperationStatusReq) (*api.TGetOperationStatusResp, error) {
	state := api.TOperationState_FINISHED_STATE
	if slices.Contains(s.noted(), "hang") {
		state = api.TOperationState_RUNNING_STATE
		s.hanging()
	}
	return &api.TGetOperationStatusResp{Status: success, OperationState: &state}, nil
}

func (*faultyServer) FetchResults(context.Context, *api.TFetchResultsReq) (*api.TFetchResultsResp, error) {
	return &api.TFetchResultsResp{Status: &api.TStatus{StatusCode: api.TStatusCode_ERROR_STATUS}}, nil
}

func (*faultyServer) CloseOperation(context.Context, *api.TCloseOperationReq) (*api.TCloseOperationResp, error) {
	return &api.TCloseOperationResp{Status: success}, nil
}

func (s *faultyServer) CancelOperation(context.Context, *api.TCancelOperationReq) (*api.TCancelOperationResp, error) {
	s.note("CANCEL")
	return &api.TCancelOperationResp{Status: success}, nil
}

func (s *faultyServer) CloseSession(context.Context, *api.TCloseSessionReq) (*api.TCloseSessionResp, error) {
	s.note("CLOSE")
	return &api.TCloseSessionResp{Status: success}, nil
}

func TestAStatementThatMayHaveRunIsNotSentAgain(t *testing.T) {
	for _, c := range []struct{ script, calls, log string }{
		{"one;\nvanish;\nthree", "one vanish CLOSE", "Error: a.q:2: the server closed the connection; the statement may have run"},
		{"one;\nhang;\nthree", "one hang CANCEL CLOSE", "Error: a.q:2: the statement was cancelled"},
	} {
		ctx, kill := context.WithCancel(t.Context())
		fake, protocol := &faultyServer{hanging: kill}, thrift.NewTBinaryProtocolFactoryConf(nil)
		server := httptest.NewServer(http.HandlerFunc(thrift.NewThriftHandlerFunc(api.NewTCLIServiceProcessor(fake), protocol, protocol)))
		var log strings.Builder
		r := run{log: &log, request: request{
			Script: "a.q", URL: "jdbc:hive2://" + server.Listener.Addr().String() + "/;transportMode=http", Wait: time.Minute, Optional: props.Map{},
		}}
		err := r.direct(ctx, c.script)
		server.Close()
		if got := strings.Join(fake.noted(), " "); got != c.calls || !errors.Is(err, action.StepExit(statusFailed)) || !strings.Contains(log.String(), c.log) {
			t.Errorf("%q made the calls %q and gave %v:\n%s", c.script, got, err, &log)
		}
	}
}
