package web

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/netio"
)

// sendBufferBytes bounds what TCP has in flight to a client: about 100 kB/s at a round trip of 300 ms.
const sendBufferBytes = 32 << 10

var errNotPacket = errors.New("the message is not a packet")

// ServeWebSocket is an HTTP/1.1 handler that makes its request a connection of
// the hub. Each binary message is one packet.
func (h *Hub) ServeWebSocket(w http.ResponseWriter, r *http.Request) {
	if !h.checkOrigin(w, r, sameOrigin) {
		return
	}
	c, err := h.admit(r.RemoteAddr, &h.counters.webSockets)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer c.close()
	hijacked := &hijacker{ResponseWriter: w}
	ws, err := websocket.Accept(hijacked, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // of the origin, which has been checked
		OnPingReceived:     func(context.Context, []byte) bool { return c.withinRate() },
		OnPongReceived:     func(context.Context, []byte) { c.withinRate() },
	})
	if err != nil {
		return // Accept has answered
	}
	socket := newWebSocket(ws, hijacked.conn)
	context.AfterFunc(c.ctx, socket.close)
	c.carry(socket)
}

// hijacker remembers the connection that an upgrade takes over.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}

// webSocket is the carrier over TCP.
type webSocket struct {
	ws        *websocket.Conn
	raw       net.Conn // beneath TLS
	awaitRoom func() error
	limited   io.LimitedReader
	message   bytes.Buffer
}

func newWebSocket(ws *websocket.Conn, raw net.Conn) *webSocket {
	if secure, ok := raw.(*tls.Conn); ok {
		raw = secure.NetConn()
	}
	s := &webSocket{ws: ws, raw: raw, awaitRoom: func() error { return nil }}
	if tcp, ok := raw.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBufferBytes) // only freshness depends on it
		s.awaitRoom = limitUnsent(tcp)
	}
	return s
}

func (s *webSocket) read() ([]byte, error) {
	kind, message, err := s.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, errNotPacket
	}
	s.limited = io.LimitedReader{R: message, N: netio.MaxDatagram + 1}
	s.message.Reset()
	_, err = s.message.ReadFrom(&s.limited)
	return s.message.Bytes(), err
}

// write returns once the kernel wants more, so that packets wait where newer ones can replace them.
func (s *webSocket) write(packet []byte) error {
	if err := s.ws.Write(context.Background(), websocket.MessageBinary, packet); err != nil {
		return err
	}
	return s.awaitRoom()
}

// close starts at the bottom, since the farewells of TLS wait for a stalled peer.
func (s *webSocket) close() {
	_ = s.raw.Close()
	_ = s.ws.CloseNow()
}
