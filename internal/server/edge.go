package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/netio/edge"
	"github.com/tickwire/tickwire/netio/web"
)

const (
	beaconPath    = "/beacon"
	maxRouteBytes = 4096
	gatewayTime   = time.Second
)

// Edge binds the addresses of a relay. Its secret file holds the edges' secret, not the cluster's.
func Edge(config Config) (*Process, error) {
	return assemble(config, Hooks{}, func(p *Process) error {
		c := p.config
		if len(c.Gateways) == 0 {
			return errors.New("gateways is empty; an edge needs the URL of a gateway's internal address")
		}
		secret, err := c.secret()
		if err != nil {
			return err
		}
		if err = errors.Join(control.CheckName("region", c.Region), p.listenPublic()); err != nil {
			return err
		}
		cluster := &gateways{urls: c.Gateways, credential: edgeCredential(secret)}
		settings := edge.Config{
			UDP: c.UDP, Secret: edge.Secret(secret), Resolve: cluster.resolve, Certificates: p.certificates, Logger: c.Logger,
			Web: web.Config{Origins: c.Origins},
		}
		if host, _, _ := net.SplitHostPort(c.UDP); c.WebTransport == "" {
			settings.WebTransport = net.JoinHostPort(host, "0")
		} else if c.WebTransport != off {
			settings.WebTransport = c.WebTransport
		}
		relay, err := edge.Listen(settings)
		if err != nil {
			return err
		}
		p.held = append(p.held, relay)
		if relay.Addr().Addr().IsUnspecified() && c.PublicHost == "" {
			return errors.New("udp listens on all addresses, so --public must name the host by which players reach this edge")
		}
		mux := http.NewServeMux()
		mux.HandleFunc("GET "+playPath, relay.ServeWebSocket)
		mux.HandleFunc("GET /healthz", health(func(context.Context) error { return nil }))
		mux.HandleFunc("GET "+beaconPath, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
			w.Header().Set("Cache-Control", "no-store")
			w.WriteHeader(http.StatusNoContent)
		})
		p.serve(p.public, mux)
		p.tasks = append(p.tasks, relay.Run)
		p.background(func(ctx context.Context) { p.announce(ctx, cluster, relay) })
		return p.serveAdmin(http.NewServeMux(), func(_ context.Context, page metricsPage) { page.edge(relay.Stats()) })
	})
}

// announce sends an edge's heartbeats until ctx ends.
func (p *Process) announce(ctx context.Context, cluster *gateways, relay *edge.Relay) {
	p.config.Logger.Info("relaying", "region", p.config.Region, "udp", relay.Addr().String(), "http", p.URL())
	beats := time.NewTicker(control.HeartbeatPeriod)
	defer beats.Stop()
	for failing := false; ; {
		_, err := cluster.call(ctx, http.MethodPut, "/edges", p.describeEdge(relay))
		if err != nil && !failing && ctx.Err() == nil {
			p.config.Logger.Warn("no gateway takes this edge's heartbeat; flows go on", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-beats.C:
		}
	}
}

func (p *Process) describeEdge(relay *edge.Relay) gateway.EdgeReport {
	public := func(bound netip.AddrPort) string {
		if p.config.PublicHost == "" {
			return bound.String()
		}
		return net.JoinHostPort(p.config.PublicHost, strconv.Itoa(int(bound.Port())))
	}
	base := p.scheme() + "://" + public(p.public.Addr().(*net.TCPAddr).AddrPort())
	report := gateway.EdgeReport{
		Region: p.config.Region, BeaconURL: base + beaconPath,
		Edge: remote.Edge{EdgeAddr: public(relay.Addr()), WebSocketURL: "ws" + strings.TrimPrefix(base, "http") + playPath},
	}
	if addr, hashes := relay.WebTransport(); addr.IsValid() {
		report.WebTransportURL, report.CertificateHashes = "https://"+public(addr)+playPath, hashes
	}
	return report
}

// gateways is an edge's only way into its cluster. It keeps to one gateway for as long as that answers.
type gateways struct {
	urls       []string
	credential string
	current    atomic.Uint32
}

// direct ignores proxy settings, which are for the way out of a cluster.
var direct = &http.Client{Timeout: gatewayTime, Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

// call returns the body of an answer, or nil for a 404.
func (g *gateways) call(ctx context.Context, method, path string, body any) (answer []byte, err error) {
	for range g.urls {
		at := g.current.Load()
		if answer, err = g.ask(ctx, method, strings.TrimSuffix(g.urls[int(at)%len(g.urls)], "/")+path, body); err == nil {
			break
		}
		g.current.CompareAndSwap(at, at+1)
	}
	return answer, err
}

func (g *gateways) ask(ctx context.Context, method, url string, body any) ([]byte, error) {
	var text []byte
	if body != nil {
		text = []byte(control.Encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+g.credential)
	response, err := direct.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err = io.ReadAll(io.LimitReader(response.Body, maxRouteBytes))
	switch {
	case response.StatusCode == http.StatusNotFound && method == http.MethodGet:
		return nil, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("%s answered %s: %s", url, response.Status, bytes.TrimSpace(text))
	}
	return text, err
}

func (g *gateways) resolve(ctx context.Context, handle string) (paths []netip.AddrPort, _ error) {
	region, session, _ := strings.Cut(handle, "/")
	answer, err := g.call(ctx, http.MethodGet, "/routes/"+url.PathEscape(region)+"/"+url.PathEscape(session), nil)
	if answer == nil {
		return nil, err
	}
	var route gateway.RouteReply
	if err = json.Unmarshal(answer, &route); err != nil {
		return nil, err
	}
	for _, path := range route.Paths {
		addr, failure := net.ResolveUDPAddr("udp", path)
		if err = failure; err == nil {
			paths = append(paths, netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()))
		}
	}
	if len(paths) > 0 {
		return paths, nil
	}
	return nil, err
}
