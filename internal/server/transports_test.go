package server_test

import (
	"net"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

var transports = []remote.Transport{remote.UDP, remote.WebSocket, remote.WebTransport}

// bot adds an arena bot whose handshake has not begun.
func (r *running) bot(config remote.Config) *remote.Conn {
	config.URL, config.Game, config.Bot, config.SkipDevice = r.URL(), arena.Game, client.BotOf(arena.Bot), true
	config.Player = "over " + string(config.Transport)
	c, err := remote.Dial(r.t.Context(), config)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	r.conns = append(r.conns, c)
	return c
}

// playOn runs until every client has had that many more snapshots, and inputs applied.
func (r *running) playOn(snapshots uint64) {
	for _, c := range r.conns {
		r.playUntil(c.Joined)
	}
	goals := map[*remote.Conn][2]uint64{}
	for _, c := range r.conns {
		goals[c] = [2]uint64{c.Stats().Snapshots + snapshots, c.Applied()}
	}
	for c, goal := range goals {
		r.playUntil(func() bool { return c.Stats().Snapshots >= goal[0] && c.Applied() > goal[1] })
		assert.NoError(r.t, c.Err(), c.Transport())
		assert.Zero(r.t, c.Stats().Desyncs, c.Transport())
	}
}

func (r *running) counters() server.Status {
	status, err := r.Status(r.t.Context())
	require.NoError(r.t, err)
	return status
}

func TestEveryTransportPlaysInOneSessionAndWaitsOutAShutdown(t *testing.T) {
	t.Parallel()
	s := start(t, arena.Game, server.Config{})
	for _, over := range transports {
		assert.Equal(t, over, s.bot(remote.Config{Transport: over}).Transport())
	}
	s.playOn(40)
	status := s.counters()
	assert.Equal(t, []int{1, 3, 1, 1}, []int{status.Sessions, status.Players, status.Web.WebSockets, status.Web.WebTransports})

	s.stop()
	for _, c := range s.conns {
		s.playUntil(func() bool { return c.State() == client.Reconnecting })
		assert.NoError(t, c.Err(), c.Transport())
	}
}

func TestLeavingFreesTheConnection(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	for _, over := range transports {
		c := s.bot(remote.Config{Transport: over})
		s.playUntil(c.Joined)
		require.NoError(t, c.Close())
		s.playUntil(func() bool {
			status := s.counters()
			return status.Players+status.Web.WebSockets+status.Web.WebTransports == 0
		})
	}
}

func TestClientFallsBackOnlyWhereUDPIsBlocked(t *testing.T) {
	t.Parallel()
	firewall, err := net.ListenPacket("udp", anyPort) // takes datagrams and never answers
	require.NoError(t, err)
	defer func() { _ = firewall.Close() }()
	blocked := start(t, arena.Game, server.Config{PublicUDP: firewall.LocalAddr().String()})
	open := start(t, arena.Game, server.Config{})

	direct := open.bot(remote.Config{})
	open.playUntil(direct.Joined)
	fallen := blocked.bot(remote.Config{})
	assert.Equal(t, remote.UDP, fallen.Transport())
	blocked.conns = append(blocked.conns, direct)
	blocked.playOn(5)
	assert.Equal(t, remote.WebSocket, fallen.Transport())
	assert.Equal(t, remote.UDP, direct.Transport())
}

func TestJoinReplyLeadsBackTheWayItWasAsked(t *testing.T) {
	s := start(t, arena.Game, server.Config{AllowGuests: true})
	for _, way := range []struct {
		headers                 []string
		webSocket, webTransport string
	}{
		{[]string{"Host", "localhost:8080"}, "ws://localhost:8080/play", "https://127.0.0.1:"},
		{[]string{"Host", "game.example"}, "ws://game.example/play", "https://game.example:"},
		{[]string{"Host", "game.example", "X-Forwarded-Proto", "https"}, "wss://game.example/play", "https://game.example:"},
		{[]string{"Host", "game.example", "Origin", "https://game.example"}, "wss://game.example/play", "https://game.example:"},
	} {
		_, answer := s.request(http.MethodPost, s.URL()+"/join", joinBody("p1"), way.headers...)
		assert.Contains(t, answer, `"webSocketUrl":"`+way.webSocket+`"`)
		assert.Contains(t, answer, `"webTransportUrl":"`+way.webTransport)
		assert.Regexp(t, `"certificateHashes":\["[\w+/]{43}=","[\w+/]{43}="\]`, answer)
	}
}

func TestWebTransportCanBeTurnedOff(t *testing.T) {
	s := start(t, arena.Game, server.Config{WebTransport: "off"})
	_, answer := s.request(http.MethodPost, s.URL()+"/join", joinBody("p1"))
	assert.NotContains(t, answer, "webTransportUrl")
	assert.NotContains(t, answer, "certificateHashes")
	_, err := remote.Dial(t.Context(), remote.Config{URL: s.URL(), Game: arena.Game, Player: "p1", Transport: remote.WebTransport})
	assert.ErrorContains(t, err, `does not offer the transport "webtransport"`)
}

func TestBadWebSettingsNameTheirCause(t *testing.T) {
	reply, err := start(t, arena.Game, server.Config{}).join("p1")
	require.NoError(t, err)
	taken, err := url.Parse(reply.WebTransportURL)
	require.NoError(t, err)
	for cause, config := range map[string]server.Config{
		"webtransport: listen udp " + taken.Host: {WebTransport: taken.Host},
		"must be set together":                   {TLSCert: "cert.pem"},
		"tls_cert and tls_key: open cert.pem":    {TLSCert: "cert.pem", TLSKey: "key.pem"},
		`origins has "example.com"`:              {Origins: []string{"example.com"}},
		`origins has "https://example.com/"`:     {Origins: []string{"https://example.com/"}},
	} {
		config.HTTP, config.UDP, config.Admin = anyPort, anyPort, anyPort
		_, err := server.Listen(arena.Game, config)
		assert.ErrorContains(t, err, cause)
	}
}
