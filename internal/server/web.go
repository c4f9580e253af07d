package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	playPath = "/play"
	// off is the webtransport setting that disables it.
	off = "off"
	// spareWebConns is room beyond the seats, for handshakes and reconnections.
	spareWebConns = 1024
	maxWebConns   = 1 << 20
	// maxSnapshotPackets is where a snapshot stops, whatever the budget.
	maxSnapshotPackets = 32
)

// listenWeb sets up the ways in other than UDP.
func (s *Server) listenWeb() (err error) {
	config := s.config
	seats := config.Seats * min(config.MaxSessions, maxWebConns/config.Seats)
	s.hub = web.NewHub(web.Config{MaxConns: seats + spareWebConns, Burst: snapshotPackets(s.game), Origins: config.Origins})
	s.held = append(s.held, closerFunc(s.hub.Close))
	addr := config.WebTransport
	switch addr {
	case off:
		return nil
	case "":
		addr = netip.AddrPortFrom(s.socket.Addr().Addr(), 0).String()
	}
	if s.webTransport, err = s.hub.ListenWebTransport(addr, s.certificates); err != nil {
		return fmt.Errorf("webtransport: %w", err)
	}
	s.held = append(s.held, s.webTransport)
	return nil
}

// snapshotPackets returns how many full packets a game's budget lets one snapshot take.
func snapshotPackets(game *ecs.Game) int {
	return min(ecs.Extension[stream.Limits](game).BytesPerSecond/game.Rates().Replicate/transport.MaxPayload, maxSnapshotPackets)
}

// edge says how to play on this process itself.
func (s *Server) edge(r *http.Request) remote.Edge {
	edge := remote.Edge{EdgeAddr: s.config.PublicUDP, WebTransportURL: s.webTransportURL(r), WebSocketURL: webSocketURL(r)}
	if bound := s.socket.Addr(); edge.EdgeAddr == "" && bound.Addr().IsUnspecified() {
		edge.EdgeAddr = net.JoinHostPort(hostname(r), strconv.Itoa(int(bound.Port())))
	} else if edge.EdgeAddr == "" {
		edge.EdgeAddr = bound.String()
	}
	if s.webTransport != nil {
		edge.CertificateHashes = s.certificates.Hashes()
	}
	return edge
}

func hostname(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

// webSocketURL is on the address that r came to, which may be that of a proxy that ends TLS.
func webSocketURL(r *http.Request) string {
	socket := url.URL{Scheme: "ws", Host: r.Host, Path: playPath}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" || r.Header.Get("Origin") == "https://"+r.Host {
		socket.Scheme = "wss"
	}
	return socket.String()
}

// webTransportURL is empty if WebTransport is off.
func (s *Server) webTransportURL(r *http.Request) string {
	if s.webTransport == nil {
		return ""
	}
	bound, host := s.webTransport.Addr(), hostname(r)
	switch {
	case s.config.PublicUDP != "":
		host, _, _ = net.SplitHostPort(s.config.PublicUDP)
	case s.config.TLSCert == "" && bound.Addr().IsLoopback() && web.IsLoopback(host):
		host = bound.Addr().String() // a browser tries only one of localhost's addresses
	}
	return (&url.URL{Scheme: "https", Host: net.JoinHostPort(host, strconv.Itoa(int(bound.Port()))), Path: playPath}).String()
}

// router sends each datagram the way that its client came.
type router struct {
	*netio.Server
	hub *web.Hub
}

func (r *router) Send(to netip.AddrPort, datagram []byte) {
	if web.Owns(to) {
		r.hub.Send(to, datagram)
	} else {
		r.Server.Send(to, datagram)
	}
}
