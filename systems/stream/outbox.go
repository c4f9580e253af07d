package stream

import (
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

// Peer is the server's stream to one client.
type Peer struct {
	Conn *transport.Conn
	// Oriented says that the client knows the frame number, so that its low bits suffice.
	Oriented bool

	// Divisor shrinks the budget for the link's tier.
	Divisor int
	// Lanes are the reliable channels.
	Lanes [Lanes]Sender

	budget budget
	meter  meter
}

// NewPeer returns the stream to a client that has just connected.
func NewPeer(game *ecs.Game, conn *transport.Conn) Peer {
	return Peer{Conn: conn, Divisor: 1, budget: newBudget(game)}
}

// Rate returns the bytes a second that the client may be sent at present.
func (p *Peer) Rate() int { return int(p.budget.perSecond) }

// Outbox packs one client's snapshot at a time into packets, each of which can
// be decoded alone. A pass asks for [Outbox.Room], then writes a section.
type Outbox struct {
	codec.Writer
	// Sent counts the bytes of all packets, with IP and UDP headers.
	Sent uint64
	// ChunkBits counts what each reliable channel has written.
	ChunkBits [Lanes]uint64

	peer        *Peer
	now         time.Duration
	frame       uint64
	out         transport.Sender
	packetBits  int
	creditBits  int // before the open packet
	open        bool
	sectionBits uint64 // less those in the open packet
	buf         [transport.MaxPayload + codec.Slack]byte
}

// Begin starts a client's snapshot of a frame.
func (o *Outbox) Begin(now time.Duration, peer *Peer, frame uint64, out transport.Sender) {
	peer.budget.refill(now, peer.Conn, peer.Divisor)
	peer.meter.advance(now)
	for i := range peer.Lanes {
		peer.Lanes[i].Settle(peer.Conn)
	}
	o.peer, o.now, o.frame, o.out = peer, now, frame, out
	o.packetBits, o.creditBits = peer.budget.packetBits(), int(8*peer.budget.credit)
	o.Reset(o.buf[:])
}

// Credit returns about how many more bits the budget allows in this snapshot.
func (o *Outbox) Credit() int { return o.creditBits - o.Len() }

// Room returns how many bits may be written now, starting another packet if
// fewer than least fit this one; or zero, if the budget is spent.
func (o *Outbox) Room(least int) int {
	if !o.open || o.Len()+least > o.packetBits {
		o.pad()
		if o.Flush(); o.Credit() <= 0 {
			return 0
		}
		o.open = true
		writeFrame(&o.Writer, o.frame, !o.peer.Oriented)
		o.sectionBits -= uint64(o.Len())
	} else if o.Credit() <= 0 {
		return 0
	}
	return max(min(o.packetBits-o.Len(), o.Credit()), least)
}

// pad fills a packet that is all but full, unless bytes are scarce. A kernel sends a run of equal datagrams for little more than one.
func (o *Outbox) pad() {
	gap := o.packetBits - o.Len()
	if !o.open || gap > o.packetBits/16 || o.Credit() < o.packetBits {
		return
	}
	for o.sectionBits -= uint64(gap); gap > 0; gap -= 32 {
		o.Bits(0, uint(min(gap, 32)))
	}
}

// WriteChunks writes from a reliable channel until only keep bits of credit are left.
func (o *Outbox) WriteChunks(lane Lane, keep int) {
	for channel := &o.peer.Lanes[lane]; channel.Ready() && o.Credit() > keep; {
		room := o.Room(MinChunkBits)
		if room == 0 {
			return
		}
		start := o.Len()
		channel.Write(&o.Writer, lane, max(min(room, o.Credit()-keep), MinChunkBits), o.Seq())
		o.ChunkBits[lane] += uint64(o.Len() - start)
	}
}

// Seq returns the number of the packet being written.
func (o *Outbox) Seq() uint64 { return o.peer.Conn.NextSeq() }

// Flush seals and sends the open packet, if there is one. It ends a snapshot.
func (o *Outbox) Flush() {
	if !o.open {
		return
	}
	o.sectionBits += uint64(o.Len())
	seq, size := o.peer.Conn.Send(o.now, o.Bytes(), o.out)
	size += IPHeader
	o.peer.budget.pacer.sent(seq, size)
	o.Sent += uint64(size)
	o.peer.meter.bytes += size
	o.peer.budget.credit -= float64(size)
	o.open, o.creditBits = false, int(8*o.peer.budget.credit)
	o.Reset(o.buf[:])
}
