package web

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

// QUIC carries one request and then only datagrams, so its streams get little room.
const (
	maxStreams  = 8
	streamBytes = 16 << 10
)

func quicConfig() *quic.Config {
	return &quic.Config{
		EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true,
		MaxIncomingStreams: maxStreams, MaxIncomingUniStreams: maxStreams,
		InitialStreamReceiveWindow: streamBytes, MaxStreamReceiveWindow: streamBytes,
		InitialConnectionReceiveWindow: 2 * streamBytes, MaxConnectionReceiveWindow: 2 * streamBytes,
		DisablePathMTUDiscovery: true, // every packet fits the smallest path
		KeepAlivePeriod:         10 * time.Second,
	}
}

// Port is a UDP port whose WebTransport sessions become connections of a hub. Each
// datagram is one packet.
type Port struct {
	hub      *Hub
	socket   net.PacketConn
	quic     *quic.Transport
	listener *quic.Listener
	server   *webtransport.Server
	serving  sync.WaitGroup
}

type connKey struct{}

// ListenWebTransport binds addr and serves it, under any path, until [Port.Close].
func (h *Hub) ListenWebTransport(addr string, certificates Certificates) (*Port, error) {
	socket, err := net.ListenPacket("udp", addr)
	if err != nil {
		return nil, err
	}
	t := &Port{hub: h, socket: socket}
	t.quic = &quic.Transport{
		Conn: socket, ConnContext: t.admit,
		// It costs a round trip, and keeps forged addresses from taking places.
		VerifySourceAddress: func(net.Addr) bool { return true },
	}
	t.server = &webtransport.Server{
		H3:          &http3.Server{Handler: http.HandlerFunc(t.upgrade), MaxHeaderBytes: streamBytes},
		CheckOrigin: func(*http.Request) bool { return true }, // upgrade has checked it
	}
	secure := &tls.Config{GetCertificate: certificates.GetCertificate, NextProtos: []string{http3.NextProtoH3}}
	if t.listener, err = t.quic.Listen(secure, quicConfig()); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	t.serving.Go(t.accept)
	return t, nil
}

// Addr returns the address that the port is bound to.
func (t *Port) Addr() netip.AddrPort { return t.socket.LocalAddr().(*net.UDPAddr).AddrPort() }

// admit runs before the TLS handshake, so that the hub's limits cover its cost.
func (t *Port) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	c, err := t.hub.admit(client.RemoteAddr.String(), &t.hub.counters.webTransports)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, c.close)
	return context.WithValue(ctx, connKey{}, c), nil
}

func (t *Port) accept() {
	for {
		accepted, err := t.listener.Accept(context.Background())
		if err != nil {
			return
		}
		c := accepted.Context().Value(connKey{}).(*conn)
		context.AfterFunc(c.ctx, func() { _ = accepted.CloseWithError(0, "") })
		t.serving.Go(func() {
			defer c.close()
			_ = t.server.ServeQUICConn(accepted) // a failure is one client's
		})
	}
}

func (t *Port) upgrade(w http.ResponseWriter, r *http.Request) {
	if !t.hub.checkOrigin(w, r, sameHost) {
		return
	}
	c := r.Context().Value(connKey{}).(*conn)
	if c.carried.Swap(true) {
		http.Error(w, "a connection carries one session", http.StatusTooManyRequests)
		return
	}
	session, err := t.server.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.carry(datagrams{session})
}

// Close ends the port's connections at once. To let goodbyes arrive, close the hub first.
func (t *Port) Close() error {
	err := errors.Join(t.listener.Close(), t.server.Close(), t.quic.Close(), t.socket.Close())
	t.serving.Wait()
	return err
}

// datagrams is the carrier over QUIC.
type datagrams struct{ session *webtransport.Session }

func (d datagrams) read() ([]byte, error) { return d.session.ReceiveDatagram(d.session.Context()) }

func (d datagrams) write(packet []byte) error { return d.session.SendDatagram(packet) }
