package webhdfs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

const (
	longestError = 1 << 20
	longestReply = 256 << 20
)

// request is one operation. Its content goes only to where the NameNode redirects it.
type request struct {
	method, operation, name string
	query                   url.Values
	content                 []byte
}

// errElsewhere marks a NameNode that did nothing, where another might.
var errElsewhere = fmt.Errorf("try another NameNode: %w", storage.ErrUnavailable)

// call decodes the reply, if there is one, into result.
func (p *Protocol) call(ctx context.Context, r request, result any) error {
	response, err := p.send(ctx, r)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it is only read
	reply, err := io.ReadAll(io.LimitReader(response.Body, longestReply))
	if err != nil {
		return tree.Unreachable(ctx, "WebHDFS at "+response.Request.URL.Host, err)
	}
	if len(reply) > 0 && json.Unmarshal(reply, &result) != nil {
		return fmt.Errorf("the reply of %s is not WebHDFS's, or is larger than the limit of %d MiB", response.Request.URL.Host, longestReply>>20)
	}
	return nil
}

// send returns a response that is a success.
func (p *Protocol) send(ctx context.Context, r request) (*http.Response, error) {
	response, err := p.askActive(ctx, r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		if r.content == nil {
			return response, nil
		}
		_ = response.Body.Close()
		return nil, errors.New("the NameNode did not say where to write")
	}
	_ = response.Body.Close() // a redirect has none
	from := response.Request.URL
	to, err := response.Location()
	if err != nil || to.Scheme != "https" && to.Scheme != from.Scheme {
		return nil, fmt.Errorf("%s redirects to no address, or from HTTPS to one that is not", from.Host)
	}
	// A DataNode goes by the token in the address. Only a gateway that redirects to itself gets our ticket again.
	response, err = p.exchange(ctx, r.method, to, r.content, to.Scheme == from.Scheme && to.Host == from.Host)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s redirects once more", to.Host)
	}
	return response, err
}

func (p *Protocol) askActive(ctx context.Context, r request) (*http.Response, error) {
	query, err := p.identity(ctx)
	if err != nil {
		return nil, err
	}
	query.Set("op", r.operation)
	maps.Copy(query, r.query)
	// The server reads "+" as a space and ";" as the start of a parameter, so all that can be escaped is.
	escape := strings.NewReplacer("+", "%20", "%2F", "/").Replace
	address := url.URL{Scheme: p.scheme, Path: "/webhdfs/v1" + r.name, RawQuery: escape(query.Encode())}
	address.RawPath = escape(url.QueryEscape(address.Path))
	var failures []string
	first := int(p.active.Load())
	for i := range p.hosts {
		index := (first + i) % len(p.hosts)
		address.Host = p.hosts[index]
		response, err := p.exchange(ctx, r.method, &address, nil, true)
		if !errors.Is(err, storage.ErrUnavailable) {
			p.active.Store(int32(index))
			return response, err
		}
		failures = append(failures, err.Error())
		// A change that may have been made is not sent twice: the second would fail as if its file were missing.
		if r.method != http.MethodGet && !errors.Is(err, errElsewhere) {
			p.active.Store(int32((index + 1) % len(p.hosts)))
			break
		}
	}
	return nil, tree.Because(storage.ErrUnavailable, strings.Join(failures, "; "))
}

// identity returns the parameters that say who is asking.
func (p *Protocol) identity(ctx context.Context) (url.Values, error) {
	if token, held := p.site.HeldToken(ctx, p.tokenService); held {
		return url.Values{"delegation": {token.URLString()}}, nil
	}
	if !p.site.Secure() {
		user, err := dfs.ActingUser(p.site, p.user)
		return url.Values{"user.name": {user}}, err
	}
	own, err := dfs.ActingUser(p.site, "")
	if p.user == "" || p.user == own {
		return url.Values{}, err
	}
	return url.Values{"doas": {p.user}}, err
}

func (p *Protocol) negotiate(ctx context.Context, request *http.Request) error {
	ticket, err := p.site.ServiceTicket(ctx, "HTTP/"+strings.ToLower(request.URL.Hostname()))
	if err != nil {
		return dfs.OwnFailure(err)
	}
	opening, err := spnego.NewNegTokenInitKRB5(ticket.Client, ticket.Ticket, ticket.Key)
	if err != nil {
		return err
	}
	token, err := (&spnego.SPNEGOToken{Init: true, NegTokenInit: opening}).Marshal()
	request.Header.Set("Authorization", "Negotiate "+base64.StdEncoding.EncodeToString(token))
	return err
}

// exchange returns a response that is a success or a redirect.
func (p *Protocol) exchange(ctx context.Context, method string, address *url.URL, content []byte, withTicket bool) (*http.Response, error) {
	server := "WebHDFS at " + address.Host
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("%s is no valid address", server) // the error would quote a token
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set(cmp.Or(p.site.Conf.Get("dfs.webhdfs.rest-csrf.custom-header"), "X-XSRF-HEADER"), `""`)
	if withTicket && p.site.Secure() && !address.Query().Has("delegation") {
		if err := p.negotiate(ctx, request); err != nil {
			return nil, err
		}
	}
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		failure := tree.Unreachable(ctx, server, err)
		if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" && ctx.Err() == nil {
			failure = tree.Because(errElsewhere, failure.Error())
		}
		return nil, failure
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }() // it is only read
	return nil, refusal(server, response)
}

func refusal(server string, response *http.Response) error {
	var reply struct {
		RemoteException struct{ Exception, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, longestError)).Decode(&reply) // a proxy's page has no exception
	thrown, status := reply.RemoteException, response.StatusCode
	text := server + " answered " + response.Status
	switch {
	// A standby that is shown a token names its state only in the message.
	case thrown.Exception == "StandbyException" || thrown.Exception == "SecurityException" && strings.Contains(thrown.Message, "StandbyException"):
		return tree.Because(errElsewhere, server+" is on standby")
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		if thrown.Exception != "" {
			// HttpFS gives this status to exceptions of every kind.
			err := dfs.Exception(thrown.Exception, thrown.Message)
			if errors.Unwrap(err) != nil {
				return err
			}
			text += ": " + err.Error()
		}
		return tree.Because(storage.ErrUnavailable, text)
	case status == http.StatusBadRequest && strings.Contains(thrown.Message, "No enum constant"):
		return tree.Because(errors.ErrUnsupported, thrown.Message)
	case thrown.Exception != "":
		return dfs.Exception(thrown.Exception, thrown.Message)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return tree.Because(fs.ErrPermission, text)
	}
	return errors.New(text)
}
