package motion

import "github.com/tickwire/tickwire/ecs"

const (
	// easeShare is the most by which easing speeds or slows the time at which an entity is drawn.
	easeShare = 0.1
	// heedFrames is how long a client may take to hear of a new divisor, and the server to hear back.
	heedFrames = 2 * ecs.FrameRing
)

// Stretch is how much longer the outer rings' periods are taken to be, as a share
// of their own length. It is eased towards the link's divisor less one, so zero is none.
type Stretch float32

func stretchOf(divisor int) Stretch { return Stretch(max(divisor, 1) - 1) }

// Ease returns a stretch after it has moved towards a divisor for so many frames.
func (r *Rules) Ease(s Stretch, divisor int, frames float64) Stretch {
	step := Stretch(max(frames, 0) * easeShare / max(r.envelope.slowest, 1))
	return min(max(stretchOf(divisor), s-step), s+step)
}

// Leeway is the stretches that an honest client can have, given its recent divisors.
type Leeway struct {
	Least, Most Stretch

	divisor, unheeded int
}

// Follow takes in the divisor of a frame. The leeway widens to it at once, and
// narrows to it as a client would that heard of it late.
func (l *Leeway) Follow(r *Rules, divisor int) {
	switch {
	case divisor != l.divisor:
		l.divisor, l.unheeded = divisor, heedFrames
		l.Least, l.Most = min(l.Least, stretchOf(divisor)), max(l.Most, stretchOf(divisor))
	case l.unheeded > 0:
		l.unheeded--
	case l.Least != l.Most:
		l.Least, l.Most = r.Ease(l.Least, divisor, 1), r.Ease(l.Most, divisor, 1)
	}
}

// Hold returns the stretch within the leeway that is closest to a client's claim.
func (l *Leeway) Hold(claimed Stretch) Stretch { return min(max(claimed, l.Least), l.Most) }

// Longest returns the most by which a client draws others behind its newest frame, given its link's
// divisor, and for how many frames it may keep to that after the divisor has fallen.
func (r *Rules) Longest(divisor int) (delay float64, lasts uint64) {
	s := stretchOf(divisor)
	return r.Delay + r.MaxLag(s), heedFrames + uint64(float64(s)*r.envelope.slowest/easeShare)
}
