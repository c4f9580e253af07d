package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/netio/web"
)

// fallbackDelay is how long UDP has to answer before WebSocket is tried.
const fallbackDelay = 1500 * time.Millisecond

// Transport is a way to carry packets to a server.
type Transport string

// The transports. The zero value means Auto.
const (
	// Auto is UDP, and WebSocket if the handshake gets no answer in 1.5 s.
	Auto         Transport = "auto"
	UDP          Transport = "udp"
	WebSocket    Transport = "websocket"
	WebTransport Transport = "webtransport"
)

// route is an open transport, which moves one packet a call.
type route struct {
	io.ReadWriteCloser
	transport Transport
}

func (c Config) httpClient() *http.Client {
	if c.TLS == nil {
		return http.DefaultClient
	}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.TLS, DisableKeepAlives: true}}
}

func (c Config) open(ctx context.Context, transport Transport, reply JoinReply) (r route, err error) {
	var field string
	switch r.transport = transport; {
	case transport == UDP:
		field = "edgeAddr"
		r.ReadWriteCloser, err = new(net.Dialer).DialContext(ctx, "udp", reply.EdgeAddr)
	case transport == WebSocket && reply.WebSocketURL != "":
		field = "webSocketUrl"
		r.ReadWriteCloser, err = web.DialWebSocket(ctx, reply.WebSocketURL, c.httpClient())
	case transport == WebTransport && reply.WebTransportURL != "":
		field = "webTransportUrl"
		r.ReadWriteCloser, err = web.DialWebTransport(ctx, reply.WebTransportURL, reply.CertificateHashes, c.TLS)
	default:
		return r, fmt.Errorf("the server does not offer the transport %q", transport)
	}
	if err != nil {
		return r, fmt.Errorf("the join reply's %s: %w", field, err)
	}
	return r, nil
}

// connect opens the first route, and for Auto prepares the second.
func (c *Conn) connect(ctx context.Context, config Config, reply JoinReply) (err error) {
	if config.Transport != "" && config.Transport != Auto {
		c.route, err = config.open(ctx, config.Transport, reply)
		return err
	}
	if c.route, err = config.open(ctx, UDP, reply); err == nil {
		c.fallback = &fallback{open: func(ctx context.Context) (route, error) { return config.open(ctx, WebSocket, reply) }}
		return nil
	}
	var second error
	if c.route, second = config.open(ctx, WebSocket, reply); second != nil {
		return errors.Join(err, second)
	}
	return nil
}

// fallback is the WebSocket that takes over a handshake which UDP does not answer.
type fallback struct {
	open   func(context.Context) (route, error)
	due    time.Duration
	cancel context.CancelFunc
	opened chan route // nil until the attempt starts, and closed when it is over
}

// fallBack moves the fallback on without waiting. If it fails, UDP has the rest of the handshake's time.
func (c *Conn) fallBack(now time.Duration) {
	switch f := c.fallback; {
	case f == nil:
	case c.answered.Load() || c.Err() != nil:
		c.dropFallback()
	case f.due == 0:
		f.due = now + fallbackDelay
	case f.opened == nil && now >= f.due:
		f.start()
	case len(f.opened) > 0:
		_ = c.route.Close()
		c.route = <-f.opened
		c.listen()
		c.dropFallback()
	}
}

func (f *fallback) start() {
	ctx, cancel := context.WithCancel(context.Background())
	f.cancel, f.opened = cancel, make(chan route, 1)
	go func() {
		defer close(f.opened)
		if opened, err := f.open(ctx); err == nil {
			f.opened <- opened
		}
	}()
}

func (c *Conn) dropFallback() {
	if f := c.fallback; f != nil && f.opened != nil {
		f.cancel()
		c.background.Go(func() {
			for unused := range f.opened {
				_ = unused.Close()
			}
		})
	}
	c.fallback = nil
}

// Transport returns the transport in use, which is never Auto.
func (c *Conn) Transport() Transport { return c.route.transport }
