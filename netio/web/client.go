package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/webtransport-go"

	"github.com/tickwire/tickwire/netio"
)

// farewell is how long a closing client waits for its last packets to leave.
const farewell = 50 * time.Millisecond

// Client is a native program's end of a connection to a [Hub]. Like a connected
// UDP socket, it moves one packet a call, and writing never waits.
type Client struct {
	carrier carrier
	outbox  outbox
	stop    context.CancelFunc
	pumped  chan struct{}
	hangUp  func()
}

func newClient(over carrier, hangUp func()) *Client {
	ctx, stop := context.WithCancel(context.Background())
	c := &Client{carrier: over, outbox: newOutbox(outboxSlots), stop: stop, pumped: make(chan struct{}), hangUp: hangUp}
	go func() {
		defer close(c.pumped)
		c.outbox.pump(ctx, over)
	}()
	return c
}

// DialWebSocket connects to a ws or wss URL through an HTTP client, or the default one if that is nil.
func DialWebSocket(ctx context.Context, url string, through *http.Client) (*Client, error) {
	var raw net.Conn
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { raw = got.Conn }})
	ws, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: through})
	if err != nil {
		return nil, err
	}
	if raw == nil {
		return nil, errors.Join(errors.New("the HTTP client does not use an http.Transport"), ws.CloseNow())
	}
	socket := newWebSocket(ws, raw)
	return newClient(socket, socket.close), nil
}

// DialWebTransport connects to an https URL. It trusts the certificates that have
// one of the SHA-256 hashes or, given none, those that secure does, which may be nil.
func DialWebTransport(ctx context.Context, url string, hashes [][]byte, secure *tls.Config) (*Client, error) {
	if len(hashes) > 0 {
		secure = trusting(hashes)
	}
	dialer := &webtransport.Transport{TLSClientConfig: secure, QUICConfig: quicConfig()}
	defer dialer.Close() //nolint:errcheck // It holds nothing once the session is open.
	_, session, err := dialer.Dial(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	return newClient(datagrams{session}, func() {
		select { // QUIC drops the datagrams that are queued at a close, and does not say when they have left
		case <-session.Context().Done():
		case <-time.After(farewell):
		}
		_ = session.CloseWithError(0, "")
	}), nil
}

func trusting(hashes [][]byte) *tls.Config {
	return &tls.Config{
		InsecureSkipVerify: true, // the hash stands in for the chain and the name
		VerifyConnection: func(state tls.ConnectionState) error {
			hash := hashOf(state.PeerCertificates[0])
			if !slices.ContainsFunc(hashes, func(trusted []byte) bool { return bytes.Equal(trusted, hash) }) {
				return errors.New("the server's certificate has none of the trusted hashes")
			}
			return nil
		},
	}
}

// Read waits for a packet, and cuts it to the size of p. Once the connection has
// ended, its error is a [net.ErrClosed].
func (c *Client) Read(p []byte) (int, error) {
	packet, err := c.carrier.read()
	if err != nil {
		return 0, errors.Join(net.ErrClosed, err)
	}
	return copy(p, packet), nil
}

// Write queues a packet, and drops an older one if the network is slow. It fails only if p is too large.
func (c *Client) Write(p []byte) (int, error) {
	if len(p) > netio.MaxDatagram {
		return 0, errNotPacket
	}
	c.outbox.send(p)
	return len(p), nil
}

// Close gives the queued packets a moment to leave, and hangs up.
func (c *Client) Close() error {
	c.stop()
	select {
	case <-c.pumped:
	case <-time.After(farewell):
	}
	c.hangUp()
	<-c.pumped
	return nil
}
