package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/governor"
)

func TestAReportedDeviceChangesTheTierForTheClientAndTheMetrics(t *testing.T) {
	// Every device is weak, and no stall of this machine counts.
	never := governor.Limits{Ping: time.Hour, Jitter: time.Hour, Loss: 2}
	game := arena.Game.With(systems.Governor(governor.Config{Strained: never, Poor: never, WeakDevice: 4, Every: 50 * time.Millisecond}))
	r := start(t, game, server.Config{})
	var told []governor.Tier
	for player, skip := range map[string]bool{"measured": false, "unmeasured": true} {
		c, err := remote.Dial(t.Context(), remote.Config{
			URL: r.URL(), Game: game, Player: player, SkipDevice: skip, OnTier: func(tier governor.Tier) { told = append(told, tier) },
		})
		require.NoError(t, err)
		t.Cleanup(func() { _ = c.Close() })
		r.conns = append(r.conns, c)
	}
	r.playUntil(func() bool {
		return len(told) > 0 && min(r.conns[0].Stats().Snapshots, r.conns[1].Stats().Snapshots) > 10
	})

	assert.Equal(t, []governor.Tier{governor.Strained}, told)
	for _, series := range []string{`tickwire_links{tier="good"}`, `tickwire_links{tier="strained"}`, "tickwire_tier_changes_total"} {
		assert.InDelta(t, 1, r.metric(series), 0, series)
	}
}
