package codec_test

import (
	"math"
	"math/rand/v2"
)

const frameSeconds = 1.0 / 20

// A body is one simulated entity, in metres, seconds and turns, with z up.
type body struct {
	pos, vel   [3]float64
	yaw, pitch float64

	// What it intends, until it changes its mind.
	speed, strafe, spin, nod float64
}

// A movement advances a body by one frame.
type movement func(*body, *rand.Rand)

// every reports, at random, about once in the given number of seconds.
func every(seconds float64, rng *rand.Rand) bool { return rng.Float64() < frameSeconds/seconds }

// steer brings the ground velocity a share of the way to the intended one.
func (b *body) steer(grip float64) {
	sin, cos := math.Sincos(2 * math.Pi * (b.yaw + b.strafe))
	b.vel[0] += (b.speed*cos - b.vel[0]) * grip
	b.vel[1] += (b.speed*sin - b.vel[1]) * grip
}

func (b *body) advance() {
	for i, v := range b.vel {
		b.pos[i] += v * frameSeconds
	}
}

// walker strolls, bends its path and stops now and then.
func walker(b *body, rng *rand.Rand) {
	if every(4, rng) {
		b.speed = float64(min(rng.IntN(4), 1)) * (1 + rng.Float64())
	}
	if every(1, rng) {
		b.spin = float64(rng.IntN(2)) * rng.NormFloat64() * 0.08
	}
	b.yaw += b.spin * b.speed * frameSeconds
	b.steer(0.3)
	b.advance()
}

// player runs at 6 m/s, strafes, jumps, and flicks its aim about.
func player(b *body, rng *rand.Rand) {
	if every(0.6, rng) {
		b.speed, b.strafe = 6*float64(min(rng.IntN(10), 1)), float64(rng.IntN(5)-2)/8
	}
	if every(0.4, rng) {
		b.spin, b.nod = rng.NormFloat64()*rng.ExpFloat64()*0.2, rng.NormFloat64()*0.03-b.pitch
	}
	b.spin *= 0.9 + 0.1*rng.NormFloat64()
	b.nod *= 0.8
	b.yaw += b.spin * frameSeconds
	b.pitch += b.nod * frameSeconds
	b.steer(0.4)
	b.vel[2] -= 20 * frameSeconds
	b.advance()
	if b.pos[2] <= 0 {
		b.pos[2], b.vel[2] = 0, 0
		if every(2.5, rng) {
			b.vel[2] = 7
		}
	}
}

// vehicle drives at up to 40 m/s over rolling ground.
func vehicle(b *body, rng *rand.Rand) {
	if every(2, rng) {
		b.nod = rng.NormFloat64() * 0.05
	}
	b.spin += (b.nod - b.spin) * 0.15
	b.speed = min(max(b.speed+6*math.Sin(b.pos[0]/70+b.pos[1]/50)*frameSeconds, 8), 40)
	b.yaw += b.spin * frameSeconds
	b.steer(0.2)
	slope := 0.08 * math.Sin(b.pos[0]/23) * math.Cos(b.pos[1]/31)
	b.vel[2], b.pitch = slope*b.speed, slope/(2*math.Pi)
	b.advance()
}

// projectile flies straight, and ricochets every few seconds.
func projectile(b *body, rng *rand.Rand) {
	if b.speed == 0 || every(4, rng) {
		b.speed, b.yaw, b.pitch = 25, rng.Float64(), rng.NormFloat64()*0.03
		b.vel[2] = b.speed * math.Sin(2*math.Pi*b.pitch)
		b.steer(1)
	}
	b.advance()
}

// debris is thrown, tumbles, falls, and bounces to a halt.
func debris(b *body, rng *rand.Rand) {
	if every(5, rng) {
		b.vel = [3]float64{rng.NormFloat64() * 4, rng.NormFloat64() * 4, 5 + 10*rng.Float64()}
		b.spin, b.nod = rng.NormFloat64()*0.5, rng.NormFloat64()*0.5
	}
	b.vel[2] -= 9.8 * frameSeconds
	b.yaw += b.spin * frameSeconds
	b.pitch += b.nod * frameSeconds
	b.advance()
	if b.pos[2] < 0 {
		b.pos[2], b.vel = 0, [3]float64{b.vel[0] * 0.7, b.vel[1] * 0.7, b.vel[2] * -0.5}
		b.spin, b.nod = b.spin*0.7, b.nod*0.7
	}
}

// The coder's constants were not fitted to the movements below.

// aircraft banks and climbs at 120 m/s.
func aircraft(b *body, rng *rand.Rand) {
	if every(3, rng) {
		b.strafe, b.nod = 0, rng.NormFloat64()*0.04
	}
	b.speed = 120
	b.spin += (b.nod - b.spin) * 0.05
	b.yaw += b.spin * frameSeconds
	b.pitch += (b.nod/2 - b.pitch) * 0.02
	b.steer(0.1)
	b.vel[2] = b.speed * math.Sin(2*math.Pi*b.pitch)
	b.advance()
}

// unit marches in straight lines, turns on the spot, and often waits.
func unit(b *body, rng *rand.Rand) {
	if every(2, rng) {
		b.speed, b.yaw = 3*float64(rng.IntN(2)), float64(rng.IntN(8))/8
	}
	b.steer(1)
	b.advance()
}

// boat drifts along, and heaves on the swell.
func boat(b *body, rng *rand.Rand) {
	b.spin += rng.NormFloat64()*0.001 - b.spin*0.02
	b.speed, b.nod = 5, b.nod+(2+0.3*rng.NormFloat64())*frameSeconds
	b.yaw += b.spin * frameSeconds
	b.steer(0.05)
	b.vel[2], b.pitch = math.Cos(b.nod), 0.02*math.Sin(b.nod)
	b.advance()
}

// insect is pushed about at random in every frame.
func insect(b *body, rng *rand.Rand) {
	for i := range b.vel {
		b.vel[i] += rng.NormFloat64() - 0.2*b.vel[i]
	}
	b.yaw, b.pitch = math.Atan2(b.vel[1], b.vel[0])/(2*math.Pi), b.vel[2]/50
	b.advance()
}
