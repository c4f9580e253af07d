package web

import "sync/atomic"

// Stats counts what a [Hub] has done. Bytes are those of packets, without framing.
type Stats struct {
	WebSockets, WebTransports int // open now

	PacketsIn, BytesIn   uint64 // drained
	PacketsOut, BytesOut uint64 // queued for a client

	DroppedUnread uint64 // packets that newer ones displaced before a drain
	DroppedStale  uint64 // packets that newer ones displaced while a client was slow
	Undeliverable uint64 // packets that were too large, or for a closed connection

	Refused   uint64 // connections over a limit, or from a foreign page
	TimedOut  uint64 // connections closed for having no game
	Flooded   uint64 // connections closed for sending too fast
	Malformed uint64 // connections closed for a message that cannot be a packet
}

type counters struct {
	webSockets, webTransports                  atomic.Int64
	packetsIn, bytesIn, packetsOut, bytesOut   atomic.Uint64
	droppedUnread, droppedStale, undeliverable atomic.Uint64
	refused, timedOut, flooded, malformed      atomic.Uint64
}

// Stats returns the counts so far.
func (h *Hub) Stats() Stats {
	c := &h.counters
	return Stats{
		WebSockets: int(c.webSockets.Load()), WebTransports: int(c.webTransports.Load()),
		PacketsIn: c.packetsIn.Load(), BytesIn: c.bytesIn.Load(), PacketsOut: c.packetsOut.Load(), BytesOut: c.bytesOut.Load(),
		DroppedUnread: c.droppedUnread.Load(), DroppedStale: c.droppedStale.Load(), Undeliverable: c.undeliverable.Load(),
		Refused: c.refused.Load(), TimedOut: c.timedOut.Load(), Flooded: c.flooded.Load(), Malformed: c.malformed.Load(),
	}
}
