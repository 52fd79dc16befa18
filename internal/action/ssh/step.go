package ssh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/remotehost"
)

const (
	codeCommandFailed = "E1111"
	codeUnknown       = "UNKNOWN_ERROR"
	// ownFailure is the status with which the step, like the ssh program, reports a failure that is not the command's.
	// The log then ends with failurePrefix, the code and the reason.
	ownFailure    = 255
	failurePrefix = "\nhowdah: ssh failed with "
)

var errTooMuchOutput = fmt.Errorf("the captured output is larger than the limit of %d MiB; send the rest to standard error or a file", action.MaxOutput>>20)

func step(ctx context.Context, content []byte) error {
	var r request
	if err := json.Unmarshal(content, &r); err != nil {
		return err
	}
	status, err := r.run(ctx)
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "%s%s: %v\n", failurePrefix, codeOf(err), err)
	}
	if err != nil {
		status = ownFailure
	}
	return action.StepExit(status)
}

func (r request) run(ctx context.Context) (int, error) {
	host, err := r.Account.Resolve(r.Target, r.JobUser)
	if err != nil {
		return 0, err
	}
	command := remotehost.Command{Task: r.Task, Try: r.Try, Script: r.Script, Log: os.Stderr, ConnectFor: r.ConnectFor, AbandonAfter: r.AbandonAfter}
	captured := &counter{to: os.Stdout}
	if r.Capture {
		command.Stdout = captured
	}
	status, err := host.Run(ctx, command)
	if err == nil && status == 0 && captured.bytes > action.MaxOutput {
		err = errTooMuchOutput
	}
	return status, err
}

type counter struct {
	to    io.Writer
	bytes int
}

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return c.to.Write(p)
}

func codeOf(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case unresolved:
		return "COULD_NOT_RESOLVE_HOST"
	case errors.Is(err, remotehost.ErrUnreachable):
		return "COULD_NOT_CONNECT"
	case errors.Is(err, remotehost.ErrSignIn):
		return "AUTH_FAILED"
	case errors.Is(err, remotehost.ErrLost):
		return codeCommandFailed
	case errors.Is(err, errTooMuchOutput):
		return "ERR_OUTPUT_EXCEED_MAX_LEN"
	}
	return codeUnknown
}

func errorCode(status int, endOfLog string) string {
	at := strings.LastIndex(endOfLog, failurePrefix)
	if status != ownFailure || at < 0 {
		return codeCommandFailed
	}
	code, _, _ := strings.Cut(endOfLog[at+len(failurePrefix):], ":")
	return code
}
