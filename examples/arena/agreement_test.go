package arena_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestShotsHitWhatTheShooterSawUpToTheCap(t *testing.T) {
	agreement := func(link string) float64 {
		m := sessiontest.New(t, arena.Game, sessiontest.Config{Seed: 1, Link: link})
		for range 30 {
			m.Join(client.BotOf(arena.Bot))
		}
		m.Run(3 * time.Second)
		m.Shots()
		m.Run(15 * time.Second)
		shots := m.Shots()
		require.Greater(t, shots.Scored, 100, link)
		return shots.Agreement()
	}
	for _, link := range []string{"rtt=20ms", "rtt=100ms", "rtt=180ms"} {
		assert.GreaterOrEqual(t, agreement(link), 0.99, link)
	}
	assert.Less(t, agreement("rtt=400ms"), 0.8)
}
