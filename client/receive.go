package client

import (
	"errors"
	"time"

	"github.com/tickwire/tickwire/systems/governor"
	"github.com/tickwire/tickwire/systems/input"
	"github.com/tickwire/tickwire/systems/replication"
	"github.com/tickwire/tickwire/systems/stream"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// Receive handles one datagram from the server, which it may overwrite. The
// callbacks of events and replicas run inside it.
func (c *Client) Receive(now time.Duration, datagram []byte) {
	size := len(datagram)
	packet, ok := c.route(now, datagram)
	if !ok {
		return
	}
	if c.newestSeq = max(c.newestSeq, packet.Seq); c.newestSeq-packet.Seq >= stream.MaxLag {
		return
	}
	c.noteTakeover(now)
	c.arrived = true
	c.stats.BytesIn += uint64(size + stream.IPHeader)
	switch err := c.read(now, packet); {
	case err == nil:
		c.dialer.Conn().Acknowledge(packet.Seq)
	case !errors.Is(err, replication.ErrLate):
		// The packet is authentic, so whatever makes it unreadable is state that differs.
		c.stats.Desyncs++
		c.desynced = true
	}
	c.deliver(now)
}

func (c *Client) read(now time.Duration, packet transport.Packet) error {
	var r codec.Reader
	r.Reset(packet.Payload)
	previous := c.mirror.Newest()
	frame, err := c.mirror.Begin(&r)
	tick := frame * uint64(c.game.Rates().TicksPerFrame())
	if err == nil && frame > previous {
		c.stats.Snapshots++
		c.viewClock.sawSnapshot(now, tick)
		c.inputClock.sawSnapshot(now, tick, c.dialer.Conn().RTT())
	}
	for err == nil {
		switch stream.ReadTag(&r) {
		case stream.End:
			return r.Err()
		case stream.Records:
			err = c.mirror.ReadRecords(&r, frame)
		case stream.Removals:
			err = c.mirror.ReadRemovals(&r, frame)
		case stream.Audit:
			err = c.mirror.ReadAudit(&r, frame)
		case stream.SeatState:
			if seat := stream.ReadSeat(&r); frame >= c.seatFrame {
				c.sit(seat, frame)
			}
		case stream.InputReport:
			report := input.ReadReport(&r, tick)
			c.applied = max(c.applied, report.Applied)
			c.inputClock.steer(now, report)
			if p := c.predictor; p != nil && tick > p.pendingTick && r.Err() == nil {
				p.pending, p.pendingTick = report, tick
			}
		case stream.Unreliable:
			err = c.mailbox.ReadUnreliable(&r, packet.Seq)
		case stream.Chunk:
			err = stream.ReadChunk(&r, c.lanes[:])
		default:
			err = stream.ErrMalformed
		}
	}
	return err
}

func (c *Client) sit(seat stream.Seat, frame uint64) {
	changed := seat.Tier != c.seat.Tier
	if c.seat, c.seatFrame = seat, frame; changed && c.config.OnTier != nil {
		c.config.OnTier(governor.Tier(seat.Tier))
	}
}

// deliver hands on the reliable messages that have arrived whole: replicas first, so that an event finds the state that it is about.
func (c *Client) deliver(now time.Duration) {
	changed, err := c.replicas.Drain(&c.lanes[stream.ReplicaLane])
	c.notify(changed)
	if err == nil {
		err = c.mailbox.Drain(&c.lanes[stream.EventLane])
	}
	if err != nil {
		// Going on would skip a message silently.
		c.dialer.Conn().Close(now, transport.ProtocolViolation, c.config.Out)
	}
}
