package client

import (
	"math"
	"time"
)

const (
	// A follower closes its error over easeTime, but never runs more than maxSkew off the server's rate.
	easeTime = 500 * time.Millisecond
	maxSkew  = 0.1
	// Past maxDrift, easing would take too long, and it jumps.
	maxDrift = 200 * time.Millisecond

	// maxJitterMargin bounds what a delay spike can add to a margin.
	maxJitterMargin = 100 * time.Millisecond
	jitterMemory    = 8 * time.Second
)

// follower is a clock, in fractional ticks, that keeps near a noisy line without jerks.
type follower struct {
	line  line
	hurry float64 // how much harder it steers when behind than when ahead, less one
	// Until patientUntil it eases over twice maxDrift, since a pause is known to have caused that.
	patientUntil time.Duration
	jitter       float64 // a fading peak of how far off the line samples have been, in ticks

	now   time.Duration
	tick  float64
	speed float64 // ticks a second
}

func (f *follower) ticks(d time.Duration) float64 { return d.Seconds() * f.line.nominal }

// observe takes in a sample. late is 1 if samples above the line are the harmful ones, and -1 if those below.
func (f *follower) observe(at time.Duration, tick, late float64) {
	fade := math.Exp(-float64(at-f.line.at) / float64(jitterMemory))
	f.jitter = min(max(f.jitter*fade, late*f.line.observe(at, tick)), f.ticks(maxJitterMargin))
}

// advance moves on to now, steering for the line plus an offset.
func (f *follower) advance(now time.Duration, offset float64, force bool) (jumped bool) {
	target := max(f.line.value(now)+offset, 1)
	f.now, f.tick = max(now, f.now), f.tick+f.speed*max(now-f.now, 0).Seconds()
	drift := maxDrift
	if now < f.patientUntil {
		drift *= 2
	}
	if jumped = force || math.Abs(target-f.tick) > f.ticks(drift); jumped {
		f.tick = target
	}
	pull := target - f.tick + f.hurry*max(target-f.tick, 0)
	f.speed = f.line.rate * (1 + min(max(pull/f.ticks(easeTime), -maxSkew), maxSkew))
	return jumped
}
