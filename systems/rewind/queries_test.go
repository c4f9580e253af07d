package rewind_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// The vector test that narrows a page must lose nobody, however thin the shape.
func TestAShapeFindsAllThatSeenByPutsInIt(t *testing.T) {
	for _, link := range []string{"rtt=100ms", "rtt=150ms,jitter=20ms,loss=20%", "rtt=400ms", "rtt=100ms,loss=75%"} {
		for _, rings := range [][]systems.Ring{{{Radius: 200, Hz: 20}}, {{Radius: 40, Hz: 20}, {Radius: 200, Hz: 5}}} {
			g, found := newGallery(t, "rtt=100ms", systems.InterestOf[pos](rings...)), 0
			g.player.SetLink(link)
			for _, distance := range distances {
				g.World().Spawn(pos{}, systems.Rider{On: g.target(distance), Offset: ecs.Vec3{Z: 2}})
			}
			g.judge = func(w *ecs.World, me ecs.Entity) {
				for e, at := range systems.SeenBy[pos](w, me) {
					ray := ecs.Ray{Origin: ecs.Vec3(at).Add(ecs.Vec3{Y: 9}), Direction: ecs.Vec3{Y: -3}, Length: 10, Radius: 0.01}
					require.Equal(t, scene{e: at}, scene(maps.Collect(systems.SeenAlong[pos](w, me, ray))), link)
					require.Equal(t, scene{e: at}, scene(maps.Collect(systems.SeenWithin[pos](w, me, ecs.Vec3(at), 0.01))), link)
					ray.Length = 8
					require.Empty(t, maps.Collect(systems.SeenAlong[pos](w, me, ray)), "the ray stops short")
					found++
				}
			}
			g.Run(10 * time.Second)
			assert.Greater(t, found, 3000)
		}
	}
}

func TestAnyRewoundComponentIsSeenAsItWasDrawn(t *testing.T) {
	for _, distance := range distances {
		g := newGallery(t, "rtt=100ms")
		e, plain := g.target(distance), g.target(near)
		ecs.Add(g.World(), e, badge{})
		g.Run(time.Second)
		drawn := map[uint64]badge{}
		g.watch = func(w *ecs.World) { drawn[w.Tick()], _ = ecs.Read[badge](w, e) }
		g.Run(time.Second)
		g.judge = func(w *ecs.World, me ecs.Entity) {
			require.Equal(t, map[ecs.Entity]badge{e: drawn[w.Tick()]}, maps.Collect(systems.SeenBy[badge](w, me)))
			require.Equal(t, scene{plain: g.rewound[w.Tick()][plain]}, scene(maps.Collect(systems.SeenBy[pos](w, me, ecs.Without[badge]()))))
			ecs.Get[badge](w, e).Rank++
		}
		g.Run(2 * time.Second)
		assert.NotZero(t, drawn[g.World().Tick()])
	}
}

func TestAShooterWithNoPlayerSeesThePresent(t *testing.T) {
	g := newGallery(t, "rtt=200ms")
	turret, e := g.World().Spawn(pos{Y: 5}), g.target(near)
	g.Run(time.Second)
	w := g.World()
	at, _ := ecs.Read[pos](w, e)
	assert.Equal(t, scene{e: at, g.player.Seat().Controls(): {}}, scene(maps.Collect(systems.SeenBy[pos](w, turret))))
	assert.Equal(t, scene{e: at}, scene(maps.Collect(systems.SeenWithin[pos](w, turret, ecs.Vec3(at), 0.01))))
	assert.Equal(t, scene{e: at}, scene(maps.Collect(systems.SeenAlong[pos](w, turret, ecs.Ray{Origin: ecs.Vec3{Y: 5}, Direction: ecs.Vec3(at).Sub(ecs.Vec3{Y: 5}), Length: 50, Radius: 0.1}))))
}

func TestAskingForWhatIsNotKeptSaysWhatToDeclare(t *testing.T) {
	w := newGallery(t, "").World()
	assert.PanicsWithValue(t, "systems: declare rewind_test.orbit with ecs.Rewound to see it as a player did", func() {
		_ = maps.Collect(systems.SeenBy[orbit](w, 0))
	})
	assert.PanicsWithValue(t, "systems: rewind_test.badge is not the game's position component", func() {
		_ = maps.Collect(systems.SeenWithin[badge](w, 0, ecs.Vec3{}, 1))
	})
}
