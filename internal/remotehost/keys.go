package remotehost

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// keyring is the keys to sign in with.
type keyring struct {
	signers []ssh.Signer
	// notes says what became of each source, for the message when none is accepted.
	notes []string
}

// keyring orders the keys so that the named ones come first, since a server allows few tries. The agent may be nil.
func (h *Host) keyring(agentConn net.Conn) (ring keyring) {
	var named []ssh.PublicKey
	for _, file := range slices.Concat(h.keys, h.spareKeys) {
		content, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) && len(h.keys) == 0 {
			continue
		}
		var signer ssh.Signer
		if err == nil {
			signer, err = ssh.ParsePrivateKey(content)
		}
		if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
			named, err = append(named, locked.PublicKey), errors.New("it has a passphrase, so it must be in an agent")
		}
		if err != nil {
			ring.notes = append(ring.notes, fmt.Sprintf("%s (%v)", file, err))
			continue
		}
		ring.signers, ring.notes = append(ring.signers, signer), append(ring.notes, file)
	}
	if agentConn == nil {
		return ring
	}
	held, err := agent.NewClient(agentConn).Signers()
	if err != nil {
		ring.notes = append(ring.notes, fmt.Sprintf("the agent (%v)", err))
		return ring
	}
	for _, signer := range held {
		if slices.ContainsFunc(named, func(key ssh.PublicKey) bool {
			return key != nil && bytes.Equal(key.Marshal(), signer.PublicKey().Marshal())
		}) {
			ring.signers = slices.Insert(ring.signers, 0, signer)
		} else if !h.onlyTheNamedKeys {
			ring.signers = append(ring.signers, signer)
		}
	}
	ring.notes = append(ring.notes, "the agent")
	return ring
}

func (h *Host) refusal(ring keyring) error {
	tried := "there is no key to offer"
	if len(ring.notes) > 0 {
		tried = "tried " + strings.Join(ring.notes, ", ")
	}
	return fmt.Errorf("%w as %s: %s; add a public key to that account's authorized_keys, and name its private key under ssh.keys in howdah.yaml", ErrSignIn, h, tried)
}

// trust makes a configuration accept only the keys that are on file for the host.
func (h *Host) trust(config *ssh.ClientConfig) error {
	present := slices.DeleteFunc(slices.Clone(h.knownHosts), func(file string) bool {
		_, err := os.Stat(file)
		return errors.Is(err, fs.ErrNotExist)
	})
	known, err := knownhosts.NewDB(present...)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrHostKey, err)
	}
	// A host has several keys, and may show one of a kind that is not on file unless it is asked for another.
	if onFile := known.HostKeyAlgorithms(h.keyName); len(onFile) > 0 {
		config.HostKeyAlgorithms = slices.Concat(onFile, ssh.SupportedAlgorithms().HostKeys)
	}
	config.HostKeyCallback = func(name string, remote net.Addr, key ssh.PublicKey) error {
		err, filed := known.HostKeyCallback()(name, remote, key), knownhosts.Normalize(name)
		add := shellquote.Join("echo", knownhosts.Line([]string{name}, key)) + " >> " + shellquote.Join(h.knownHosts[0])
		switch {
		case err == nil:
			return nil
		case knownhosts.IsHostUnknown(err):
			return fmt.Errorf("%w: %s is not a known host. If %s is its key's fingerprint, run: %s", ErrHostKey, filed, ssh.FingerprintSHA256(key), add)
		case knownhosts.IsHostKeyChanged(err):
			return fmt.Errorf("%w: the key of %s has changed, so it may be another machine. If %s is its new key's fingerprint, run: %s && %s",
				ErrHostKey, filed, ssh.FingerprintSHA256(key), shellquote.Join("ssh-keygen", "-R", filed, "-f", h.knownHosts[0]), add)
		}
		return fmt.Errorf("%w: %s: %w", ErrHostKey, filed, err)
	}
	return nil
}
