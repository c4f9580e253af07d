//go:build linux

// Package soaktest churns players and sessions on a real server, and checks that nothing in it grows.
package soaktest

import (
	"context"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/examples/arena"
)

var (
	duration = flag.Duration("soak", 0, "how long to churn, at least 8m; without it the test only checks that a soak can run")
	bots     = flag.Int("bots", 30, "how many bots play at a time")
)

const (
	// warmUp covers a whole round of the experiences, by when the first seats have lapsed and the first sessions ended.
	warmUp       = experiences*shift + 20*time.Second
	samplePeriod = 5 * time.Second
	patience     = 3 * time.Minute
	// tolerance is how far a gauge's mean may rise from one half of the run to the other.
	tolerance = 0.1
)

// TestMain is also the arena's command line.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		tickwire.Main(arena.Game, arena.Bot)
	}
	os.Exit(m.Run())
}

func TestSoak(t *testing.T) {
	s := serve(t)
	idle := s.sample()
	churning, stop := context.WithCancel(t.Context())
	defer stop()
	if *duration == 0 {
		c := churn(churning, t, s.url, 2)
		require.Eventually(t, func() bool { return c.played.Load() >= 2 }, patience, 10*time.Millisecond)
		assert.Positive(t, s.sample()[sessions])
		return
	}
	require.GreaterOrEqual(t, *duration, 8*time.Minute, "-soak must leave time to compare after the warm-up")

	c := churn(churning, t, s.url, *bots)
	var samples []sample
	for time.Since(c.began) < *duration {
		time.Sleep(samplePeriod)
		now := s.sample()
		t.Logf("%6v %v", time.Since(c.began).Round(time.Second), now)
		if time.Since(c.began) > warmUp {
			samples = append(samples, now)
		}
	}
	stop()
	early, late := mean(samples[:len(samples)/2]), mean(samples[len(samples)/2:])
	t.Logf("%v\nfirst half  %v\nsecond half %v", c, early, late)
	for _, g := range resources {
		assert.LessOrEqual(t, late[g], early[g]*(1+tolerance), "%s grows", gauges[g].name)
	}
	assert.Greater(t, c.sessionCount(), experiences, "sessions end, and others open")
	assert.Less(t, c.failed.Load(), c.played.Load()/20, "nearly every visit is played")

	// A slow leak hides in the means, but not in what is left when everybody has gone.
	var after sample
	isIdle := func() bool {
		after = s.sample()
		return after[sessions] == 0 && after[goroutines] <= idle[goroutines]+5 && after[descriptors] <= idle[descriptors]+10
	}
	for deadline := time.Now().Add(patience); !isIdle() && time.Now().Before(deadline); {
		time.Sleep(time.Second)
	}
	assert.True(t, isIdle(), "the server comes to rest")
	t.Logf("\nat the start %v\nat the end   %v", idle, after)
}
