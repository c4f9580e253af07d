package web_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/netio"
	"github.com/tickwire/tickwire/netio/web"
)

// patience bounds waits that take milliseconds on an idle machine.
const patience = 30 * time.Second

var (
	hello  = []byte{1}    // to a hub, part of a handshake
	sealed = []byte{0x80} // and this, a packet of a game
)

func TestMain(m *testing.M) {
	// gnet starts a pool of workers when it is imported.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

// rig is a hub with both transports on free loopback ports.
type rig struct {
	*web.Hub
	t                             testing.TB
	webSocketURL, webTransportURL string
	hashes                        [][]byte
}

func newRig(t testing.TB, config web.Config) *rig {
	hub, certificates := web.NewHub(config), web.SelfSigned()
	tcp := httptest.NewServer(http.HandlerFunc(hub.ServeWebSocket))
	udp, err := hub.ListenWebTransport("127.0.0.1:0", certificates)
	require.NoError(t, err)
	t.Cleanup(func() {
		hub.Close()
		tcp.Close()
		assert.NoError(t, udp.Close())
	})
	return &rig{hub, t, tcp.URL, "https://" + udp.Addr().String(), certificates.Hashes()}
}

type dialer func(*rig) (*web.Client, error)

func overWebSocket(r *rig) (*web.Client, error) {
	return web.DialWebSocket(r.t.Context(), r.webSocketURL, nil)
}

func overWebTransport(r *rig) (*web.Client, error) {
	return web.DialWebTransport(r.t.Context(), r.webTransportURL, r.hashes, nil)
}

func overEach(t *testing.T, test func(*testing.T, dialer)) {
	t.Parallel()
	t.Run("websocket", func(t *testing.T) { test(t, overWebSocket) })
	t.Run("webtransport", func(t *testing.T) { test(t, overWebTransport) })
}

// connect returns a client and its address in the hub.
func (r *rig) connect(dial dialer) (*web.Client, netip.AddrPort) {
	c, err := dial(r)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	r.write(c, hello)
	return c, r.await(hello).from
}

// connectBare returns a WebSocket with no queue in the way.
func (r *rig) connectBare(options *websocket.DialOptions) (*websocket.Conn, netip.AddrPort) {
	ws, _, err := websocket.Dial(r.t.Context(), r.webSocketURL, options)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = ws.CloseNow() })
	require.NoError(r.t, ws.Write(r.t.Context(), websocket.MessageBinary, hello))
	return ws, r.await(hello).from
}

type arrival struct {
	at   time.Duration
	from netip.AddrPort
}

// await drains, each time that it is told to, until a packet has come.
func (r *rig) await(want []byte) (got arrival) {
	for timeout := time.After(patience); got.at == 0; {
		select {
		case <-r.Arrivals():
		case <-timeout:
			require.FailNow(r.t, "no such packet arrived")
		}
		r.Drain(func(at time.Duration, from netip.AddrPort, packet []byte) {
			if bytes.Equal(packet, want) {
				got = arrival{at, from}
			}
		})
	}
	return got
}

func (r *rig) write(c *web.Client, packet []byte) {
	_, err := c.Write(packet)
	require.NoError(r.t, err)
}

func (r *rig) read(c *web.Client) []byte {
	packet := make([]byte, netio.MaxDatagram)
	n, err := c.Read(packet)
	require.NoError(r.t, err)
	return packet[:n]
}

func (r *rig) until(done func(web.Stats) bool) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return done(r.Stats()) }, patience, time.Millisecond)
}

func open(s web.Stats) int { return s.WebSockets + s.WebTransports }
