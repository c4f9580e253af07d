package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPredictionRidesOutAMigration(t *testing.T) {
	for _, path := range []string{"rtt=20ms", "rtt=60ms,jitter=5ms", "rtt=150ms,jitter=5ms"} {
		for _, pause := range []time.Duration{0, 50, 100, 150, 200} {
			s := stage(t, walkers, path, fidget)
			before := s.player.Stats().Corrections
			const migrations = 8
			for range migrations {
				s.Migrate(pause * time.Millisecond)
				s.Run(4*time.Second + s.Period)
			}
			stats := s.player.Stats()
			t.Logf("%s, a pause of %d ms: %d corrections, %v of silence", path, pause, stats.Corrections-before, stats.LongestSilence)
			assert.LessOrEqual(t, stats.Corrections-before, uint64(migrations))
			assert.EqualValues(t, migrations, stats.Resumes)
			assert.Zero(t, stats.Desyncs)
			assert.InDelta(t, s.World().Tick(), stats.RTT.Seconds()*-30+float64(s.player.View().Tick()), 8)
		}
	}
}

func TestPredictionStartsAgainAfterARollback(t *testing.T) {
	s := stage(t, walkers, "rtt=60ms,jitter=5ms", fidget)
	checkpoint := s.Checkpoint()
	s.Run(5 * time.Second)
	s.Restore(checkpoint)
	s.Run(3 * time.Second)
	before := s.player.Stats().Corrections
	s.Run(5 * time.Second)
	assert.Equal(t, before, s.player.Stats().Corrections)
	assert.InDelta(t, s.actual(s.me()), s.drawn(s.me()), 10*stride)
}
