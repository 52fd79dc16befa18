package api

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/service"
)

const sessionCookie = "howdah-session"

// guard turns away what a hostile web page could make a browser send, before anything else looks at it.
func (a *api) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		switch {
		case !a.isOurs(r.Host):
			a.fail(w, r, statusError{http.StatusForbidden, "E0508", "this server is not called " + r.Host + "; if it should be, list that name under hosts in howdah.yaml"})
		case isCrossSite(r):
			a.fail(w, r, statusError{http.StatusForbidden, "E0508", "requests from other web sites are refused"})
		case r.Method == http.MethodOptions:
			// Oozie's Java client probes every address this way, with no credentials. The reply tells nothing.
			header.Set("Allow", "GET, POST, PUT, OPTIONS")
		default:
			// Oozie's filters are separated by ; and scripts do not escape it.
			r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, ";", "%3B")
			// A body is never a form, whatever curl says that it is.
			r.PostForm = url.Values{}
			next.ServeHTTP(w, r)
		}
	})
}

// isOurs defeats DNS rebinding. An address cannot be rebound, so any will do.
func (a *api) isOurs(authority string) bool {
	host := (&url.URL{Host: authority}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || slices.ContainsFunc(a.Hosts, func(name string) bool { return strings.EqualFold(name, strings.TrimSuffix(host, ".")) })
}

// isCrossSite is stricter than http.CrossOriginProtection, which lets every GET through.
func isCrossSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "none" && site != "same-origin" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return r.Header.Get("Origin") != "" && (err != nil || !strings.EqualFold(origin.Host, r.Host))
}

func (a *api) authenticate(c *call) error {
	scheme, token, _ := strings.Cut(c.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		_, token, _ = c.BasicAuth() // the token says who the user is, so the name does not count
	}
	user, ok := a.Keys.ByToken(strings.TrimSpace(token))
	// A browser's session only reads, since no page needs more.
	if cookie, err := c.Cookie(sessionCookie); !ok && err == nil && c.Method == http.MethodGet {
		user, ok = a.Keys.BySession(cookie.Value)
	}
	if !ok {
		c.w.Header().Set("WWW-Authenticate", `Basic realm="Howdah"`)
		return statusError{http.StatusUnauthorized, "E0508", "a valid token is needed: send the one in the home's admin.token as a Bearer token, or as the Basic password"}
	}
	source, _, _ := net.SplitHostPort(c.RemoteAddr)
	c.caller = service.Caller{User: user, As: cmp.Or(c.URL.Query().Get("doAs"), user), Source: source}
	if strings.ContainsFunc(c.caller.As, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`/$\*`, r) }) {
		return service.Refusef("E0303", "doAs is not a user's name")
	}
	return nil
}

func (a *api) login(w http.ResponseWriter, r *http.Request) {
	session, ok := a.Keys.Redeem(r.URL.Query().Get("code"))
	if !ok {
		a.fail(w, r, statusError{http.StatusUnauthorized, "E0508", "this link has been used or has expired; open / and give the token as the password"})
		return
	}
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: session, Path: "/", HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
