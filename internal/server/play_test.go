package server_test

import (
	"math/rand/v2"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
	"github.com/tickwire/tickwire/internal/load"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestBotsPlayWithoutDesync(t *testing.T) {
	for _, plan := range []load.Plan{
		{Game: arena.Game, Bot: client.BotOf(arena.Bot)},
		{Game: crowd.New(crowd.Generate(1)), Bot: client.BotOf(crowd.Bot)},
	} {
		t.Run(plan.Game.Name(), func(t *testing.T) {
			t.Parallel()
			s := start(t, plan.Game, server.Config{Seats: 4})
			plan.Players, plan.Link = 6, link.Spec{RTT: 40 * time.Millisecond, Loss: 0.02}
			plan.Duration = 2 * time.Second // checksums come every second
			report, err := load.Bots(t.Context(), s.URL(), plan, nil)
			require.NoError(t, err)

			assert.Equal(t, 6, report.Joined)
			assert.Equal(t, 2, report.Sessions)
			assert.Zero(t, report.Disconnects)
			assert.Zero(t, report.Desyncs)
			assert.Positive(t, report.DownBytes)
			assert.Positive(t, report.UpBytes)
			assert.Zero(t, s.metric("tickwire_resyncs_total"))
			s.playUntil(func() bool { return s.metric("tickwire_sessions") == 0 })
			assert.Positive(t, s.metric("tickwire_entity_records_total"), "counters outlive their sessions")
		})
	}
}

func TestClientOfAnotherBuildIsToldWhy(t *testing.T) {
	type Shield struct{ Charge uint8 }
	s := start(t, arena.Game, server.Config{})
	config := remote.Config{URL: s.URL(), Game: arena.Game.With(ecs.Component[Shield]()), Player: "a"}
	_, err := remote.Dial(t.Context(), config)
	assert.ErrorContains(t, err, "the client is of another build")

	// A join that names no version is placed, and then the handshake tells.
	reply, err := s.join("a")
	require.NoError(t, err)
	c, err := remote.Connect(t.Context(), config, reply)
	require.NoError(t, err)
	defer func() { _ = c.Close() }()
	s.conns = append(s.conns, c)
	s.playUntil(func() bool { return c.Err() != nil })
	assert.ErrorIs(t, c.Err(), transport.WrongSchema)
}

func TestJoiningAgainReplacesTheConnection(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	old, again := s.seat("a"), s.seat("a")
	s.playUntil(func() bool { return old.Err() != nil })
	assert.ErrorIs(t, old.Err(), transport.Replaced)
	assert.NoError(t, again.Err())
	assert.EqualValues(t, 1, s.metric("tickwire_players"))
}

func TestJunkIsCountedWhilePlayersGoOn(t *testing.T) {
	const bursts, perBurst = 20, 50
	s := start(t, arena.Game, server.Config{})
	player := s.seat("a")
	reply, err := s.join("b")
	require.NoError(t, err)
	socket, err := net.Dial("udp", reply.EdgeAddr)
	require.NoError(t, err)
	defer func() { _ = socket.Close() }()

	random := rand.NewChaCha8([32]byte{})
	for burst := 1; burst <= bursts; burst++ {
		for range perBurst {
			junk := make([]byte, 1+random.Uint64()%1400)
			_, _ = random.Read(junk)
			_, err := socket.Write(junk)
			require.NoError(t, err)
		}
		// Waiting for each burst keeps a slow machine's kernel from dropping any.
		s.playUntil(func() bool { return s.metric("tickwire_datagrams_dropped_total") >= float64(burst*perBurst) })
		seen := player.Stats().Snapshots
		s.playUntil(func() bool { return player.Stats().Snapshots > seen })
	}
	assert.NoError(t, player.Err())
	assert.Zero(t, player.Stats().Desyncs)
}

func TestHealthIsPublicAndMetricsAreNot(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	status, answer := s.request(http.MethodGet, s.URL()+"/healthz", "")
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, "ok\n", answer)
	status, _ = s.request(http.MethodGet, s.URL()+"/metrics", "")
	assert.Equal(t, http.StatusNotFound, status)
}
