package session

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/transport"
)

// maxTellings bounds the packets remembered for a client that acknowledges none.
const maxTellings = 256

// briefing is what a snapshot says of its seat. It is taken at the frame's tick, since the world may go on before the seat's shift.
type briefing struct {
	awaited            bool
	shift              uint64
	seat               stream.Seat
	applied, overruled uint64
}

func (p *player) brief(shift uint64) {
	s, b := p.session, &p.briefing
	tier, divisor := s.governor.Tier(p.seat)
	p.peer.Divisor, p.viewer.Divisor, p.replicas.Divisor = divisor, divisor, divisor
	b.awaited, b.shift = true, shift
	b.seat.ID, b.seat.Team, b.seat.Controls, b.seat.Viewpoint = p.seat.ID(), p.seat.Team, p.seat.Controls(), p.seat.Viewpoint()
	b.seat.Tier, b.seat.Divisor = uint8(tier), uint8(divisor)
	b.applied, b.overruled = p.inputs.Progress()
	// To the shooter, waiting for its shift is part of the round trip.
	delay := time.Duration(shift) * s.game.Rates().Tick()
	p.shooter.Measure(p.peer.Conn.RTT()+delay, p.peer.Conn.LatestRTT()+delay)
	s.sender.Aim(p.viewer, delay)
}

// report tells the client what had become of its inputs by the frame's tick.
func (p *player) report(out *stream.Outbox, complete bool) {
	tick := p.session.shifts.frameTick
	report := p.inputs.Report(tick)
	if report.Applied, report.Complete = p.briefing.applied, complete; report.Overruled > tick {
		report.Overruled = p.briefing.overruled
	}
	report.Write(&out.Writer, tick)
}

// sendSnapshot is the order in which a client's budget is spent. Its own entities
// come first. Messages may then take half of the rest, so that they and the other
// entities never stall each other, and afterwards whatever those leave.
func (p *player) sendSnapshot(now time.Duration, frame uint64) {
	s, out := p.session, &p.session.outbox
	if p.peer.Conn.Closed() != transport.Open {
		return
	}
	out.Begin(now, &p.peer, frame, s.host.out)
	if out.Room(stream.MaxSeatBits) > 0 {
		p.tellSeat(out, p.briefing.seat)
	}
	complete, packet := s.sender.Begin(now, p.viewer, out), out.Seq()
	if out.Room(input.MaxReportBits) > 0 {
		p.report(out, complete && out.Seq() == packet)
	}
	s.probe.lap(passInterest)

	keepingUp := s.post.Sort(p.seat, s.sender, &p.peer.Lanes[stream.EventLane])
	keep := max(out.Credit()/2, 0)
	p.sendMessages(out, frame, keep)
	cutShort := out.Credit() <= keep+stream.MinChunkBits
	s.probe.lap(passMessages)
	s.sender.Finish()
	s.probe.lap(passEntities)
	if cutShort {
		p.sendMessages(out, frame, 0)
	}
	s.post.Write(out, ecs.Low, 0)
	s.post.Drop()
	s.probe.lap(passMessages)
	out.Flush()
	s.probe.lap(passSend)
	if !keepingUp {
		p.dismiss(now, transport.TooSlow)
	}
}

// sendMessages writes events and replicas until only keep bits of credit are left.
// High events start with half of that room, and the two reliable channels take
// turns to go first, so that none of the three can starve another.
func (p *player) sendMessages(out *stream.Outbox, frame uint64, keep int) {
	p.session.post.Write(out, ecs.High, (out.Credit()+keep)/2)
	p.session.replicas.Send(p.replicas, &p.peer.Lanes[stream.ReplicaLane], (out.Credit()-keep)/8)
	for i := range stream.Lanes {
		out.WriteChunks((i+stream.Lane(frame))%stream.Lanes, keep)
	}
	p.session.post.Write(out, ecs.High, keep)
}

func (p *player) tellSeat(out *stream.Outbox, seat stream.Seat) {
	if seat != p.told {
		p.told, p.toldIn = seat, p.toldIn[:0]
	} else if len(p.toldIn) == 0 || slices.ContainsFunc(p.toldIn, p.peer.Conn.Acked) {
		p.peer.Oriented, p.toldIn = true, p.toldIn[:0]
		return
	}
	seat.Write(&out.Writer)
	if len(p.toldIn) == maxTellings {
		p.toldIn = slices.Delete(p.toldIn, 0, 1)
	}
	p.toldIn = append(p.toldIn, out.Seq())
}
