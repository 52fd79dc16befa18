package remotehost

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"
)

// maxReply is far above what any script here prints.
const maxReply = 8 << 20

// shell is one sh on the host that takes script after script, so that asking costs no new login shell.
type shell struct {
	session *ssh.Session
	input   io.Writer
	output  *bufio.Reader
	// mark ends each reply. The command never sees it, so its output cannot hold it.
	mark string
}

func openShell(client *ssh.Client, setUp string) (*shell, error) {
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	session.Stderr = &complaints
	input, inputErr := session.StdinPipe()
	output, outputErr := session.StdoutPipe()
	// Every login shell reads this alike.
	if err = errors.Join(inputErr, outputErr, session.Start("exec sh")); err != nil {
		return nil, err
	}
	s := &shell{session: session, input: input, output: bufio.NewReader(output), mark: rand.Text()}
	// The first reply takes with it whatever the login printed.
	greeting, err := s.run(setUp)
	if errors.Is(err, io.EOF) {
		ended := session.Wait()
		if exit, ok := errors.AsType[*ssh.ExitError](ended); ended == nil || ok && exit.Signal() == "" {
			err = fmt.Errorf("%w: the account gives no sh: %s", ErrSetUp, strings.TrimSpace(string(greeting)+complaints.String()))
		}
	}
	return s, err
}

// run returns what a script printed. The braces keep a script that arrives only in part from running.
func (s *shell) run(script string) ([]byte, error) {
	_, err := fmt.Fprintf(s.input, "{ %s\n} </dev/null 2>&1 && echo %[2]s+ || echo %[2]s-\n", script, s.mark)
	if err != nil && !errors.Is(err, io.EOF) { // a shell that has ended may have said why
		return nil, err
	}
	var reply []byte
	for len(reply) < maxReply {
		line, err := s.output.ReadSlice('\n')
		if reply = append(reply, line...); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return reply, fmt.Errorf("the connection ended: %w", err)
		}
		end := len(reply) - len(s.mark) - len("+\n")
		switch {
		case end < 0 || string(reply[end:end+len(s.mark)]) != s.mark:
		case reply[len(reply)-2] == '+':
			return reply[:end], nil
		default:
			return nil, fmt.Errorf("%w: %s", ErrSetUp, bytes.TrimSpace(reply[:end]))
		}
	}
	return nil, fmt.Errorf("%w: its shell prints without end", ErrSetUp)
}
