package arena

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
)

const (
	crowd   = 100
	audited = 20 // seats whose screens are checked
)

// figure is a player, or the zero entity for a dead one, and where it or its ghost is.
type figure struct {
	ecs.Entity
	at ecs.Vec3
}

// screen is what one client has in one tick. Its arrays are by seat.
type screen struct {
	from  ecs.Vec3
	tick  int // of the server, at which the nearest others are drawn
	drawn [crowd]figure
	known [crowd]bool // all that a wall hack could show
}

// moment is one tick of a match.
type moment struct {
	players [crowd]figure
	screens [audited]screen
}

func placeOf(w *ecs.World, e ecs.Entity) ecs.Vec3 { return moverOf(w, e).pos }

// record plays a crowd of bots. Ticks count from the start of the recording.
func record(t *testing.T, config sessiontest.Config, ticks int) []moment {
	m := sessiontest.New(t, Game.With(LineOfSight), config)
	for range crowd {
		m.Join(client.BotOf(Bot))
	}
	m.Run(4 * time.Second)
	history, first := make([]moment, ticks), int(m.World().Tick())+1
	for tick := range history {
		m.Step()
		now := &history[tick]
		for _, p := range m.Players() {
			now.players[p.Seat().ID()-1] = figure{p.Seat().Controls(), placeOf(m.World(), p.Seat().Viewpoint())}
			if seat := p.Seat().ID() - 1; seat < audited {
				now.screens[seat] = screenOf(p.View(), first)
			}
		}
	}
	return history
}

func screenOf(v *client.View, firstTick int) screen {
	s := screen{from: placeOf(v.World(), v.Viewpoint()), tick: int(v.OthersTick()) - firstTick}
	if v.Viewpoint() == 0 {
		s.from.Z = -1 // a new ghost is not drawn yet, and inside the floor nothing is seen
	}
	ecs.Each2(v.World(), func(e ecs.Entity, stance *Stance, pos *Pos) { s.drawn[stance.Seat-1] = figure{e, ecs.Vec3(*pos)} })
	ecs.Each(v.Latest(), func(_ ecs.Entity, stance *Stance) { s.known[stance.Seat-1] = true })
	return s
}

// glimpses reports whether the centre or any corner of a player can be seen from a viewer's place.
func glimpses(m *Map, viewer, target ecs.Vec3) bool {
	eye := Pos(viewer).eye()
	for corner := range 8 {
		side := func(bit int, size float32) float32 { return 0.99 * size * float32(corner>>bit&1*2-1) }
		if m.Sees(eye, target.Add(ecs.Vec3{X: side(0, body.X), Y: side(1, body.Y), Z: side(2, body.Z)})) {
			return true
		}
	}
	return m.Sees(eye, target)
}

// late counts the enemies that came onto a screen or left it, and lists those that
// did so in plain sight, or were missing from it though in sight at whatever delay.
// The far ring is drawn at most longestLag ticks behind the near one.
func late(m *Map, history []moment, longestLag int) (changes int, faults []string) {
	newborn := 2*longestLag + second/5 // by this age, a spawn has been sent and drawn
	for tick := newborn; tick < len(history); tick++ {
		for viewer := range audited {
			before, now := &history[tick-1].screens[viewer], &history[tick].screens[viewer]
			sees := func(f figure) bool { return glimpses(m, before.from, f.at) && glimpses(m, now.from, f.at) }
			for target, player := range history[tick].players {
				if player.Entity == 0 || player.Entity != history[tick-newborn].players[target].Entity {
					continue // spawning and dying in plain sight are part of the game
				}
				was, is := before.drawn[target], now.drawn[target]
				past := func(ago int) figure { return history[max(now.tick-ago, 0)].players[target] }
				if was.Entity != is.Entity {
					changes++
				}
				if was.Entity == 0 && is.Entity != 0 && sees(is) || was.Entity != 0 && is.Entity == 0 && sees(was) ||
					is.Entity == 0 && tick%6 == 0 && sees(past(0)) && sees(past(longestLag/2)) && sees(past(longestLag)) {
					faults = append(faults, fmt.Sprintf("tick %d: seat %d at %.1f drew seat %d at %.1f, then %.1f", tick, viewer+1, now.from, target+1, was.at, is.at))
				}
			}
		}
	}
	return changes, faults
}

// withheld returns the share of enemies not sent, of those that stay hidden for a second before and after.
func withheld(m *Map, history []moment) float64 {
	const step = second / 10
	var hidden, unsent float64
	for viewer := range audited {
		for target := range crowd {
			lastSeen := -1
			for tick := 0; tick < len(history); tick += step {
				players := &history[tick].players
				if players[target].Entity == 0 || glimpses(m, players[viewer].at, players[target].at) {
					lastSeen = tick
				}
				if tick-2*second <= lastSeen {
					continue
				}
				if hidden++; !history[tick-second].screens[viewer].known[target] {
					unsent++
				}
			}
		}
	}
	return unsent / hidden
}

func TestLineOfSightWithholdsTheHiddenAndShowsNobodyLate(t *testing.T) {
	var boxes []Box // furniture is not declared, so it neither hides anyone nor excuses lateness
	for _, wall := range occluders(hall()) {
		boxes = append(boxes, Box(wall))
	}
	walls := newMap(boxes, nil)
	for _, c := range []struct {
		link       string
		seeds      uint64
		longestLag int
		withheld   float64
	}{
		{"rtt=20ms", 2, second * 2 / 5, 0.9},
		{"rtt=100ms,jitter=10ms,loss=2%", 2, second * 2 / 5, 0.9},
		{"rtt=200ms", 3, second * 2 / 5, 0.9}, // Strained
		{"rtt=300ms", 1, second * 4 / 5, 0.4}, // Poor
	} {
		t.Run(c.link, func(t *testing.T) {
			t.Parallel()
			var mean float64
			for seed := range c.seeds {
				history := record(t, sessiontest.Config{Seed: seed, Link: c.link}, 6*second)
				changes, faults := late(walls, history, c.longestLag)
				share := withheld(walls, history)
				t.Logf("seed %d: %d of %d comings and goings were seen; %.1f%% of the hidden were withheld", seed, len(faults), changes, 100*share)
				require.Greater(t, changes, 300)
				assert.Empty(t, faults, "seed %d", seed)
				mean += share / float64(c.seeds)
			}
			assert.GreaterOrEqual(t, mean, c.withheld)
		})
	}
}

func TestTheDeadLearnOnlyWhatTheyCanSeeFromWhereTheyRespawn(t *testing.T) {
	m := sessiontest.New(t, Game.With(LineOfSight), sessiontest.Config{Seed: 1, Link: "rtt=100ms"})
	w := m.World()
	enter := func(x, y float32) (*sessiontest.Player, ecs.Entity) {
		p := m.Join(client.Bot{})
		m.RunUntil(time.Second, p.Joined)
		ecs.Add(w, p.Seat().Controls(), Pos{x, y, body.Z})
		return p, p.Seat().Controls()
	}
	p, first := enter(30, -12)
	_, atSpawn := enter(-30, 12)
	_, elsewhere := enter(12, 30)
	ecs.Add(w, first, Health{})
	m.Step()
	ecs.Get[Ghost](w, p.Seat().Viewpoint()).place = ecs.Vec3{X: -30, Y: 8, Z: body.Z}
	m.Run(3 * time.Second / 2)
	v := p.View()
	assert.False(t, v.Latest().Alive(atSpawn), "half a second before")

	m.RunUntil(time.Second, func() bool {
		require.False(t, v.Latest().Alive(elsewhere))
		return v.Me() != 0
	})
	assert.True(t, v.World().Alive(atSpawn), "in the first picture")
}

func TestClientsNeedNotKnowOfLineOfSight(t *testing.T) {
	assert.Equal(t, Game.Schema(), Game.With(LineOfSight).Schema())
}
