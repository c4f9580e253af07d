package systems_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/bits-and-blooms/bitset"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/interest"
)

// A player at the origin is not told of the soldier behind the wall.
func ExampleLineOfSight() {
	type Position struct{ X, Y float32 }
	type Soldier struct{}
	walls := []systems.Box{{Min: ecs.Vec3{X: 5, Y: -10}, Max: ecs.Vec3{X: 6, Y: 10}}}
	game := ecs.Define("ambush",
		ecs.Component[Position](), ecs.Component[Soldier](),
		ecs.OnJoin(func(w *ecs.World, seat *ecs.Seat) { seat.Control(w.Spawn(Position{}, Soldier{})) }),

		systems.Interest[Position](),
		systems.LineOfSight[Soldier](walls, systems.Sight{Body: ecs.Vec3{X: 0.5, Y: 0.5}, Speed: 6}),
	)

	match := sessiontest.New(new(testing.T), game, sessiontest.Config{}) // in a test, pass its t
	inFront, behind := match.World().Spawn(Position{X: 3}, Soldier{}), match.World().Spawn(Position{X: 9}, Soldier{})
	player := match.Join(client.Bot{})
	match.Run(time.Second)

	view := player.View().World()
	fmt.Println("in front:", view.Alive(inFront))
	fmt.Println("behind:", view.Alive(behind))
	// Output:
	// in front: true
	// behind: false
}

type (
	lurker  struct{}
	glowing struct{}
	pack    struct{ Bearer ecs.Entity }
)

var (
	longWall = []systems.Box{{Min: ecs.Vec3{X: 5, Y: -100}, Max: ecs.Vec3{X: 6, Y: 3}}}
	walking  = systems.Sight{Body: ecs.Vec3{X: 0.5, Y: 0.5}, Speed: 6}
)

func walled(s systems.Sight) ecs.Option {
	return ecs.Options(
		ecs.Component[lurker](), ecs.Component[glowing](), ecs.Component[pack](),
		systems.LineOfSight[lurker](longWall, s), systems.Interest[position](),
		systems.Always[glowing](), systems.FollowOwner(func(p pack) ecs.Entity { return p.Bearer }))
}

func TestWallsHideOnlyEnemiesAndWhatFollowsThem(t *testing.T) {
	m, p := start(t, walled(walking))
	w, behind := m.World(), position{X: 10, Y: -5}
	p.Seat().Team = 1
	enemy := w.Spawn(behind, lurker{}, ecs.Team(2))
	carried := w.Spawn(position{}, pack{enemy})
	others := []ecs.Entity{
		w.Spawn(behind), w.Spawn(behind, lurker{}, ecs.Team(1)), w.Spawn(behind, lurker{}, glowing{}),
		w.Spawn(behind, lurker{}, ecs.Owner{Seat: p.Seat().ID()}),
	}
	m.Run(settle)
	assert.False(t, sees(p, enemy) || sees(p, carried))
	for i, e := range others {
		assert.True(t, sees(p, e), i)
	}

	moveTo(m, enemy, 3)
	m.Run(settle)
	assert.True(t, sees(p, enemy) && sees(p, carried))
	moveTo(m, enemy, 10)
	m.Run(2 * settle)
	assert.False(t, sees(p, enemy) || sees(p, carried))
}

func TestAnEnemyThatKeepsPeekingStaysInView(t *testing.T) {
	m, p := start(t, walled(walking))
	enemy := m.World().Spawn(position{X: 3, Y: -5}, lurker{})
	m.Run(settle)
	for tick := range 180 {
		moveTo(m, enemy, []float32{10, 10, 10, 3}[tick/3%4])
		m.Step()
		require.True(t, sees(p, enemy), tick)
	}
}

func TestASlowerLinkLooksFurtherRoundACornerUpToALimit(t *testing.T) {
	hiddenAt := func(s systems.Sight, rtt time.Duration, y float32) bool {
		w := ecs.NewWorld(field(walled(s)), ecs.Settings{})
		seat, err := w.Join("viewer")
		require.NoError(t, err)
		enemy := w.Spawn(position{X: 10, Y: y}, lurker{})
		frames := ecs.NewFrames(w)
		pass, view := interest.NewPass(frames), &interest.View{Seat: seat, RTT: rtt}
		frames.Capture(1)
		pass.Prepare()
		pass.Look(view, new(bitset.BitSet), new(bitset.BitSet))
		return pass.Hidden(view, enemy)
	}
	assert.True(t, hiddenAt(walking, 0, 2.2))
	assert.False(t, hiddenAt(walking, 200*time.Millisecond, 2.2))
	assert.True(t, hiddenAt(walking, time.Minute, -5))

	exempt := walking
	exempt.Exempt = func(*ecs.World, *ecs.Seat) bool { return true }
	assert.False(t, hiddenAt(exempt, 0, -5))
}

func TestABadLineOfSightFailsByName(t *testing.T) {
	nan := float32(math.NaN())
	of := func(boxes []systems.Box, s systems.Sight) ecs.Option {
		return ecs.Options(systems.Interest[position](), systems.LineOfSight[restless](boxes, s))
	}
	for want, option := range map[string]ecs.Option{
		"needs an Interest": systems.LineOfSight[restless](longWall, walking),
		"one LineOfSight":   ecs.Options(of(longWall, walking), systems.LineOfSight[position](longWall, walking)),
		"lurker":            systems.LineOfSight[lurker](longWall, walking),
		"Speed":             of(longWall, systems.Sight{}),
		"Eye":               of(longWall, systems.Sight{Speed: 1, Eye: ecs.Vec3{X: nan}}),
		"Body":              of(longWall, systems.Sight{Speed: 1, Body: ecs.Vec3{X: -1}}),
		"Margin":            of(longWall, systems.Sight{Speed: 1, Margin: -1}),
		"not 0":             of(nil, walking),
		"not 1025":          of(make([]systems.Box, 1025), walking),
		"occluder 1":        of([]systems.Box{longWall[0], {Max: ecs.Vec3{X: 1, Y: nan}}}, walking),
	} {
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), want) }()
			field(option)
		}()
	}
}

func TestAStrainedLinkLooksFurtherUntilItsClientHasCaughtUp(t *testing.T) {
	w := ecs.NewWorld(field(ecs.Options(
		ecs.Component[lurker](), systems.LineOfSight[lurker](longWall, walking),
		systems.Interest[position](systems.Ring{Radius: 5, Hz: 20}, systems.Ring{Radius: 50, Hz: 5}),
	)), ecs.Settings{})
	seat, err := w.Join("viewer")
	require.NoError(t, err)
	enemy := w.Spawn(position{X: 10, Y: 2.2}, lurker{})
	frames, frame := ecs.NewFrames(w), uint64(0)
	pass, view := interest.NewPass(frames), &interest.View{Seat: seat}
	hiddenAfter := func(count, divisor int) bool {
		view.Divisor = divisor
		for range count {
			frame++
			frames.Capture(frame)
			pass.Prepare()
			pass.Look(view, new(bitset.BitSet), new(bitset.BitSet))
		}
		return pass.Hidden(view, enemy)
	}
	assert.True(t, hiddenAfter(1, 1))
	assert.False(t, hiddenAfter(1, 2))
	assert.False(t, hiddenAfter(20, 1))
	assert.True(t, hiddenAfter(200, 1))
}
