package netio

import "sync/atomic"

// Stats counts what a [Server] has done since [Listen]. Bytes leave out IP and
// UDP headers.
type Stats struct {
	DatagramsIn, BytesIn   uint64 // passed to the handler
	DatagramsOut, BytesOut uint64 // taken by the kernel

	DroppedOversize uint64 // arrived with more than MaxDatagram bytes
	DroppedRingFull uint64 // arrived while the in ring was full (plain path)
	DroppedByKernel uint64 // arrived while the receive buffer was full (Linux; known once a later one arrives)
	SendErrors      uint64 // too large, misaddressed, or refused by the kernel

	Ticks        uint64
	TicksLate    uint64 // ended, their datagrams sent, after the next was due
	TicksSkipped uint64 // missed in a stall and not made up

	ReceiveBuffer int // bytes granted; Linux doubles a request, to cover its own bookkeeping
}

type counters struct {
	datagramsIn, bytesIn, datagramsOut, bytesOut      counter
	droppedOversize, droppedRingFull, droppedByKernel counter
	sendErrors, ticks, ticksLate, ticksSkipped        counter
}

type counter struct{ atomic.Int64 }

func (c *counter) total() uint64 { return uint64(c.Load()) }

// Stats returns the counts so far.
func (s *Server) Stats() Stats {
	c := &s.counters
	return Stats{
		DatagramsIn:     c.datagramsIn.total(),
		BytesIn:         c.bytesIn.total(),
		DatagramsOut:    c.datagramsOut.total(),
		BytesOut:        c.bytesOut.total(),
		DroppedOversize: c.droppedOversize.total(),
		DroppedRingFull: c.droppedRingFull.total(),
		DroppedByKernel: c.droppedByKernel.total(),
		SendErrors:      c.sendErrors.total(),
		Ticks:           c.ticks.total(),
		TicksLate:       c.ticksLate.total(),
		TicksSkipped:    c.ticksSkipped.total(),
		ReceiveBuffer:   s.socket.receiveBuffer,
	}
}
