package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/session/sessiontest"
)

type delivery struct {
	key string
	Result
}

// backend returns the URL of a server that takes results, and every request that it gets.
func backend(t *testing.T) (string, chan delivery) {
	deliveries := make(chan delivery, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		got := delivery{key: r.Header.Get("Idempotency-Key")}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&got.Result))
		deliveries <- got
	}))
	t.Cleanup(server.Close)
	return server.URL, deliveries
}

func TestOneResultAcrossCrashesAndADeploy(t *testing.T) {
	match := sessiontest.New(t, Game, sessiontest.Config{
		Link: "rtt=60ms,loss=1%", Settings: `{"LobbySeconds": 3, "StormSeconds": 40}`,
	})
	for range 24 {
		match.Join(client.BotOf(bot))
	}
	squadsLeft := func(most uint8) func() bool {
		return func() bool { return status(match.World()).Squads <= most }
	}
	match.Run(2 * time.Second)
	require.False(t, fighting(match.World()))
	require.EqualValues(t, 6, status(match.World()).Squads)

	match.RunUntil(time.Minute, squadsLeft(5))
	require.False(t, match.World().Joinable())
	checkpoint := match.Checkpoint()
	match.Run(2 * time.Second)
	match.Crash()
	match.Run(2 * time.Second)
	match.Restore(checkpoint)
	match.Run(2 * time.Second)
	match.Migrate(100 * time.Millisecond)

	// The server dies again just after it has stored the result, and the ending is played twice.
	match.RunUntil(time.Minute, squadsLeft(2))
	require.Empty(t, sessiontest.Posted[Result](match))
	checkpoint = match.Checkpoint()
	match.RunUntil(time.Minute, squadsLeft(1))
	first := sessiontest.Posted[Result](match)["result"]
	match.Crash()
	match.Restore(checkpoint)
	match.RunUntil(time.Minute, squadsLeft(1))
	match.Run(3 * time.Second)

	url, deliveries := backend(t)
	for key, result := range sessiontest.Posted[Result](match) {
		require.NoError(t, tickwire.Webhook[Result](url)(t.Context(), key, result))
	}
	require.Len(t, deliveries, 1)
	assert.Equal(t, delivery{"result", first}, <-deliveries)
	assert.Len(t, first.Winners, 4)
	for _, player := range match.Players() {
		assert.Contains(t, player.Outcome(), "wins")
		assert.GreaterOrEqual(t, player.Stats().Resumes, uint64(2))
		assert.Zero(t, player.Stats().Desyncs)
	}
}

func TestAMatchReplaysExactly(t *testing.T) {
	match := sessiontest.New(t, Game, sessiontest.Config{Seats: 24, Link: "rtt=100ms,jitter=10ms,loss=2%"})
	replay := match.Record()
	for range 24 {
		match.Join(client.BotOf(bot))
	}
	match.Run(15 * time.Second)
	require.True(t, fighting(match.World()), "a full lobby does not wait")
	replay.Verify()
}
