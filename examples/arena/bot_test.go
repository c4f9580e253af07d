package arena

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

// tally sums what players do, tick by tick.
type tally struct {
	lived, speed, turned, airborne, strafing float64
	rifleShots, rifleHits, rockets           float64
	aims                                     map[ecs.Entity]Aim
}

func (s *tally) add(w *ecs.World) {
	m := ecs.AssetOf[Map](w)
	ecs.Each4(w, func(e ecs.Entity, in *Input, vel *Vel, aim *Aim, weapons *Weapons) {
		s.lived++
		s.speed += math.Hypot(float64(vel.X), float64(vel.Y))
		s.strafing += math.Abs(float64(in.Right))
		if before, ok := s.aims[e]; ok {
			s.turned += math.Abs(float64(wrap(aim.Yaw - before.Yaw)))
		}
		s.aims[e] = *aim
		if vel.Z != 0 {
			s.airborne++
		}
		if weapons.RocketReady == w.Tick()+rocketReload {
			s.rockets++
		}
		if weapons.RifleReady == w.Tick()+rifleReload {
			s.rifleShots++
			eye, direction := sight(w, e)
			if victim, _ := rifleHit(w, e, eye, direction, m.Cast(eye, direction, rifleRange)); victim != 0 {
				s.rifleHits++
			}
		}
	})
}

// neighbours is how many others are within radius of a player, on average.
func neighbours(w *ecs.World, radius float32) float64 {
	pairs, players := 0, ecs.Count(w, ecs.With[Stance]())
	ecs.Each(w, func(_ ecs.Entity, pos *Pos) {
		for range playersAround(w, ecs.Vec3(*pos), radius) {
			pairs++
		}
	}, ecs.With[Stance]())
	return float64(pairs)/float64(players) - 1
}

func TestAHundredBotsPlayLikePeople(t *testing.T) {
	const players, seconds = 100, 8
	m := sessiontest.New(t, Game, sessiontest.Config{Seed: 1, Link: "rtt=60ms"})
	for range players {
		m.Join(client.BotOf(Bot))
	}
	m.Run(6 * time.Second)

	w, s := m.World(), tally{aims: map[ecs.Entity]Aim{}}
	var entering, leaving float64
	for range seconds {
		for range second {
			m.Step()
			s.add(w)
		}
		entering += neighbours(w, NearRadius) / seconds
		leaving += neighbours(w, 1.1*NearRadius) / seconds
		assert.EqualValues(t, ecs.Count(w, ecs.With[Stance]())-1, neighbours(w, FarRadius), "the far ring holds everyone")
	}

	between := func(what string, got, low, high float64) {
		t.Logf("%s: %.2f", what, got)
		assert.InDelta(t, (low+high)/2, got, (high-low)/2, what)
	}
	shots := s.rifleShots + s.rockets
	between("others inside the near ring", entering, 24, 36)
	between("others inside the near ring's hysteresis", leaving, 24, 36)
	between("shots a second", shots/players/seconds, 0.85, 1.15)
	between("share of rockets", s.rockets/shots, 0.18, 0.22)
	between("share of rifle shots that hit", s.rifleHits/s.rifleShots, 0.15, 0.7)
	between("share of time alive", s.lived/players/seconds/second, 0.75, 0.95)
	between("speed, with turns and collisions", s.speed/s.lived, 5, runSpeed)
	between("radians turned a second", s.turned/s.lived*second, 1, 3)
	between("share of time strafing", s.strafing/s.lived, 0.4, 0.9)
	between("share of time in the air", s.airborne/s.lived, 0.15, 0.5)
	for _, p := range m.Players() {
		assert.Zero(t, p.Stats().Desyncs)
	}
}

func TestALoneBotFindsItsWayAroundTheHall(t *testing.T) {
	for seed := range uint64(3) {
		m := sessiontest.New(t, Game, sessiontest.Config{Seed: seed, Link: "rtt=100ms"})
		p := m.Join(client.BotOf(Bot))
		m.Run(time.Second)
		begun, unvisited := m.Now(), hall().waypoints
		for len(unvisited) > 0 {
			require.Less(t, m.Now()-begun, 20*time.Minute, "it never came to %v", unvisited)
			start := moverOf(m.World(), p.Seat().Controls()).pos
			m.RunUntil(10*time.Second, func() bool {
				pos := moverOf(m.World(), p.Seat().Controls()).pos
				unvisited = slices.DeleteFunc(unvisited, func(at ecs.Vec3) bool { return at.Sub(pos).Len() < 2*arrived })
				return pos.Sub(start).Len() > 10
			})
		}
	}
}
