package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPredictionHoldsOnAnOverloadedServer(t *testing.T) {
	for _, hz := range []time.Duration{55, 45, 30, 15} {
		t.Run(fmt.Sprintf("%d Hz", hz), func(t *testing.T) {
			s := stage(t, walkers, "rtt=60ms", fidget)
			s.Period = time.Second / hz
			s.Run(15 * time.Second)
			before := s.player.Stats().Corrections
			s.Run(10 * time.Second)
			assert.Equal(t, before, s.player.Stats().Corrections)
			assert.LessOrEqual(t, s.player.View().Tick()-s.World().Tick(), uint64(12))
			assert.InDelta(t, 10, float64(s.World().Tick())-s.player.View().OthersTick(), 5)
		})
	}
}

// requireInStep checks that a fidgeting player leads by little and predicts without error.
func (s *scene) requireInStep() {
	s.t.Helper()
	before := s.player.Stats()
	s.Run(3 * time.Second)
	require.NoError(s.t, s.player.Err())
	require.Equal(s.t, before.Corrections, s.player.Stats().Corrections)
	require.InDelta(s.t, 8, float64(s.player.View().Tick())-float64(s.World().Tick()), 7)
	require.InDelta(s.t, 13, float64(s.World().Tick())-s.player.View().OthersTick(), 7)
	require.Zero(s.t, s.player.Stats().Desyncs)
}

func TestPredictionResumesAfterAClientStalls(t *testing.T) {
	for _, stall := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, time.Second, 4 * time.Second} {
		t.Run(stall.String(), func(t *testing.T) {
			s := stage(t, walkers, "rtt=60ms", fidget)
			s.player.Paused = true
			s.Run(stall)
			s.player.Paused = false
			s.Run(500 * time.Millisecond)
			s.requireInStep()
		})
	}
}

func TestPredictionResumesAfterTheServerStalls(t *testing.T) {
	for _, stall := range []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 3 * time.Second} {
		t.Run(stall.String(), func(t *testing.T) {
			s := stage(t, walkers, "rtt=60ms", fidget)
			for end := s.Now() + stall; s.Now() < end; {
				s.StepClients()
			}
			s.Run(2 * time.Second)
			s.requireInStep()
		})
	}
}

// A browser wakes a hidden tab once a second.
func TestATabThatWasHiddenForMinutesResumes(t *testing.T) {
	s := stage(t, walkers, "rtt=60ms", fidget)
	m := s.monitor("rtt=60ms")
	m.play(3*time.Minute, 1, func() {})
	m.play(2*time.Second, 60, func() {})
	s.player.Paused, s.player.Tap = false, nil
	s.Run(200 * time.Millisecond)
	s.requireInStep()
}

func TestATabThatWasFrozenForMinutesLearnsThatItsSeatIsGone(t *testing.T) {
	s := stage(t, walkers, "rtt=60ms", fidget)
	s.player.Paused = true
	s.Run(3 * time.Minute)
	assert.Nil(t, s.player.Seat())
	s.player.Paused = false
	s.RunUntil(time.Second, func() bool { return s.player.Err() != nil })
}
