package arena

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

const (
	lane  = halfWidth - 1.5 // the y of a long view through two doors
	weave = 0.3             // how far from the lane a sniper turns back
)

// sniper weaves across the lane and fires at the other player as it is drawn.
// Its aim scatters over the target's whole width, so that grazing shots count too.
func sniper(v *client.View) (in Input) {
	w, side := v.World(), client.Memory[int8](v)
	eye := Pos(placeOf(w, v.Me())).eye()
	switch {
	case eye.Y > lane+weave:
		*side = -1
	case eye.Y < lane-weave, *side == 0:
		*side = 1
	}
	for e, offset := range playersAround(w, eye, rifleRange) {
		if e != v.Me() {
			aim := towards(eye, eye.Add(offset))
			in.Yaw, in.Pitch = aim.Yaw+(2*v.Rand().Float32()-1)*hitRadius/offset.Len(), aim.Pitch
			in.Rifle, in.Jump = true, v.Rand().IntN(second) == 0
			if in.Right = *side; offset.X > 0 {
				in.Right = -in.Right
			}
		}
	}
	return in
}

// Bot picks its enemies in the near ring, so it says little of the far one.
func TestShotsIntoTheFarRingHitWhatTheShooterSaw(t *testing.T) {
	agreement := func(link string) float64 {
		m := sessiontest.New(t, Game, sessiontest.Config{Seed: 1, Link: link})
		var snipers [2]ecs.Entity
		for i := range snipers {
			p := m.Join(client.BotOf(sniper))
			m.RunUntil(3*time.Second, p.Joined)
			snipers[i] = p.Seat().Controls()
		}
		w := m.World()
		ecs.Add(w, snipers[0], Pos{-35, lane, body.Z})
		ecs.Add(w, snipers[1], Pos{25, lane, body.Z})
		duel := func(d time.Duration) sessiontest.Shots {
			for end := m.Now() + d; m.Now() < end; m.Step() {
				for _, e := range snipers {
					ecs.Add(w, e, Health{HP: fullHealth})
				}
			}
			return m.Shots()
		}
		duel(3 * time.Second)
		shots := duel(time.Minute)
		t.Logf("%s: %d of %d agreed", link, shots.Agreed, shots.Scored)
		require.Greater(t, placeOf(w, snipers[1]).X-placeOf(w, snipers[0]).X, float32(1.2*NearRadius), link)
		require.Greater(t, shots.Scored, 200, link)
		return shots.Agreement()
	}
	for _, link := range []string{"rtt=20ms", "rtt=100ms", "rtt=180ms"} {
		assert.GreaterOrEqual(t, agreement(link), 0.99, link)
	}
	assert.Less(t, agreement("rtt=400ms"), 0.9)
}
