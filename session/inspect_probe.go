package session

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/stream"
)

const (
	// watchTime is how long a session is measured after the last [Session.Inspect].
	watchTime = 3 * time.Second
	// timedTicks is how many ticks' times are kept.
	timedTicks = 180
	// trafficSpan is the time over which bytes are summed.
	trafficSpan = time.Second
)

// pass is a part of a tick that is the engine's own.
type pass int

const (
	passLinks pass = iota
	passInputs
	passQuantize
	passInterest
	passRewind
	passMessages
	passEntities
	passSend
	passes
)

var passNames = [passes]string{"link governor", "inputs", "quantize", "interest", "rewind", "events and replicas", "encode entities", "seal and send"}

// Traffic is what a session sent over a span of time. It never changes, so any goroutine may read it.
type Traffic struct {
	Span time.Duration
	// PlayerTime is the span times the mean number of players.
	PlayerTime time.Duration
	// Bits is all that was sent, with IP and UDP headers, and the other sizes are its parts.
	Bits uint64
	// Entities is records, removals and checksums; Control, seats and input reports;
	// Headers, IP, UDP, the seal, acknowledgements and frame numbers.
	Entities, Events, Replicas, Control, Headers uint64
	// Records breaks Entities down.
	Records *replication.Tap
}

// probe measures a session while somebody watches. A nil probe does nothing.
type probe struct {
	session *Session
	lapses  time.Duration

	// times is a ring of rows, one for each tick: the engine's passes, then the game's systems.
	times  []time.Duration
	row    []time.Duration
	ticks  int
	lapped time.Duration

	since      time.Duration
	open, last *Traffic
	// The session's counters, when the open span began, and at the last lap.
	sent, entityBits, replicaBits, otherBits uint64
}

// watch starts measuring, or goes on.
func (s *Session) watch(now time.Duration) {
	if s.probe == nil {
		p := &probe{session: s, times: make([]time.Duration, timedTicks*(int(passes)+len(s.game.Systems())))}
		s.probe, p.otherBits = p, s.outbox.SectionBits()-s.sender.Stats.Bits
		s.world.Raw().AfterSystem(func(system int) { p.lap(passes + pass(system)) })
		p.openSpan(s.tickedAt, s.sender.Stats.Records*uint64(s.game.Rates().Simulate)/max(s.stats.Ticks, 1))
	}
	s.probe.lapses = now + watchTime
}

// beginTick starts a row of times, unless the last watcher has gone.
func (p *probe) beginTick(now time.Duration) {
	if p == nil {
		return
	}
	s := p.session
	if now > p.lapses {
		s.probe, s.sender.Tap = nil, nil
		s.world.Raw().AfterSystem(nil)
		return
	}
	if s.tickedAt-p.since >= trafficSpan {
		p.closeSpan()
		p.openSpan(s.tickedAt, p.last.Records.Records)
	}
	p.open.PlayerTime += (now - s.tickedAt) * time.Duration(len(s.players))
	width := len(p.times) / timedTicks
	p.row = p.times[p.ticks%timedTicks*width:][:width]
	clear(p.row)
	p.ticks, p.lapped = p.ticks+1, s.host.stopwatch()
}

// lap charges a pass with the time, and the bits besides entities', since the last lap.
func (p *probe) lap(done pass) {
	if p != nil {
		p.charge(done)
	}
}

func (p *probe) charge(done pass) {
	s := p.session
	now, otherBits := s.host.stopwatch(), s.outbox.SectionBits()-s.sender.Stats.Bits
	p.row[done] += now - p.lapped
	if done == passMessages {
		p.open.Events += otherBits - p.otherBits // with the replicas, until the span closes
	} else {
		p.open.Control += otherBits - p.otherBits
	}
	p.lapped, p.otherBits = now, otherBits
}

func (p *probe) openSpan(now time.Duration, expectedRecords uint64) {
	s := p.session
	s.sender.Tap = replication.NewTap(s.game, s.stats.Ticks, expectedRecords)
	p.since, p.open = now, &Traffic{Records: s.sender.Tap}
	p.sent, p.entityBits, p.replicaBits = s.outbox.Sent, s.sender.Stats.Bits, s.outbox.ChunkBits[stream.ReplicaLane]
}

func (p *probe) closeSpan() {
	s, t := p.session, p.open
	t.Span, t.Bits = s.tickedAt-p.since, 8*(s.outbox.Sent-p.sent)
	t.Entities, t.Replicas = s.sender.Stats.Bits-p.entityBits, s.outbox.ChunkBits[stream.ReplicaLane]-p.replicaBits
	t.Events -= t.Replicas
	t.Headers = t.Bits - t.Entities - t.Events - t.Replicas - t.Control
	p.last = t
}

// Timing is how long one part took of each recent tick, the oldest first.
type Timing struct {
	Name string
	// System says that the part is the game's, and not the engine's.
	System bool
	Ticks  []time.Duration
}

func (p *probe) timings() (timings []Timing) {
	width, count := len(p.times)/timedTicks, min(p.ticks, timedTicks)
	column := func(at int) []time.Duration {
		ticks := make([]time.Duration, count)
		for i := range ticks {
			ticks[i] = p.times[(p.ticks-count+i)%timedTicks*width+at]
		}
		return ticks
	}
	for at, name := range passNames {
		timings = append(timings, Timing{name, false, column(at)})
	}
	var systems []Timing
	for at, system := range p.session.game.Systems() {
		if system.OnServer {
			systems = append(systems, Timing{system.Name, true, column(int(passes) + at)})
		}
	}
	return slices.Insert(timings, int(passQuantize), systems...)
}
