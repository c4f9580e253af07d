package server

import (
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

func quietLobby(game *ecs.Game, seats int) *lobby {
	log := slog.New(slog.DiscardHandler)
	return newLobby(session.NewHost(session.Config{Logger: log}), game, Config{Seats: seats, MaxSessions: 1, Logger: log})
}

func TestReservationLapsesAndFreesItsSeat(t *testing.T) {
	l := quietLobby(ecs.Define("empty"), 2)
	first, err := l.place(0, "a")
	require.NoError(t, err)
	assert.Equal(t, reservationTime, first.Expires, "the token lasts as long as the seat is held")
	_, err = l.place(10*time.Second, "b")
	require.NoError(t, err)

	l.tidy(reservationTime - time.Second)
	_, err = l.place(reservationTime-time.Second, "c")
	require.ErrorIs(t, err, errNoRoom)

	l.tidy(reservationTime)
	third, err := l.place(reservationTime, "c")
	require.NoError(t, err)
	assert.Equal(t, first.Session, third.Session)
}

func TestSessionEndsWhenNobodyIsOnTheWay(t *testing.T) {
	l := quietLobby(ecs.Define("empty"), 1)
	for _, now := range []time.Duration{0, 10 * time.Second} { // asking again renews the reservation
		_, err := l.place(now, "a")
		require.NoError(t, err)
	}
	opened := l.rooms[0]
	l.tidy(reservationTime)
	require.Len(t, l.rooms, 1)

	l.tidy(reservationTime + 10*time.Second)
	ended, _ := opened.Ended()
	assert.True(t, ended)
	assert.Empty(t, l.rooms)
}

func TestGameThatFailsToStartKeepsItsPanicFromThePlayer(t *testing.T) {
	l := quietLobby(ecs.Define("broken", ecs.OnStart(func(*ecs.World) { panic("secret") })), 1)
	_, err := l.place(0, "a")
	assert.EqualError(t, err, "the game failed to start; see the server's log")
	assert.Empty(t, l.rooms)
}

// boundTo is a listener that only has an address, so that no test listens beyond loopback.
type boundTo struct {
	net.Listener
	ip net.IP
}

func (b boundTo) Addr() net.Addr { return &net.TCPAddr{IP: b.ip} }

func TestLoopbackHostIsNotEnoughOnAPublicListener(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8080/join", nil)
	assert.True(t, (&Server{public: boundTo{ip: net.IPv6loopback}}).isLocal(request))
	assert.False(t, (&Server{public: boundTo{ip: net.IPv4zero}}).isLocal(request))
}
