// Package remotehost reaches other machines over SSH, and runs commands there that outlive a connection.
package remotehost

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/kevinburke/ssh_config"
)

// Account is what this machine's account brings to a connection. Empty fields mean what they do to the ssh program.
type Account struct {
	// Home holds the .ssh folder, and Agent is the socket of an ssh-agent.
	Home, Agent        string
	Config, KnownHosts string
	// Keys are offered before all others.
	Keys []string
}

// Target is a host as a person names it. User and Port may be empty.
type Target struct{ User, Name, Port string }

// ParseTarget reads [user@]host[:port].
func ParseTarget(text string) (Target, error) {
	target := Target{Name: strings.TrimPrefix(text, "ssh://")}
	at := strings.LastIndex(target.Name, "@")
	if at >= 0 {
		target.User, target.Name = target.Name[:at], target.Name[at+1:]
	}
	if strings.Contains(target.User, ":") {
		return Target{}, errors.New("a host cannot hold a password; sign in with a key")
	}
	if name, port, err := net.SplitHostPort(target.Name); err == nil && isPort(port) {
		target.Name, target.Port = name, port
	}
	target.Name = strings.Trim(target.Name, "[]")
	if target.Name == "" || at == 0 || strings.ContainsFunc(text, unicode.IsSpace) || strings.ContainsAny(target.Name, "/'\"`$;") ||
		target.Name[0] == '-' || strings.Count(target.Name, ":") == 1 {
		return Target{}, fmt.Errorf("the host %q is not of the form [user@]host[:port]", text)
	}
	return target, nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// Host is a target with everything that it takes to connect.
type Host struct {
	User, Address string

	// keyName is the name and port that the host's key is filed under.
	keyName          string
	knownHosts       []string
	keys, spareKeys  []string
	agent            string
	onlyTheNamedKeys bool
	// reached is the address of the first connection. A name may stand for several machines, and a command is on one.
	reached string
}

func (h *Host) String() string { return h.User + "@" + h.Address }

// Resolve looks a target up in the account's ssh configuration. user is for when neither names one.
func (a Account) Resolve(target Target, user string) (*Host, error) {
	file := cmp.Or(a.Config, filepath.Join(a.Home, ".ssh", "config"))
	content, err := os.ReadFile(file)
	if err != nil && (a.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	config, err := ssh_config.DecodeBytes([]byte(strings.TrimPrefix(string(content), "\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name another file as ssh.config in howdah.yaml", file, err)
	}
	// These fail only on a kind of node that the parser never makes.
	get := func(key string) string { value, _ := config.Get(target.Name, key); return value }
	identities, _ := config.GetAll(target.Name, "IdentityFile")
	for _, key := range []string{"ProxyJump", "ProxyCommand"} {
		if value := get(key); value != "" && value != "none" {
			return nil, fmt.Errorf("%s gives %s a %s, which Howdah does not follow", file, target.Name, key)
		}
	}
	name := strings.ToLower(strings.ReplaceAll(cmp.Or(get("HostName"), "%h"), "%h", target.Name))
	port := cmp.Or(target.Port, get("Port"), "22")
	if !isPort(port) {
		return nil, fmt.Errorf("%s gives %s the port %q", file, target.Name, port)
	}
	host := &Host{
		User: cmp.Or(target.User, get("User"), user), Address: net.JoinHostPort(name, port),
		agent: a.Agent, onlyTheNamedKeys: strings.EqualFold(get("IdentitiesOnly"), "yes"),
	}
	if host.keyName = host.Address; get("HostKeyAlias") != "" {
		host.keyName = net.JoinHostPort(get("HostKeyAlias"), "22")
	}
	tokens := strings.NewReplacer("%%", "%", "%d", a.Home, "%h", name, "%n", target.Name, "%p", port, "%r", host.User)
	expand := func(names ...string) (files []string) {
		for _, name := range names {
			if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
				name = "%d/" + rest
			}
			files = append(files, tokens.Replace(name))
		}
		return files
	}
	host.keys = append(append(host.keys, a.Keys...), expand(identities...)...)
	if len(host.keys) == 0 {
		host.spareKeys = expand("~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519")
	}
	if host.knownHosts = []string{a.KnownHosts}; a.KnownHosts == "" {
		host.knownHosts = expand(strings.Fields(cmp.Or(get("UserKnownHostsFile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2") + " /etc/ssh/ssh_known_hosts")...)
	}
	return host, nil
}
