package arena

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestTheRifleHitsOnlyTheFirstPlayerInLine(t *testing.T) {
	r := newRange(t)
	far, near, beside, behind, me := r.enter(30, 0), r.enter(25, 0), r.enter(18, 1), r.enter(14, 0), r.enter(15, 0)
	r.hold(me, Input{Rifle: true}, 1)
	assert.Equal(t, []int{0, rifleDamage, 0, 0, 0}, []int{r.lost(far), r.lost(near), r.lost(beside), r.lost(behind), r.lost(me)})
	assert.True(t, read[Stance](r, me).Firing)
}

func TestWallsBlockTheRifle(t *testing.T) {
	r := newRange(t)
	me, covered := r.enter(15, 5), r.enter(25, 5)
	r.hold(me, Input{Rifle: true}, 1)
	assert.Zero(t, r.lost(covered))
}

func TestAHeldTriggerWaitsForEachReload(t *testing.T) {
	r := newRange(t)
	me, victim := r.enter(15, 0), r.enter(25, 0)
	r.hold(me, Input{Rifle: true}, 3*rifleReload)
	assert.Equal(t, 3*rifleDamage, r.lost(victim))

	r.hold(r.enter(-46, 20), Input{Rocket: true, Yaw: -math.Pi / 2}, 2*rocketReload)
	assert.Equal(t, 2, r.rockets())
}

func TestARocketFliesStraightAndBelongsToItsShooter(t *testing.T) {
	r := newRange(t)
	me := r.enter(15, 0)
	r.hold(me, Input{Rocket: true}, second/2)
	require.Equal(t, 1, r.rockets())
	ecs.Each(r.World, func(rocket ecs.Entity, pos *Pos) {
		assert.InDelta(t, 0, ecs.Vec3(*pos).Sub(Pos{15 + rocketSpeed/2.0, 0, body.Z}.eye()).Len(), 1e-3)
		assert.Same(t, r.SeatOf(me), r.SeatOf(rocket))
	}, ecs.With[Rocket]())
}

func TestARocketExplodesOnAPlayer(t *testing.T) {
	r := newRange(t)
	me, victim := r.enter(15, 0), r.enter(25, 0)
	r.hold(me, Input{Rocket: true}, second/2)
	assert.Zero(t, r.rockets())
	assert.Greater(t, r.lost(victim), splashDamage*3/4)
	assert.Zero(t, r.lost(me))
}

func TestSplashFadesWithDistanceAndStopsAtWalls(t *testing.T) {
	r := newRange(t)
	me, near, far, beyond, covered := r.enter(10, 5), r.enter(19, 6), r.enter(19, 8), r.enter(19, 10), r.enter(21.5, 5)
	r.hold(me, Input{Rocket: true}, second/2)
	assert.Zero(t, r.rockets())
	assert.Greater(t, r.lost(near), r.lost(far))
	assert.Positive(t, r.lost(far))
	assert.Zero(t, r.lost(beyond))
	assert.Zero(t, r.lost(covered))
}

func TestARocketJumpGoesHigherAndHurts(t *testing.T) {
	r := newRange(t)
	me := r.enter(15, 0)
	r.hold(me, Input{Jump: true, Rocket: true, Pitch: -math.Pi / 2}, second/2)
	assert.Greater(t, read[Pos](r, me).Z, 3+body.Z)
	assert.Positive(t, r.lost(me))
}

func TestAnExplosionAtAPlayersCentrePushesNowhere(t *testing.T) {
	r := newRange(t)
	victim := r.enter(15, 0)
	r.Spawn(Rocket{}, read[Pos](r, victim), Vel{})
	r.wait(1)
	assert.Equal(t, splashDamage, r.lost(victim))
	assert.Zero(t, read[Vel](r, victim))
}
