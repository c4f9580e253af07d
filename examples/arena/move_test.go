package arena

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/ecs"
)

func TestKeysRunAtOneSpeedInEveryDirection(t *testing.T) {
	const diagonal = runSpeed / math.Sqrt2
	for in, want := range map[Input]Vel{
		{Forward: 1}:                   {X: runSpeed},
		{Right: 1}:                     {Y: -runSpeed},
		{Forward: -1, Right: -1}:       {X: -diagonal, Y: diagonal},
		{Forward: 1, Yaw: math.Pi / 2}: {Y: runSpeed},
	} {
		r := newRange(t)
		me := r.enter(15, 0)
		r.hold(me, in, second/2)
		assert.InDelta(t, 0, ecs.Vec3(read[Vel](r, me)).Sub(ecs.Vec3(want)).Len(), 1e-4, "%+v", in)
		assert.Equal(t, Stance{Seat: 1, Animation: Running, Grounded: true}, read[Stance](r, me))
	}
}

func TestAnIdlePlayerComesExactlyToRest(t *testing.T) {
	r := newRange(t)
	me := r.enter(15, 0)
	r.hold(me, Input{Forward: 1, Yaw: 1, Jump: true, Rifle: true}, 20)
	r.wait(second)
	state := func() []any {
		return []any{read[Pos](r, me), read[Vel](r, me), read[Aim](r, me), read[Stance](r, me), read[Weapons](r, me)}
	}
	rest := state()
	r.wait(7)
	assert.Equal(t, rest, state())
	assert.Zero(t, read[Vel](r, me))
	assert.Equal(t, Stance{Seat: 1, Animation: Standing, Grounded: true}, read[Stance](r, me))
}

func TestAPlayerSlidesAlongAWall(t *testing.T) {
	r := newRange(t)
	me := r.enter(47, 0)
	r.hold(me, Input{Forward: 1, Yaw: math.Pi / 4}, second)
	assert.Equal(t, halfWidth-body.X, read[Pos](r, me).X)
	assert.Greater(t, read[Pos](r, me).Y, float32(3))
}

func TestAJumpClearsOneStepButNotTwo(t *testing.T) {
	r := newRange(t)
	walker, climber, hopeful := r.enter(32, 1.5), r.enter(32, 1.5), r.enter(32, -1.5)
	r.hold(walker, Input{Forward: 1}, second)
	for _, jumper := range []ecs.Entity{climber, hopeful} {
		r.hold(jumper, Input{Forward: 1, Jump: true}, 30)
		r.wait(second)
	}
	assert.Equal(t, Pos{33 - body.X, 1.5, body.Z}, read[Pos](r, walker))
	assert.Equal(t, 1+body.Z, read[Pos](r, climber).Z)
	assert.Equal(t, Pos{33 - body.X, -1.5, body.Z}, read[Pos](r, hopeful))
}

var anyInput = rapid.Custom(func(t *rapid.T) Input {
	key, angle := rapid.Int8Range(-1, 1), rapid.Float32Range(-math.Pi, math.Pi)
	return Input{
		Forward: key.Draw(t, "forward"), Right: key.Draw(t, "right"), Yaw: angle.Draw(t, "yaw"), Pitch: angle.Draw(t, "pitch"),
		Jump: rapid.Bool().Draw(t, "jump"), Rifle: rapid.Bool().Draw(t, "rifle"), Rocket: rapid.Bool().Draw(t, "rocket"),
	}
})

func TestNothingEntersAWallOrLeavesTheHall(t *testing.T) {
	inside := box(-halfWidth, halfWidth, -halfWidth, halfWidth, 0, roof)
	rapid.Check(t, func(t *rapid.T) {
		w := ecs.NewWorld(Game, ecs.Settings{Seed: rapid.Uint64().Draw(t, "seed")})
		seat, err := w.Join("player")
		require.NoError(t, err)
		var solids []Box
		for _, wall := range ecs.AssetOf[Map](w).Walls {
			solids = append(solids, wall.grown(body))
		}
		for _, in := range rapid.SliceOfN(anyInput, 20, 20).Draw(t, "inputs") {
			for range second / 2 {
				ecs.Add(w, seat.Controls(), in)
				w.Step()
				ecs.Each(w, func(e ecs.Entity, pos *Pos) {
					_, stuck := collide(solids, *pos)
					if !inside.contains(ecs.Vec3(*pos)) || stuck && e == seat.Controls() {
						t.Fatalf("%v is at %v", e, *pos)
					}
				})
			}
		}
	})
}

func TestOthersDoNotChangeHowAPlayerMoves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alone, jostled := newRange(t), newRange(t)
		other := jostled.enter(9, 0)
		a, b := alone.enter(9, 0), jostled.enter(9, 0)
		for _, in := range rapid.SliceOfN(anyInput, 10, 10).Draw(t, "inputs") {
			in.Rifle, in.Rocket = false, false
			ecs.Add(jostled.World, other, Input{Forward: in.Right, Yaw: in.Yaw})
			alone.hold(a, in, 10)
			jostled.hold(b, in, 10)
		}
		assert.Equal(t, read[Pos](alone, a), read[Pos](jostled, b))
	})
}
