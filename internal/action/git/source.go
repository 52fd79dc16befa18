package git

import (
	"net/url"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
)

// protocols leaves out ext, which runs a command, and the other helpers.
var protocols = []string{"https", "http", "ssh", "git", "file"}

// source is a repository. Its credentials are kept apart, or git would put them in its arguments, its messages and the clone's config.
type source struct {
	URI string
	// Origin is the scheme and host that alone may be given the credentials.
	Origin, User, Password string
}

// parseSource never repeats the text in an error, since it may hold a password.
func parseSource(text string) (source, error) {
	scheme, _, isURL := strings.Cut(text, "://")
	before, after, _ := strings.Cut(text, ":")
	isHelper := strings.HasPrefix(after, ":") && !strings.ContainsAny(before, "/[")
	switch {
	case text == "" || text[0] == '-' || isHelper || isURL && !slices.Contains(protocols, strings.ToLower(scheme)) || !isURL && text[0] != '/' && after == "":
		return source{}, faultf(action.CodeLaunch, "<git-uri> must be an https, http, ssh, git or file URL, user@host:path, or an absolute path")
	case !isURL || strings.EqualFold(scheme, "file"):
		return source{URI: text}, nil
	}
	parsed, err := url.Parse(text)
	// A "/" in a password makes its first part look like a port.
	if err != nil || parsed.Host == "" || strings.Contains(parsed.RawQuery+parsed.Fragment, "@") ||
		strings.Contains(parsed.EscapedPath(), "@") && (parsed.User != nil || strings.Contains(parsed.Host, ":")) {
		return source{}, faultf(action.CodeLaunch, "<git-uri> is not a valid URL; in a user, password or path, write %%40 for @, %%2F for /, %%23 for #, %%3F for ? and %%25 for %%")
	}
	if parsed.User == nil {
		return source{URI: parsed.Scheme + text[len(scheme):]}, nil
	}
	user := parsed.User
	if !strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = url.User(user.Username())
		return source{URI: parsed.String()}, nil
	}
	password, _ := user.Password()
	if parsed.User = nil; strings.ContainsAny(user.Username()+password, "\r\n\x00") {
		return source{}, faultf(action.CodeLaunch, "the user or password in <git-uri> holds a line break")
	}
	return source{URI: parsed.String(), Origin: parsed.Scheme + "://" + parsed.Host, User: user.Username(), Password: password}, nil
}
