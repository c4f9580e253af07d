package web_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/web"
)

func TestConnectionLastsAsLongAsItsGame(t *testing.T) {
	overEach(t, func(t *testing.T, dial dialer) {
		t.Parallel()
		r := newRig(t, web.Config{Timeout: 2 * time.Second})
		player, playerAddr := r.connect(dial)
		r.Send(playerAddr, sealed)
		stranger, strangerAddr := r.connect(dial)
		r.until(func(s web.Stats) bool {
			_, _ = stranger.Write(hello)
			r.Send(strangerAddr, hello)
			r.Send(playerAddr, sealed)
			time.Sleep(10 * time.Millisecond)
			return open(s) == 1
		})
		r.write(player, sealed)
		assert.Equal(t, playerAddr, r.await(sealed).from, "the older connection is the one that stays")
		r.until(func(s web.Stats) bool { return open(s) == 0 && s.TimedOut == 2 })
	})
}

func TestQUICConnectionThatAsksForNothingIsClosed(t *testing.T) {
	t.Parallel()
	r := newRig(t, web.Config{Timeout: 2 * time.Second})
	conn, err := quic.DialAddr(t.Context(), r.webTransportURL[len("https://"):], &tls.Config{InsecureSkipVerify: true, NextProtos: []string{"h3"}}, nil)
	require.NoError(t, err)
	<-conn.Context().Done()
	assert.EqualValues(t, 1, r.Stats().TimedOut)
}

func TestConnectionsAreBounded(t *testing.T) {
	overEach(t, func(t *testing.T, dial dialer) {
		r := newRig(t, web.Config{MaxConns: 2})
		first, _ := r.connect(overWebSocket)
		r.connect(overWebTransport)
		_, err := dial(r)
		assert.Error(t, err)
		assert.Positive(t, r.Stats().Refused)

		require.NoError(t, first.Close())
		r.until(func(s web.Stats) bool { return open(s) == 1 })
		r.connect(dial)
	})
}

func TestStrangersAreLimitedBySourceAndPlayersAreNot(t *testing.T) {
	t.Parallel()
	r := newRig(t, web.Config{MaxStrangers: 1, Timeout: 3 * time.Second})
	admitted := func(from string) bool {
		request, response := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
		request.RemoteAddr = from
		r.ServeWebSocket(response, request)
		return response.Code != http.StatusServiceUnavailable
	}
	assert.True(t, admitted("[2001:db8::1]:1"))
	assert.False(t, admitted("[2001:db8::2]:2"), "the same /64, though the first has hung up")
	assert.True(t, admitted("[2001:db8:0:1::1]:1"))

	_, player := r.connect(overWebSocket)
	assert.False(t, admitted("127.0.0.1:1"))
	r.until(func(web.Stats) bool {
		r.Send(player, sealed)
		return admitted("127.0.0.1:1")
	})
	assert.Zero(t, r.Stats().TimedOut)
	r.until(func(web.Stats) bool { return admitted("[2001:db8::2]:2") })
}

func TestFloodCostsOnlyItsSender(t *testing.T) {
	r := newRig(t, web.Config{})
	player, playerAddr := r.connect(overWebSocket)
	flooder, _ := r.connectBare(nil)
	r.write(player, sealed)
	<-r.Arrivals()
	for sent := 0; sent < 100_000 && flooder.Write(t.Context(), websocket.MessageBinary, hello) == nil; {
		sent++
	}
	r.until(func(s web.Stats) bool { return s.Flooded == 1 && open(s) == 1 })

	drained := map[bool]int{}
	r.Drain(func(_ time.Duration, from netip.AddrPort, _ []byte) { drained[from == playerAddr]++ })
	assert.Equal(t, map[bool]int{true: 1, false: 16}, drained)
}

func TestPingsCountAsAFlood(t *testing.T) {
	t.Parallel()
	r := newRig(t, web.Config{Timeout: patience})
	ws, _ := r.connectBare(nil)
	ctx := ws.CloseRead(t.Context())
	for ws.Ping(ctx) == nil {
		continue
	}
	r.until(func(s web.Stats) bool { return s.Flooded == 1 })
}

func TestMessageThatCannotBeAPacketEndsTheConnection(t *testing.T) {
	r := newRig(t, web.Config{})
	for kind, size := range map[websocket.MessageType]int{websocket.MessageText: 1, websocket.MessageBinary: 1151} {
		ws, _ := r.connectBare(nil)
		require.NoError(t, ws.Write(t.Context(), kind, make([]byte, size)))
	}
	r.until(func(s web.Stats) bool { return s.Malformed == 2 && open(s) == 0 })
	assert.EqualValues(t, 2, r.Stats().PacketsIn, "the two hellos")
}

func TestOnlyOwnAndListedPagesConnect(t *testing.T) {
	r := newRig(t, web.Config{Origins: []string{"https://portal.example"}})
	connects := func(origin string) (overWebSocket, overWebTransport bool) {
		header := http.Header{"Origin": {origin}}
		ws, _, err := websocket.Dial(t.Context(), r.webSocketURL, &websocket.DialOptions{HTTPHeader: header})
		if overWebSocket = err == nil; overWebSocket {
			_ = ws.CloseNow()
		}
		dialer := webtransport.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
		_, session, err := dialer.Dial(t.Context(), r.webTransportURL, header)
		if overWebTransport = err == nil; overWebTransport {
			_ = session.CloseWithError(0, "")
		}
		return overWebSocket, overWebTransport
	}
	for origin, want := range map[string][2]bool{
		r.webSocketURL:             {true, true},
		"https://portal.example":   {true, true},
		"http://localhost:1":       {false, true}, // WebTransport's port is never the page's
		"http://portal.example":    {false, false},
		"http://localhost.example": {false, false},
		"null":                     {false, false},
		"://":                      {false, false},
	} {
		overWebSocket, overWebTransport := connects(origin)
		assert.Equal(t, want, [2]bool{overWebSocket, overWebTransport}, origin)
	}
}

func TestPlainPageMayNotOpenASecureWebSocket(t *testing.T) {
	hub := web.NewHub(web.Config{})
	defer hub.Close()
	for origin, forbidden := range map[string]bool{"http://game.example": true, "https://game.example": false} {
		request, response := httptest.NewRequest(http.MethodGet, "https://game.example/", nil), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		hub.ServeWebSocket(response, request)
		assert.Equal(t, forbidden, response.Code == http.StatusForbidden, origin)
	}
}
