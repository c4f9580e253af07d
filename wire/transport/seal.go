package transport

import "time"

// seal writes the next packet into the empty buffer.
func (c *Conn) seal(now time.Duration, flags byte, plain, buffer []byte) []byte {
	seq := c.outbox.next(now)
	if seq-c.outbox.reported >= narrowReach {
		flags |= flagWideSeq
	}
	if c.inbox.wide {
		flags |= flagWideAck
	}
	h := header{
		flags: flags, id: c.id, seq: uint32(seq),
		ack: uint32(c.inbox.newest), hold: c.inbox.hold(now), accepted: c.inbox.accepted,
	}
	buffer = h.append(buffer)
	le.PutUint64(c.iv[:], seq)
	return c.sealer.Seal(buffer, c.iv[:], plain, buffer)
}

// arrival is an opened packet.
type arrival struct {
	Packet
	control  byte // zero for a payload or a keep-alive
	argument []byte
}

// open decrypts a packet in place and takes in its acks. Nothing changes unless it is authentic.
func (c *Conn) open(now time.Duration, datagram []byte, idBytes int, a *arrival) Drop {
	var h header
	size := h.parse(datagram, idBytes)
	if size == 0 {
		return DropMalformed
	}
	seq := h.fullSeq(c.inbox.newest)
	if verdict := c.inbox.screen(seq); verdict != kept {
		return verdict
	}
	a.Seq = uint64(seq)
	le.PutUint64(c.iv[:], a.Seq)
	plain, err := c.opener.Open(datagram[size:size], c.iv[:], datagram[size:], datagram[:size])
	if err != nil {
		return DropForged
	}

	c.lastHeard = max(c.lastHeard, now)
	c.inbox.record(now, a.Seq, h.flags&flagWideSeq != 0)
	// An overtaken packet's acks are stale, and too old to widen safely.
	if a.Seq == c.inbox.newest && !c.outbox.report(now, &h) {
		return DropFalseAck
	}
	switch {
	case h.flags&flagControl == 0:
		a.Payload = plain[:len(plain):len(plain)]
	case validControl(plain):
		a.control, a.argument = plain[0], plain[1:]
	default:
		return DropMalformed
	}
	if len(a.Payload) == 0 {
		c.inbox.accept(a.Seq)
	}
	return kept
}

func validControl(plain []byte) bool {
	switch len(plain) {
	case 2:
		return plain[0] == controlClose && Reason(plain[1]) != Open
	case 1 + probeSize:
		return plain[0] == controlProbe || plain[0] == controlEcho || plain[0] == controlNotice
	}
	return false
}
