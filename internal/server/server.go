// Package server wires a home's server together, and runs it from its first listen to its last reply.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/howdah-dev/howdah/internal/api"
	"github.com/howdah-dev/howdah/internal/auth"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/service"
	"github.com/howdah-dev/howdah/internal/settings"
)

// drainTime is how long requests in hand have to finish when the server stops.
const drainTime = time.Second

// Ready describes a server that has begun to serve.
type Ready struct {
	URL string `json:"url"`
	// LoginLink is set on the first start only.
	LoginLink string `json:"loginLink,omitempty"`
}

// Run serves until ctx ends. Attempts run on after it returns.
func Run(ctx context.Context, h home.Home, config settings.Settings, log *slog.Logger, ready func(Ready)) (err error) {
	release, err := h.HoldServer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, release()) }()
	listener, origin, hosts, err := listen(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // it is closed already, unless the start failed
	operations, err := service.OpenServer(ctx, h, config, log)
	if err != nil {
		return err
	}
	keys, firstStart, keysErr := auth.Open(h.Token())

	// The engine outlasts ctx, so that the requests in hand can still be stored.
	running, stopEngine := context.WithCancel(context.WithoutCancel(ctx))
	defer stopEngine()
	engineDone := make(chan error, 1)
	go func() {
		engineDone <- operations.Run(running)
		stopEngine()
	}()
	address := home.Address{URL: origin + "/oozie", Certificate: config.TLS.Certificate, PID: os.Getpid()}
	if err = errors.Join(keysErr, h.Announce(address)); err == nil {
		status := Ready{URL: address.URL}
		if firstStart {
			status.LoginLink = origin + "/login?code=" + keys.NewLink()
		}
		ready(status)
		err = serve(ctx, running, listener, log, api.New(api.Config{Server: operations, Keys: keys, Log: log, URL: address.URL, Hosts: hosts}))
	}
	stopEngine()
	return errors.Join(err, <-engineDone)
}

func serve(ctx, running context.Context, listener net.Listener, log *slog.Logger, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-running.Done():
	case <-ctx.Done():
		log.Info("stopping; steps that are running go on", "cause", context.Cause(ctx))
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close() // on those that follow a log
	}
	return nil
}

// listen returns the socket, the URL that a client on this machine reaches it by, and the names that it answers to.
func listen(ctx context.Context, config settings.Settings) (listener net.Listener, origin string, hosts []string, err error) {
	address, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, "", nil, fmt.Errorf("listen: %w", err)
	}
	secure := config.TLS.Certificate != ""
	if !address.IP.IsLoopback() && !secure && !config.AllowCleartext {
		return nil, "", nil, fmt.Errorf("listening on %s would let tokens cross the network in clear text; set tls.certificate and tls.key in howdah.yaml, or allow_cleartext: true", config.Listen)
	}
	given, _, _ := net.SplitHostPort(config.Listen)
	hosts = append([]string{"localhost", given}, config.Hosts...)
	if machine, err := os.Hostname(); err == nil && !address.IP.IsLoopback() {
		hosts = append(hosts, machine)
	}
	var certificate tls.Certificate
	if secure {
		if certificate, err = tls.LoadX509KeyPair(config.TLS.Certificate, config.TLS.Key); err != nil {
			return nil, "", nil, fmt.Errorf("tls: %w", err)
		}
		hosts = append(hosts, certificate.Leaf.DNSNames...)
	}
	if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address.String()); err != nil {
		return nil, "", nil, err
	}
	bound, _ := listener.Addr().(*net.TCPAddr)
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	origin = "://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
	if secure {
		return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}), "https" + origin, hosts, nil
	}
	return listener, "http" + origin, hosts, nil
}
