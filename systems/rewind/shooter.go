package rewind

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/motion"
	"github.com/tickwire/tickwire/systems/replication"
)

const (
	defaultCap = 200 * time.Millisecond
	// maxWait is the most of an input's wait on the server that is made up for.
	maxWait = 150 * time.Millisecond
	// A client's word is taken within these of what the server works out: more on
	// the old side, for a slow frame rate. Jitter widens both, as far as the cap.
	newerSlack = 25 * time.Millisecond
	olderSlack = 35 * time.Millisecond
	maxJitter  = 100 * time.Millisecond
)

// Settings is what a game declared. A zero field takes its default.
type Settings struct {
	// Cap bounds the shooter's one-way delay plus the base interpolation delay.
	Cap time.Duration
}

// Shooter is what the server knows of one player's view. Its session keeps it up to date.
type Shooter struct {
	Viewer *replication.Viewer
	Inputs *input.Buffer
	// Eye is where the player's viewpoint was when it chose this tick's input.
	Eye ecs.Vec3
	// RTT is the measured round trip, and Jitter a fading peak of its swings.
	RTT, Jitter time.Duration

	leeway motion.Leeway
}

// Measure takes in the connection's round-trip times, once a frame.
func (s *Shooter) Measure(smoothed, latest time.Duration) {
	const fadeFrames = 256
	s.RTT, s.Jitter = smoothed, min(max(s.Jitter-s.Jitter/fadeFrames, (latest-smoothed).Abs()), maxJitter)
}

// vantage takes the client's word for its stretch, as far as its recent divisors allow.
func (s *Shooter) vantage() motion.Vantage {
	stamp, _ := s.Inputs.Stamp()
	return motion.Vantage{Eye: s.Eye, Stretch: s.leeway.Hold(motion.Stretch(stamp.Stretch))}
}

// viewTime returns the time, in frames, at which a shooter is taken to have seen
// others when it chose this tick's input, and the newest frame that it then had.
// The client says which; the server holds that to what it measured, and to the cap.
func (p *Pass) viewTime(s *Shooter) (at float64, newest uint64) {
	rates, tick := p.world.Game().Rates(), p.world.Tick()
	stamp, arrival := s.Inputs.Stamp()
	frame := time.Second / time.Duration(rates.Replicate)
	delay := time.Duration(p.motion.Delay * float64(frame))
	limit := 2 * max(cmp.Or(p.settings.Cap, defaultCap)-delay, 0)

	// A client can feign delay, jitter and loss, so all three count against the cap.
	path, fixed := s.RTT+arrival.Detour, delay+min(arrival.Wait, maxWait)
	least, most := min(path, limit)+fixed-newerSlack-s.Jitter, min(path+2*s.Jitter, limit)+fixed+olderSlack
	claimed := time.Duration(stamp.Behind) * rates.Tick() / input.StampSubTicks
	behind := min(max(claimed, least), most)

	latest := p.frames.Newest().Number
	at = max(float64(tick)/float64(rates.TicksPerFrame())-float64(behind)/float64(frame), float64(latest)-(ecs.FrameRing-1))
	if behind != claimed {
		return at, latest
	}
	// With an older frame, extrapolation would run out and leave targets standing in the past.
	return at, min(max(stamp.Frame(tick, rates), uint64(max(at-1, 0))), latest)
}
