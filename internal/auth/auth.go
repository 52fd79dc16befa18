// Package auth says who a request is from.
package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
)

// Admin is the first user.
const Admin = "admin"

const (
	shortestToken = 16
	linkLife      = 15 * time.Minute
	sessionLife   = 12 * time.Hour
)

// Keys knows the admin's token, and the browser that has logged in by the link.
type Keys struct {
	token [sha256.Size]byte

	mu            sync.Mutex
	link, session pass
}

// pass is a secret that is good until a time.
type pass struct {
	hash  [sha256.Size]byte
	until time.Time
}

func newPass(life time.Duration) (string, pass) {
	text := rand.Text()
	return text, pass{sha256.Sum256([]byte(text)), time.Now().Add(life)}
}

func (p pass) accepts(text string) bool { return matches(p.hash, text) && time.Now().Before(p.until) }

func matches(hash [sha256.Size]byte, text string) bool {
	given := sha256.Sum256([]byte(text))
	return subtle.ConstantTimeCompare(hash[:], given[:]) == 1
}

// ReadToken returns the token in a file.
func ReadToken(file string) (string, error) {
	content, err := os.ReadFile(file)
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF")), err
}

// Open reads the token file, and makes it first if it is not there.
func Open(file string) (keys *Keys, created bool, err error) {
	token, err := ReadToken(file)
	if created = errors.Is(err, fs.ErrNotExist); created {
		token = rand.Text()
		err = write(file, token)
	}
	if err == nil && len(token) < shortestToken {
		err = fmt.Errorf("the token in %s is shorter than %d characters; delete the file to have a new one made", file, shortestToken)
	}
	if info, statErr := os.Stat(file); err == nil && statErr == nil && info.Mode().Perm()&0o077 != 0 {
		err = os.Chmod(file, 0o600)
	}
	return &Keys{token: sha256.Sum256([]byte(token))}, created, err
}

// write never leaves half a token behind.
func write(file, token string) error {
	out, err := os.OpenFile(file+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = out.WriteString(token + "\n")
	if err = errors.Join(err, out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), file)
}

// ByToken returns the user whose token this is.
func (k *Keys) ByToken(token string) (user string, ok bool) { return Admin, matches(k.token, token) }

// BySession returns the user whose session this is.
func (k *Keys) BySession(session string) (user string, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return Admin, k.session.accepts(session)
}

// NewLink returns a code that logs one browser in. Unlike the token it is safe in a log, as it works once and not for long.
func (k *Keys) NewLink() (code string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	code, k.link = newPass(linkLife)
	return code
}

// Redeem trades a link's code for a session.
func (k *Keys) Redeem(code string) (session string, ok bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.link.accepts(code) {
		return "", false
	}
	k.link = pass{}
	session, k.session = newPass(sessionLife)
	return session, true
}
