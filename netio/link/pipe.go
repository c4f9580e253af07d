package link

import (
	"math/rand/v2"
	"time"
)

const (
	headerBytes = 28          // IPv4 and UDP
	maxBacklog  = time.Second // the bottleneck drops what would wait longer

	// A reordered datagram is late enough to be passed at a game's packet rates.
	minHold = 20 * time.Millisecond
	maxHold = 100 * time.Millisecond
)

// Pipe is one direction of a path. It holds at most 4,096 datagrams and drops
// the rest. It is not safe for concurrent use.
type Pipe struct {
	spec     Spec
	random   rand.PCG
	inFlight queue

	started     bool
	start       time.Duration // of the trace: the first Send or Receive
	busyUntil   time.Duration // when the bottleneck has passed all that it holds
	lastArrival time.Duration // which datagrams in order may not precede
}

// NewPipe returns an empty pipe. The same spec, seed and calls give the same
// deliveries.
func NewPipe(spec Spec, seed uint64) *Pipe {
	p := &Pipe{spec: spec}
	p.random.Seed(seed, seed*0x9e3779b97f4a7c15+1)
	return p
}

// SetSpec changes the conditions for datagrams sent from now on. A different
// trace plays from its start.
func (p *Pipe) SetSpec(spec Spec) {
	p.started = p.started && spec.recording == p.spec.recording
	p.spec = spec
}

// Send puts a copy of datagram on the path.
func (p *Pipe) Send(now time.Duration, datagram []byte) {
	p.begin(now)
	var recorded sample
	if p.spec.recording != nil {
		recorded = p.spec.recording.at(now - p.start + p.spec.offset)
	}
	departure, fits := p.passBottleneck(now, len(datagram))
	if !fits || p.happens(p.spec.Loss) || p.happens(recorded.loss) {
		return
	}
	delay := (p.spec.RTT + recorded.rtt) / 2
	p.inFlight.push(p.arrival(departure, delay), datagram)
	if p.happens(p.spec.Dup) {
		p.inFlight.push(p.arrival(departure, delay), datagram)
	}
}

// Receive returns the next datagram that has arrived by now, and when it did.
// The caller may modify it; it is valid until the next Receive.
func (p *Pipe) Receive(now time.Duration) (datagram []byte, arrived time.Duration, ok bool) {
	p.begin(now)
	if arrived, ok = p.Next(); !ok || arrived > now {
		return nil, 0, false
	}
	return p.inFlight.pop(), arrived, true
}

// Next returns when the next datagram arrives, or false if none is on its way.
func (p *Pipe) Next() (time.Duration, bool) { return p.inFlight.next() }

func (p *Pipe) begin(now time.Duration) {
	if !p.started {
		p.started, p.start = true, now
	}
}

// passBottleneck returns when a datagram's last byte leaves the rate limit.
func (p *Pipe) passBottleneck(now time.Duration, size int) (departure time.Duration, fits bool) {
	if p.spec.Rate <= 0 {
		return now, true
	}
	if p.busyUntil > now+maxBacklog {
		return 0, false
	}
	p.busyUntil = max(p.busyUntil, now) + time.Duration(size+headerBytes)*time.Second/time.Duration(p.spec.Rate)
	return p.busyUntil, true
}

func (p *Pipe) arrival(departure, delay time.Duration) time.Duration {
	if p.spec.Jitter > 0 {
		delay += p.between(-p.spec.Jitter, p.spec.Jitter)
	}
	inOrder := max(departure+max(delay, 0), p.lastArrival)
	if p.happens(p.spec.Reorder) {
		return inOrder + p.between(minHold, maxHold)
	}
	p.lastArrival = inOrder
	return inOrder
}

func (p *Pipe) happens(chance float64) bool { return chance > 0 && p.uniform() < chance }

func (p *Pipe) between(low, high time.Duration) time.Duration {
	return low + time.Duration(p.uniform()*float64(high-low))
}

func (p *Pipe) uniform() float64 { return rand.New(&p.random).Float64() }
