package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

func joinBody(player string) string { return `{"experienceId":"arena","playerId":"` + player + `"}` }

func TestSessionsFillBeforeAnotherOpens(t *testing.T) {
	s := start(t, arena.Game, server.Config{Seats: 2, MaxSessions: 2})
	first := s.seat("a").SessionID
	var sessions []string
	for _, player := range []string{"b", "c", "d", "a"} {
		reply, err := s.join(player)
		require.NoError(t, err)
		sessions = append(sessions, reply.SessionID)
	}
	second := sessions[1]
	assert.NotEqual(t, first, second)
	assert.Equal(t, []string{first, second, second, first}, sessions)

	status, answer := s.request(http.MethodPost, s.URL()+"/join", joinBody("e"))
	assert.Equal(t, http.StatusAccepted, status)
	assert.Contains(t, answer, `"waitingFor":"room"`)
}

func TestGuestsJoinOnlyFromThisMachine(t *testing.T) {
	closed, open := start(t, arena.Game, server.Config{}), start(t, arena.Game, server.Config{AllowGuests: true})
	post := func(s *running, header ...string) int {
		status, _ := s.request(http.MethodPost, s.URL()+"/join", joinBody("p1"), header...)
		return status
	}
	for _, header := range [][]string{nil, {"Host", "localhost:8080"}, {"Host", "[::1]:8080"}, {"Origin", closed.URL()}} {
		assert.Equal(t, http.StatusOK, post(closed, header...), header)
	}
	for _, header := range [][]string{
		{"Host", "game.example"}, {"Host", "localhost.example"}, {"Host", "192.0.2.1"},
		{"Origin", "http://game.example"}, {"Origin", "null"},
		{"Forwarded", "for=127.0.0.1"}, {"X-Forwarded-For", "127.0.0.1"}, {"X-Forwarded-Proto", ""},
		{"X-Original-Forwarded-For", "192.0.2.1"}, {"X-Real-IP", "192.0.2.1"}, {"Via", "1.1 proxy"},
	} {
		assert.Equal(t, http.StatusUnauthorized, post(closed, header...), header)
		assert.Equal(t, http.StatusOK, post(open, header...), header)
	}
}

func TestRefusedJoinOpensNoSession(t *testing.T) {
	s := start(t, arena.Game, server.Config{})
	status, answer := s.request(http.MethodPost, s.URL()+"/join", `{"experienceId":"chess","playerId":"p1"}`)
	assert.Equal(t, http.StatusNotFound, status)
	assert.Contains(t, answer, `no experience \"chess\"`)
	assert.Zero(t, s.metric("tickwire_sessions"))
}

func TestJoinReplyNamesThePublicAddress(t *testing.T) {
	reply, err := start(t, arena.Game, server.Config{PublicUDP: "play.example:7000"}).join("Zoë")
	require.NoError(t, err)
	assert.Equal(t, "play.example:7000", reply.EdgeAddr)
}

func TestGuestsHaveTheirOwnIDs(t *testing.T) {
	seated := make(chan string, 1)
	game := ecs.Define("names", ecs.OnJoin(func(_ *ecs.World, seat *ecs.Seat) { seated <- seat.Player() }))
	s := start(t, game, server.Config{})
	s.playUntil(s.dial(game, "p1").Joined)
	assert.Equal(t, "guest:p1", <-seated)
}
