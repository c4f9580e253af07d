package session_test

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

var (
	honestLink = flag.String("link", "", "a link, or the path of a link trace, for honest players to play on in place of the generated ones")
	honestTime = flag.Duration("play", time.Minute, "how long honest players play, in virtual time")
)

// weather is what a generated link can turn into, for up to two seconds at a time.
var weather = []string{
	"rtt=30ms", "rtt=30ms", "rtt=80ms,jitter=30ms,loss=5%", "rtt=60ms,loss=30%", "rtt=60ms,reorder=10%,dup=10%",
	"rtt=500ms", "rtt=2s", "loss=100%",
}

func TestHonestPlayersRaiseNoSuspicion(t *testing.T) {
	const players = 16
	for tier, game := range map[string]*ecs.Game{"competitive": competitiveRink, "casual": casualRink} {
		m := sessiontest.New(t, game, sessiontest.Config{Seed: 1, Seats: players, Link: *honestLink})
		for range players {
			m.Join(skater)
		}
		random, changes := rand.New(rand.NewPCG(1, 2)), make([]time.Duration, players)
		var worst float32
		for end := m.Now() + *honestTime; m.Now() < end; m.Step() {
			for i, p := range m.Players() {
				if *honestLink == "" && p.Joined() && m.Now() >= changes[i] {
					p.SetLink(weather[random.IntN(len(weather))])
					p.Paused = random.IntN(20) == 0
					changes[i] = m.Now() + time.Duration(random.Int64N(int64(2*time.Second)))
				}
			}
			for seat := range m.World().Seats() {
				worst = max(worst, seat.Suspicion)
			}
		}
		stats := m.Session().Stats()
		t.Logf("%s: suspicion %v, %d of %d still seated, inputs %+v", tier, worst, stats.Players, players, stats.Inputs)
		assert.Zero(t, worst, tier)
		assert.Greater(t, stats.Inputs.Applied, stats.Ticks*players/5, tier)
	}
}
