package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/netio/web"
)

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

// headStart is how long an edge has to open before the next is tried beside it.
const headStart = 500 * time.Millisecond

// route is an open transport, which moves one packet a call.
type route struct {
	io.ReadWriteCloser
	transport Transport
	edge      Edge
	index     int // of the edge, in the reply
	ended     atomic.Bool
}

func (c Config) httpClient() *http.Client {
	if c.TLS == nil {
		return http.DefaultClient
	}
	return &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.TLS, DisableKeepAlives: true}}
}

func (c Config) open(ctx context.Context, transport Transport, edge Edge) (r *route, err error) {
	var field string
	r = &route{transport: transport, edge: edge}
	switch {
	case transport == UDP:
		field = "edgeAddr"
		r.ReadWriteCloser, err = new(net.Dialer).DialContext(ctx, "udp", edge.EdgeAddr)
	case transport == WebSocket && edge.WebSocketURL != "":
		field = "webSocketUrl"
		r.ReadWriteCloser, err = web.DialWebSocket(ctx, edge.WebSocketURL, c.httpClient())
	case transport == WebTransport && edge.WebTransportURL != "":
		field = "webTransportUrl"
		r.ReadWriteCloser, err = web.DialWebTransport(ctx, edge.WebTransportURL, edge.CertificateHashes, c.TLS)
	default:
		return nil, fmt.Errorf("the server does not offer the transport %q", transport)
	}
	if err != nil {
		return nil, fmt.Errorf("the join reply's %s: %w", field, err)
	}
	return r, nil
}

// openAny returns a route to whichever edge opens soonest. It starts at an index, and after the last edge tries the first.
func (c Config) openAny(ctx context.Context, transport Transport, edges []Edge, start int) (*route, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		winner atomic.Pointer[route]
		tries  sync.WaitGroup
	)
	failures := make([]error, len(edges))
	for i := 0; i < len(edges) && winner.Load() == nil; i++ {
		index, failed := (start+i)%len(edges), make(chan struct{})
		tries.Go(func() {
			opened, err := c.open(ctx, transport, edges[index])
			if failures[i] = err; err != nil {
				close(failed)
				return
			}
			if opened.index = index; !winner.CompareAndSwap(nil, opened) {
				_ = opened.Close()
			}
			cancel()
		})
		select {
		case <-ctx.Done():
		case <-failed:
		case <-time.After(headStart):
		}
	}
	tries.Wait()
	if opened := winner.Load(); opened != nil {
		return opened, nil
	}
	return nil, errors.Join(failures...)
}

// Transport returns the transport in use, which is never Auto.
func (c *Conn) Transport() Transport { return c.route.transport }

// Edge returns the edge in use.
func (c *Conn) Edge() Edge { return c.route.edge }
