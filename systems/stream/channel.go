package stream

import (
	"encoding/binary"
	"slices"

	"github.com/tickwire/tickwire/wire/codec"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	// window is the most bytes of a channel that are on their way at once.
	window = 32 << 10
	// MaxLag is how many packets behind the newest one may be, and still have its chunks read.
	MaxLag = 64
	// offsetBits tells apart all offsets within a window plus MaxLag packets either way.
	offsetBits = 18
	// MinChunkBits is the room that a chunk needs to be worth writing.
	MinChunkBits = chunkHeaderBits + 8*4

	chunkHeaderBits = TagBits + 1 + offsetBits + 21 + 1
	// keptBytes is the most memory that an idle channel keeps.
	keptBytes = 4 << 10
)

// Lane names one of a connection's reliable channels, which do not hold each other up.
type Lane uint8

// The lanes.
const (
	EventLane Lane = iota
	ReplicaLane
	Lanes
)

// span is a range of a channel's bytes.
type span struct{ start, end uint64 }

// Sender is the sending end of a channel of messages that arrive once and in
// order. They are cut into chunks wherever packets have room, and only lost
// chunks are sent again. The zero Sender is ready.
type Sender struct {
	queue      []byte // from offset start on
	start      uint64
	base, next uint64 // all before base has arrived, and all before next has been sent
	lost       []span
	flight     Flight[span]
}

// Queue adds a message.
func (s *Sender) Queue(message []byte) {
	if s.queue == nil {
		s.queue, s.lost = make([]byte, 0, keptBytes), make([]span, 0, 8)
	}
	// Moving to the front early keeps a short queue in the same few cache lines.
	if done := int(s.base - s.start); done > len(s.queue)/2 {
		s.queue, s.start = s.queue[:copy(s.queue, s.queue[done:])], s.base
	}
	s.queue = append(binary.AppendUvarint(s.queue, uint64(len(message))), message...)
}

func (s *Sender) end() uint64 { return s.start + uint64(len(s.queue)) }

// Backlog returns the bytes that have yet to arrive.
func (s *Sender) Backlog() int { return int(s.end() - s.base) }

// Unsent returns the bytes that have never been sent.
func (s *Sender) Unsent() int { return int(s.end() - s.next) }

// Settle takes in the acknowledgements that have arrived.
func (s *Sender) Settle(conn *transport.Conn) {
	if s.base == s.next {
		return
	}
	for lost := s.flight.NextLost(conn); lost != nil; lost = s.flight.NextLost(conn) {
		s.lost = append(s.lost, *lost)
	}
	s.base = s.next
	for sent := range s.flight.All {
		s.base = min(s.base, sent.start)
	}
	for _, lost := range s.lost {
		s.base = min(s.base, lost.start)
	}
	if s.Backlog() == 0 && cap(s.queue) > keptBytes {
		s.queue, s.start = nil, s.base
	}
}

// Ready reports whether there is anything to write.
func (s *Sender) Ready() bool { return len(s.lost) > 0 || s.next < min(s.end(), s.base+window) }

// Write writes one section of at most room bits, which is at least
// [MinChunkBits], in the packet numbered seq. The sender must be [Sender.Ready].
func (s *Sender) Write(w *codec.Writer, lane Lane, room int, seq uint64) {
	most := uint64(room-chunkHeaderBits) / 8
	var chunk span
	if len(s.lost) > 0 {
		chunk = span{s.lost[0].start, min(s.lost[0].end, s.lost[0].start+most)}
		if s.lost[0].start = chunk.end; chunk.end == s.lost[0].end {
			s.lost = slices.Delete(s.lost, 0, 1)
		}
	} else {
		chunk = span{s.next, min(s.next+most, s.end(), s.base+window)}
		s.next = chunk.end
	}
	WriteTag(w, Chunk)
	w.Bits(uint64(lane), 1)
	w.Bits(chunk.start%(1<<offsetBits), offsetBits)
	w.Gamma(uint32(chunk.end - chunk.start - 1))
	// Most chunks are one short message, whose first byte would only repeat that length.
	octets := s.queue[chunk.start-s.start : chunk.end-s.start]
	implied := int(octets[0]) == len(octets)-1
	if w.Bool(implied); implied {
		octets = octets[1:]
	}
	w.Octets(octets)
	s.flight.Add(seq, chunk)
}

// Receiver is the receiving end of a channel. The zero Receiver is ready.
type Receiver struct {
	bytes      []byte // from offset start on, with gaps after whole
	start      uint64
	taken      uint64 // all before it has been handed out
	whole      uint64 // all before it has arrived
	islands    []span // what has arrived after whole, in order
	peekedSize uint64
}

// maxIslands bounds the gaps in a channel, far above what loss can cause.
const maxIslands = 2048

// ReadChunk reads a section that follows its tag into the receiver of its lane.
func ReadChunk(r *codec.Reader, lanes []Receiver) error {
	lane, low, length := r.Bits(1), r.Bits(offsetBits), uint64(r.Gamma())+1
	var buf [transport.MaxPayload]byte
	implied := r.Bits(1)
	if lane >= uint64(len(lanes)) || length > min(uint64(r.Left()/8)+implied, transport.MaxPayload) || r.Err() != nil {
		return ErrMalformed
	}
	buf[0] = byte(length - 1)
	r.Octets(buf[implied:length])
	c := &lanes[lane]
	start := c.whole + uint64(int64(low-c.whole)<<(64-offsetBits)>>(64-offsetBits))
	chunk := span{start, start + length}
	if int64(chunk.start) < 0 || chunk.end > c.whole+window || len(c.islands) >= maxIslands {
		return ErrMalformed
	}
	if chunk.start = max(chunk.start, c.whole); chunk.start < chunk.end {
		c.compact()
		c.bytes = append(c.bytes, make([]byte, max(int(chunk.end-c.start)-len(c.bytes), 0))...)
		copy(c.bytes[chunk.start-c.start:], buf[chunk.start-start:length])
		c.add(chunk)
	}
	return nil
}

func (c *Receiver) compact() {
	if done := int(c.taken - c.start); done == len(c.bytes) && cap(c.bytes) > keptBytes {
		c.bytes, c.start = nil, c.taken
	} else if done > 0 && done >= len(c.bytes)/2 {
		c.bytes, c.start = slices.Delete(c.bytes, 0, done), c.taken
	}
}

// add merges a chunk with the islands that it touches.
func (c *Receiver) add(chunk span) {
	first := 0
	for first < len(c.islands) && c.islands[first].end < chunk.start {
		first++
	}
	last := first
	for ; last < len(c.islands) && c.islands[last].start <= chunk.end; last++ {
		chunk = span{min(chunk.start, c.islands[last].start), max(chunk.end, c.islands[last].end)}
	}
	if chunk.start <= c.whole {
		c.whole, c.islands = chunk.end, slices.Delete(c.islands, first, last)
	} else {
		c.islands = slices.Replace(c.islands, first, last, chunk)
	}
}

// Waiting returns the bytes that have arrived and not been taken.
func (c *Receiver) Waiting() int { return int(c.whole - c.taken) }

// Peek returns the next message, or nil if it is not whole yet. It is valid until
// the next chunk is read. A message over limit is an error.
func (c *Receiver) Peek(limit int) ([]byte, error) {
	waiting := c.bytes[c.taken-c.start : c.whole-c.start]
	length, header := binary.Uvarint(waiting)
	switch {
	case header < 0 || length > uint64(limit):
		return nil, ErrMalformed
	case header == 0 || len(waiting)-header < int(length):
		return nil, nil
	}
	c.peekedSize = uint64(header) + length
	return waiting[header:c.peekedSize], nil
}

// Pop moves on from the message that [Receiver.Peek] returned.
func (c *Receiver) Pop() { c.taken, c.peekedSize = c.taken+c.peekedSize, 0 }
