package arena

import (
	"math"
	"math/rand/v2"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
)

const (
	glance       = second / 6 // ticks from one look at the world to the next
	duelDistance = 12
	arrived      = 2 // metres from a waypoint
	eighthTurn   = math.Pi / 4
)

// Bot plays as a restless person does: it chases the nearest player in sight,
// dodges, jumps, aims with an unsteady hand, and fires about once a second. With
// nobody in sight, it searches from door to door.
func Bot(v *client.View) Input {
	b := client.Memory[bot](v)
	b.random = v.Rand()
	return b.play(v.Me(), v.World)
}

// bot is what a [Bot] remembers.
type bot struct {
	random                 *rand.Rand
	untilGlance, untilShot int
	shots                  int

	enemy        ecs.Entity
	me, goal     mover   // the goal is the enemy, or else a waypoint
	dodge, drift float32 // angles: from the goal to where it wants to run, and from there to where it can
	hurdle       bool    // whether the way on is over something low

	aim, swing, slip Aim // the view, its change each tick, and how far off the hand is
}

type mover struct{ pos, vel ecs.Vec3 }

func moverOf(w *ecs.World, e ecs.Entity) mover {
	pos, _ := ecs.Read[Pos](w, e)
	vel, _ := ecs.Read[Vel](w, e)
	return mover{ecs.Vec3(pos), ecs.Vec3{X: vel.X, Y: vel.Y}}
}

func (b *bot) play(me ecs.Entity, world func() *ecs.World) Input {
	if me == 0 {
		return Input{Yaw: b.aim.Yaw, Pitch: b.aim.Pitch}
	}
	if b.untilGlance--; b.untilGlance <= 0 {
		b.untilGlance = glance/2 + b.random.IntN(glance)
		b.observe(world(), me)
	}
	b.reckon()
	b.moveMouse()
	in := b.pressKeys()
	b.fire(&in)
	return in
}

// observe picks a goal, and a way towards it.
func (b *bot) observe(w *ecs.World, me ecs.Entity) {
	m, hadEnemy := ecs.AssetOf[Map](w), b.enemy != 0
	b.me = moverOf(w, me)
	if !w.Alive(b.enemy) || !m.Sees(b.eye(), moverOf(w, b.enemy).pos) || b.chance(0.04) {
		b.enemy = b.nearestInSight(w, me)
	}
	distance := b.goal.pos.Sub(b.me.pos).Len()
	if b.enemy != 0 {
		b.goal = moverOf(w, b.enemy)
		b.zigzag(distance)
		b.avoidWalls(m)
	} else {
		if hadEnemy || distance < arrived || !m.Sees(b.eye(), b.goal.pos) {
			b.goal = mover{pos: b.nextWaypoint(m)}
		}
		b.dodge, b.drift = b.noise(0.3), 0 // the way is clear, and a wobble gets it past doorposts
	}
	b.hurdle = m.Cast(b.me.pos.Sub(eyes), level(b.course()), reach) < reach
}

// zigzag weaves in from afar, and circles or backs off when close.
func (b *bot) zigzag(distance float32) {
	if !b.chance(0.3) {
		return
	}
	eighths := b.random.IntN(2)
	if distance < duelDistance {
		eighths += 2
	}
	b.dodge = float32(eighths*(2*b.random.IntN(2)-1)) * eighthTurn
}

func (b *bot) nearestInSight(w *ecs.World, me ecs.Entity) (nearest ecs.Entity) {
	m, best := ecs.AssetOf[Map](w), float32(NearRadius)
	for e, offset := range playersAround(w, b.eye(), best) {
		if e != me && offset.Len() < best && m.Sees(b.eye(), b.eye().Add(offset)) {
			nearest, best = e, offset.Len()
		}
	}
	return nearest
}

// nextWaypoint picks one in sight, and seldom the one that it came from. With
// none in sight, any direction leads out from behind the furniture.
func (b *bot) nextWaypoint(m *Map) ecs.Vec3 {
	next, best := m.anywhere(b.random), float32(math.Inf(-1))
	for _, p := range m.waypoints {
		way := p.Sub(b.eye())
		appeal := way.Unit().Dot(level(b.aim.Yaw)) + b.noise(0.4)
		if appeal > best && way.Len() > 2*arrived && m.Sees(b.eye(), p) {
			next, best = p, appeal
		}
	}
	return next
}

// avoidWalls turns aside until no wall is just ahead.
func (b *bot) avoidWalls(m *Map) {
	turn := float32(math.Copysign(eighthTurn, float64(b.drift+b.dodge))) // to the same side as before
	for b.drift = 0; b.drift*turn < 7*turn*turn; b.drift += turn {
		if m.Cast(b.eye(), level(b.course()), 2*reach) == 2*reach {
			return
		}
	}
}

// course is the yaw along which it runs.
func (b *bot) course() float32 { return towards(b.eye(), b.goal.pos).Yaw + b.dodge + b.drift }

// reckon guesses how things have moved since the last glance.
func (b *bot) reckon() {
	b.me.pos = b.me.pos.Add(b.me.vel.Scale(1.0 / second))
	b.goal.pos = b.goal.pos.Add(b.goal.vel.Scale(1.0 / second))
}

// moveMouse swings the view towards the goal as a hand does: with inertia, tremor and a wandering error.
func (b *bot) moveMouse() {
	if b.chance(4.0 / second) {
		b.slip = Aim{b.noise(0.05), b.noise(0.025)}
	}
	want := towards(b.eye(), b.goal.pos)
	b.swing.Yaw += 0.05*wrap(want.Yaw+b.slip.Yaw-b.aim.Yaw) - (0.35+b.noise(0.1))*b.swing.Yaw + b.noise(0.001)
	b.swing.Pitch += 0.05*(want.Pitch+b.slip.Pitch-b.aim.Pitch) - (0.35+b.noise(0.1))*b.swing.Pitch + b.noise(0.0005)
	b.aim = Aim{wrap(b.aim.Yaw + b.swing.Yaw), b.aim.Pitch + b.swing.Pitch}
}

// pressKeys holds whichever of the eight directions is closest to the way it has found.
func (b *bot) pressKeys() Input {
	way := level(b.course() - b.aim.Yaw)
	key := func(share float32) int8 { return int8(math.Round(1.3 * float64(share))) }
	return Input{
		Forward: key(way.X), Right: key(-way.Y),
		Yaw: b.aim.Yaw, Pitch: b.aim.Pitch,
		Jump: b.hurdle || b.chance(0.4/second),
	}
}

// fire pulls the trigger at uneven times, and every fifth shot is a rocket.
func (b *bot) fire(in *Input) {
	if b.untilShot--; b.untilShot > 0 || b.enemy == 0 {
		return
	}
	b.untilShot = second/3 + b.random.IntN(second)
	b.shots++
	in.Rocket = b.shots%5 == 0
	in.Rifle = !in.Rocket
}

func (b *bot) eye() ecs.Vec3              { return Pos(b.me.pos).eye() }
func (b *bot) chance(p float32) bool      { return b.random.Float32() < p }
func (b *bot) noise(size float32) float32 { return size * float32(b.random.NormFloat64()) }

// towards is the aim from one point at another.
func towards(from, to ecs.Vec3) Aim {
	line := to.Sub(from)
	x, y, z := float64(line.X), float64(line.Y), float64(line.Z)
	return Aim{float32(math.Atan2(y, x)), float32(math.Atan2(z, math.Hypot(x, y)))}
}

// wrap brings an angle within half a turn of zero.
func wrap(radians float32) float32 { return float32(math.Remainder(float64(radians), 2*math.Pi)) }
