package session

import (
	"errors"
	"math"
	"time"

	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

func (p *player) receive(now time.Duration, packet transport.Packet) {
	if p.newestSeq = max(p.newestSeq, packet.Seq); p.newestSeq-packet.Seq >= stream.MaxLag {
		return
	}
	err := p.read(now, packet)
	if p.dismiss(now, err); err == nil {
		p.peer.Conn.Acknowledge(packet.Seq)
	}
}

func (p *player) read(now time.Duration, packet transport.Packet) (err error) {
	s := p.session
	var r codec.Reader
	for r.Reset(packet.Payload); err == nil; {
		switch stream.ReadTag(&r) {
		case stream.End:
			return nil
		case stream.Inputs:
			return p.inputs.Read(&r, s.world.Tick(), s.position(now))
		case stream.Resync:
			if p.viewer.Resync(now) {
				s.stats.Resyncs++
			}
		case stream.Device:
			s.governor.Hint(p.seat, float64(math.Float32frombits(uint32(r.Bits(32)))))
			err = r.Err()
		case stream.Unreliable:
			err = p.inbox.ReadUnreliable(now, &r, packet.Seq)
		case stream.Chunk:
			err = p.inbox.ReadChunk(&r)
		default:
			err = stream.ErrMalformed
		}
	}
	return err
}

// dismiss closes the connection for an error that is its client's fault, if there is one.
func (p *player) dismiss(now time.Duration, err error) {
	if err == nil {
		return
	}
	why, isReason := errors.AsType[transport.Reason](err)
	if !isReason {
		why = transport.ProtocolViolation
	}
	p.session.log.Warn("disconnecting a player", "player", p.seat.Player(), "cause", err.Error())
	p.peer.Conn.Close(now, why, p.session.host.out)
}
