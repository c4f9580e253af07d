package netio

import "time"

const (
	minDrainInterval = 250 * time.Microsecond
	maxDrainInterval = 50 * time.Millisecond
	// maxPerDrain keeps the drain before a tick short.
	maxPerDrain = 256
	// floodSpacing is the gap between datagrams in a flood of 50,000 a second.
	floodSpacing = 20 * time.Microsecond
)

// pace says when to drain the socket between ticks. Under normal load the next
// tick comes first, unless the buffer is small; under a flood, drains come
// before the buffer is half full.
type pace struct {
	perDrain int           // datagrams to aim for
	longest  time.Duration // interval that the start of a flood cannot overflow
	last     time.Duration
	interval time.Duration
}

// newPace paces a buffer that holds capacity datagrams.
func newPace(now time.Duration, capacity int) pace {
	longest := min(time.Duration(capacity)*floodSpacing, maxDrainInterval)
	return pace{perDrain: min(max(capacity/2, 1), maxPerDrain), longest: longest, last: now, interval: longest}
}

func (p *pace) due() time.Duration { return p.last + p.interval }

// drained records a drain. The pace quickens at once and relaxes slowly, since
// floods come in bursts. A small drain says too little to quicken it.
func (p *pace) drained(now time.Duration, datagrams int) {
	elapsed := now - p.last
	interval := min(p.interval+elapsed/8, p.longest)
	if datagrams > p.perDrain/2 {
		interval = min(interval, elapsed*time.Duration(p.perDrain)/time.Duration(datagrams))
	}
	p.last, p.interval = now, max(interval, minDrainInterval)
}
