package arena

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestBotsFightOnThroughMigrationsAndACrash(t *testing.T) {
	m := sessiontest.New(t, Game.With(LineOfSight), sessiontest.Config{Link: "rtt=60ms,jitter=5ms,loss=1%"})
	for range 30 {
		m.Join(client.BotOf(Bot))
	}
	m.Run(4 * time.Second)
	checkpoint := m.Checkpoint()
	var settled sessiontest.Shots
	for range 4 {
		m.Migrate(80 * time.Millisecond)
		m.Run(300*time.Millisecond + m.Period)
		m.Shots() // those aimed before the move have no history to be judged by
		m.Run(2 * time.Second)
		shots := m.Shots()
		settled.Scored, settled.Agreed = settled.Scored+shots.Scored, settled.Agreed+shots.Agreed
	}
	m.Restore(checkpoint)
	m.Run(3 * time.Second)
	t.Logf("%+v", settled)
	require.Positive(t, settled.Scored)
	assert.Greater(t, settled.Agreement(), 0.95)
	for _, p := range m.Players() {
		require.Equal(t, client.Playing, p.State())
		assert.EqualValues(t, 5, p.Stats().Resumes)
		assert.Zero(t, p.Stats().Desyncs)
		assert.Less(t, p.Seat().Suspicion, float32(1))
	}
}
