package webhdfs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
	"github.com/howdah-dev/howdah/internal/storage/webhdfs"
)

// These tests have servers do what the real cluster cannot be made to.

func serve(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server
}

func client(transport http.RoundTripper, servers ...*httptest.Server) *webhdfs.Protocol {
	site, _ := hadoop.Open(hadoop.Options{})
	found := webhdfs.Servers{TLS: servers[0].TLS != nil}
	for _, server := range servers {
		found.Hosts = append(found.Hosts, server.Listener.Addr().String())
	}
	return webhdfs.New(site, found, "alice", transport)
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func redirect(to string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusTemporaryRedirect) }
}

func thrown(exception, message string) string {
	return fmt.Sprintf(`{"RemoteException":{"exception":%q,"message":%q}}`, exception, message)
}

func TestOnlyTheNameNodeCanSayThatAFileIsMissing(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   error
	}{
		{404, thrown("FileNotFoundException", "File does not exist: /x"), fs.ErrNotExist},
		{404, "<html>no such page</html>", nil},
		{200, "<html>log in</html>", nil},
		{200, "{}", nil},
		{401, "", fs.ErrPermission},
		{403, thrown("SafeModeException", "Name node is in safe mode."), storage.ErrUnavailable},
		{403, thrown("RetriableException", "Namenode is in startup mode"), storage.ErrUnavailable},
		{403, thrown("SecurityException", "Failed to obtain user group information: org.apache.hadoop.ipc.StandbyException"), storage.ErrUnavailable},
		{429, "", storage.ErrUnavailable},
		{503, "", storage.ErrUnavailable},
	} {
		_, err := client(tree.Transport(), serve(t, answer(c.status, c.body))).Stat(t.Context(), "/x")
		for _, kind := range []error{fs.ErrNotExist, fs.ErrPermission, storage.ErrUnavailable} {
			if err == nil || errors.Is(err, kind) != errors.Is(c.want, kind) {
				t.Errorf("%d %s: got %v, want %v", c.status, c.body, err, c.want)
			}
		}
	}
}

func TestAChangeThatMayHaveBeenMadeIsNotSentAgain(t *testing.T) {
	var calls atomic.Int32
	second := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		answer(200, `{"boolean":true}`)(w, r)
	})
	p := client(tree.Transport(), serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), second)
	if _, err := p.Delete(t.Context(), "/x", true); !errors.Is(err, storage.ErrUnavailable) || calls.Load() != 0 {
		t.Errorf("got %v after %d calls to the other NameNode", err, calls.Load())
	}
	if deleted, err := p.Delete(t.Context(), "/x", true); !deleted || err != nil {
		t.Errorf("the next call got %v, %v", deleted, err)
	}
}

func TestATokenInARedirectStaysOutOfErrors(t *testing.T) {
	gone := serve(t, nil)
	gone.Close()
	_, err := client(tree.Transport(), serve(t, redirect(gone.URL+"/x?delegation=SECRET"))).Read(t.Context(), "/x", nil, 0)
	if !errors.Is(err, storage.ErrUnavailable) || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got %v", err)
	}
}

func TestHTTPSIsCheckedAndNeverLeft(t *testing.T) {
	plain := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the token was sent in the clear") })
	secure := httptest.NewUnstartedServer(nil)
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	secure.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		map[string]http.HandlerFunc{
			"/webhdfs/v1/plain": redirect(plain.URL + "/?delegation=SECRET"), "/webhdfs/v1/secure": redirect("/data"), "/data": answer(200, "content"),
		}[r.URL.Path](w, r)
	})
	secure.StartTLS()
	defer secure.Close()
	trusting := client(secure.Client().Transport, secure)
	content, err := trusting.Read(t.Context(), "/secure", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(content); string(got) != "content" || errors.Join(err, content.Close()) != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := trusting.Read(t.Context(), "/plain", nil, 0); !strings.Contains(fmt.Sprint(err), "from HTTPS") {
		t.Errorf("a redirect to HTTP: %v", err)
	}
	if _, err := client(tree.Transport(), secure).Read(t.Context(), "/secure", nil, 0); errors.Is(err, storage.ErrUnavailable) || !strings.Contains(fmt.Sprint(err), "not trusted") {
		t.Errorf("an unknown certificate: %v", err)
	}
}

func TestAFileThatIsCutShortIsAnError(t *testing.T) {
	content, err := client(tree.Transport(), serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		answer(200, "half")(w, r)
	})).Read(t.Context(), "/x", nil, 0)
	if err == nil {
		_, err = io.ReadAll(content)
	}
	if !errors.Is(err, storage.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestAnOldHadoopIsAskedInItsOwnWords(t *testing.T) {
	p := client(tree.Transport(), serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch operation := r.URL.Query().Get("op"); operation {
		case "LISTSTATUS":
			answer(200, `{"FileStatuses":{"FileStatus":[{"pathSuffix":"a","type":"FILE"}]}}`)(w, r)
		case "GETHOMEDIRECTORY":
			answer(200, `{"Path":"/user/alice"}`)(w, r)
		default:
			answer(400, thrown("IllegalArgumentException", `Invalid value for webhdfs parameter "op": No enum constant `+operation))(w, r)
		}
	}))
	if infos, err := p.List(t.Context(), "/"); len(infos) != 1 || infos[0].Base != "a" || err != nil {
		t.Errorf("got %v, %v", infos, err)
	}
	if trash, err := p.TrashRoot(t.Context(), "/x"); trash != "/user/alice/.Trash" || err != nil {
		t.Errorf("got %s, %v", trash, err)
	}
}
