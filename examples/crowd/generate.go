package crowd

import (
	"math"
	"math/rand/v2"
)

const (
	generatedPlayers = 8
	generatedFrames  = 6 * 60 * FrameRate

	dt        = 1.0 / FrameRate
	halfField = 40 // metres
	gravity   = 22
	jumpSpeed = 7.5
)

// Generate returns six minutes of eight restless players, who run, dodge, jump,
// flick their aim, pause and now and then teleport. The seed decides all of it.
func Generate(seed uint64) *Motion {
	m := &Motion{tracks: make([]track, generatedPlayers), frames: generatedFrames}
	for i := range m.tracks {
		r := runner{Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
		r.teleport()
		for frame := range m.frames {
			r.decide()
			r.look()
			r.run()
			m.tracks[i].add(frame, Pose{float32(r.x), float32(r.y), float32(r.z), wrap(r.yaw), wrap(r.pitch)})
		}
	}
	return m
}

// runner is one generated player.
type runner struct {
	*rand.Rand
	x, y, z, vx, vy, vz    float64
	yaw, pitch, turn, tilt float64 // the view, and its rates

	pace, sidestep, wantYaw, wantPitch float64 // what it means to do
}

// every is true about once in so many seconds.
func (r *runner) every(seconds float64) bool { return r.Float64() < dt/seconds }

func (r *runner) teleport() {
	r.x, r.y = halfField*(2*r.Float64()-1), halfField*(2*r.Float64()-1)
}

func (r *runner) decide() {
	switch {
	case r.every(30):
		r.teleport()
	case r.every(5):
		r.pace = 0
	case r.every(0.7):
		r.pace = 8 + 7*r.Float64()
	}
	if r.every(0.4) {
		r.sidestep = float64(r.IntN(5)-2) * math.Pi / 4
	}
	if r.every(0.25) {
		// Mostly small corrections, and a few wide flicks.
		r.wantYaw += 0.7 * r.NormFloat64() * r.ExpFloat64()
		r.wantPitch = 0.2 * r.NormFloat64()
	}
	if max(math.Abs(r.x), math.Abs(r.y)) > halfField {
		r.wantYaw = r.yaw + float64(wrap(math.Atan2(-r.y, -r.x)-r.yaw))
	}
	if r.z == 0 && r.pace > 0 && r.every(1.2) {
		r.vz = jumpSpeed
	}
}

// look moves the view as a hand moves a mouse: with inertia, and less evenly the faster it goes.
func (r *runner) look() {
	r.turn += 0.6*(6*(r.wantYaw-r.yaw)-r.turn) + 0.2*r.turn*r.NormFloat64()
	r.tilt += 0.6*(4*(r.wantPitch-r.pitch)-r.tilt) + 0.2*r.tilt*r.NormFloat64()
	r.yaw += r.turn * dt
	r.pitch += r.tilt * dt
}

func (r *runner) run() {
	grip := 0.4
	if r.z > 0 {
		grip = 0.08
	}
	sin, cos := math.Sincos(r.yaw + r.sidestep)
	r.vx += grip * (r.pace*cos - r.vx)
	r.vy += grip * (r.pace*sin - r.vy)
	r.vz -= gravity * dt
	r.x, r.y, r.z = r.x+r.vx*dt, r.y+r.vy*dt, r.z+r.vz*dt
	if r.z <= 0 {
		r.z, r.vz = 0, 0
	}
}
