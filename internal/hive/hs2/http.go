package hs2

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/howdah-dev/howdah/internal/hive/link"
)

// web is the HTTP transport: one POST for each call. Thrift's own hides the status, which says whether to try again.
type web struct {
	Config
	url    string
	client *http.Client
}

func newWeb(config Config, secured *tls.Config) *web {
	jar, _ := cookiejar.New(nil) // it never fails
	w := &web{Config: config, url: "http://", client: &http.Client{
		Jar:           jar,
		Transport:     &http.Transport{TLSClientConfig: secured, TLSHandshakeTimeout: 30 * time.Second, DialContext: (&net.Dialer{Timeout: 30 * time.Second}).DialContext},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if secured != nil {
		w.url = "https://"
	}
	w.url += config.URL.Address() + "/" + strings.TrimPrefix(config.URL.Options["httpPath"], "/")
	return w
}

func (w *web) Close() { w.client.CloseIdleConnections() }

func (w *web) Call(ctx context.Context, method string, args, result thrift.TStruct) (meta thrift.ResponseMeta, err error) {
	var calls thrift.TStandardClient
	body := thrift.NewTMemoryBuffer()
	if err := calls.Send(ctx, thrift.NewTBinaryProtocolConf(body, nil), 1, method, args); err != nil {
		return meta, err
	}
	request, err := w.request(ctx, body.Bytes())
	if err != nil {
		return meta, err
	}
	response, err := w.client.Do(request)
	if err != nil {
		return meta, link.Classify(err)
	}
	defer func() { _ = response.Body.Close() }()
	switch refusal := fmt.Errorf("%s answers %s", w.url, response.Status); response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return meta, fmt.Errorf("%w: %w", fs.ErrPermission, refusal)
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return meta, link.Unavailable(refusal)
	default:
		return meta, fmt.Errorf("%w; see that the URL's httpPath is right", refusal)
	}
	err = calls.Recv(context.WithoutCancel(ctx), thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(response.Body), nil), 1, method, result)
	_, _ = io.CopyN(io.Discard, response.Body, 1) // reaching the end keeps the connection
	return meta, link.Classify(err)
}

func (w *web) request(ctx context.Context, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-thrift")
	request.Header.Set("X-XSRF-HEADER", "true")
	if token, ok := w.token(); ok {
		request.Header.Set("X-Hive-Delegation-Token", token.URLString())
	} else if principal := w.URL.Options["principal"]; principal != "" {
		proof, err := w.negotiate(ctx, principal)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Negotiate "+base64.StdEncoding.EncodeToString(proof))
	} else {
		request.SetBasicAuth(w.user(), w.password())
	}
	for option, value := range w.URL.Options {
		if name, ok := strings.CutPrefix(option, headerPrefix); ok {
			request.Header.Set(name, value)
		}
	}
	return request, nil
}

func (w *web) negotiate(ctx context.Context, principal string) ([]byte, error) {
	ticket, err := w.Kerberos.ServiceTicket(ctx, link.ServiceName(principal, w.URL.Host()))
	if err != nil {
		return nil, err
	}
	token, err := spnego.NewKRB5TokenAPREQ(ticket.Client, ticket.Ticket, ticket.Key, nil, nil)
	if err != nil {
		return nil, err
	}
	return token.Marshal()
}
