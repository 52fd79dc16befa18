package remotehost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// These are the failures that trying again does not mend.
var (
	ErrHostKey = errors.New("the host's key is not trusted")
	ErrSignIn  = errors.New("cannot sign in")
	ErrSetUp   = errors.New("the host cannot run the command")
)

const (
	connectTimeout = 20 * time.Second
	// A connection is taken for dead when three probes in a row get no answer.
	probeInterval  = 15 * time.Second
	longestSilence = 3*probeInterval + time.Second
)

// Dial connects and signs in. The client closes by itself if the host falls silent.
// Later calls reach the same machine as the first, and must not overlap.
func (h *Host) Dial(ctx context.Context) (*ssh.Client, error) {
	config := &ssh.ClientConfig{User: h.User}
	if err := h.trust(config); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var dialer net.Dialer
	agentConn, err := dialer.DialContext(ctx, "unix", h.agent)
	if err == nil { // as with the ssh program, an agent that has gone is no error
		context.AfterFunc(ctx, func() { _ = agentConn.Close() })
	}
	ring := h.keyring(agentConn)
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(ring.signers...)}

	conn, err := dialer.DialContext(ctx, "tcp", cmp.Or(h.reached, h.Address))
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	secured, channels, requests, err := ssh.NewClientConn(watchedConn{conn}, h.keyName, config)
	_, nothingInCommon := errors.AsType[*ssh.AlgorithmNegotiationError](err)
	switch {
	case !keep():
		return nil, fmt.Errorf("%s did not answer: %w", h.Address, ctx.Err())
	case nothingInCommon:
		return nil, fmt.Errorf("%w: %w", ErrSetUp, err)
	case errors.Is(err, ErrHostKey):
		return nil, errors.Unwrap(err)
	// The library has no types for these.
	case err != nil && (strings.Contains(err.Error(), "unable to authenticate") || strings.Contains(err.Error(), "authentication failures")):
		return nil, h.refusal(ring)
	case err != nil:
		return nil, err
	}
	h.reached = conn.RemoteAddr().String()
	client := ssh.NewClient(secured, channels, requests)
	go probe(client)
	return client, nil
}

// watchedConn fails a read that nothing answers, which closes the client.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(longestSilence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func probe(client *ssh.Client) {
	for range time.Tick(probeInterval) {
		if _, _, err := client.SendRequest("keepalive@openssh.com", true, nil); err != nil {
			return
		}
	}
}
