package session

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
)

// maxShifts bounds the ticks over which a frame's snapshots are spread, and so the delay that it adds.
const maxShifts = 3

// A frame's work is counted, not timed, so that runs repeat. The unit is one page
// for one viewer, which takes about 150 ns; a snapshot and its bytes count as so many.
const (
	snapshotWork = 12
	bytesPerWork = 64
	workMemory   = 8 // frames
)

// heavyWork is about 4 ms.
var heavyWork uint64 = 27_000

// shifts spreads the snapshots of a session whose frames are long work over the
// ticks up to the next frame. A seat keeps its shift, so to its client the link
// only seems a tick or two longer.
type shifts struct {
	most, count uint64
	work, mean  uint64 // of this frame so far, and of recent ones
	frameTick   uint64
	pending     bool // some players await this frame
}

// begin starts a frame, and decides how many shifts it has.
func (h *shifts) begin(tick uint64) {
	h.mean += h.work/workMemory - h.mean/workMemory
	if h.mean > heavyWork {
		h.count = h.most
	} else if h.mean <= heavyWork/2 {
		h.count = 1
	}
	h.frameTick, h.work, h.pending = tick, 0, true
}

// of returns a seat's shift. The first of three also captures the frame and encodes
// most of its records, so it takes two seats in eight, and the others three.
func (h *shifts) of(seat ecs.SeatID) uint64 { return (uint64(seat-1)%8 + 1) * h.count / 9 }

// replicate captures a frame on every few ticks, and sends it to the players whose shift it is.
func (s *Session) replicate(now time.Duration) {
	tick, perFrame := s.world.Tick(), uint64(s.game.Rates().TicksPerFrame())
	if tick%perFrame != 0 && !s.shifts.pending {
		return
	}
	start := s.host.stopwatch()
	if tick%perFrame == 0 {
		s.capture(tick / perFrame)
		s.post.Seal()
		s.shifts.begin(tick)
		for _, p := range s.players {
			p.brief(s.shifts.of(p.seat.ID()))
		}
	}
	s.serve(now, tick-s.shifts.frameTick)
	s.stats.Replicating += s.host.stopwatch() - start
}

// serve sends the newest frame to those who await it, up to a shift.
func (s *Session) serve(now time.Duration, shift uint64) {
	frame, pages := s.frames.Newest().Number, s.sender.Stats.Pages
	for _, p := range s.players {
		if !p.briefing.awaited || p.briefing.shift > shift {
			continue
		}
		before := s.outbox.Sent
		p.briefing.awaited = false
		if p.sendSnapshot(now, frame); s.passes != nil && s.outbox.Sent != before {
			s.passes.Run(s.world, s.sender, p.seat, s.outbox.Sent-before)
		}
		s.shifts.work += snapshotWork + (s.outbox.Sent-before)/bytesPerWork
	}
	s.shifts.work += s.sender.Stats.Pages - pages
	s.shifts.pending = shift+1 < s.shifts.count
	if !s.shifts.pending {
		s.post.Clear()
	}
}

// finishFrame serves the later shifts at once, before the session pauses.
func (s *Session) finishFrame() {
	if s.shifts.pending && !s.ended {
		s.Do(func() { s.serve(s.host.now, maxShifts) })
	}
}
