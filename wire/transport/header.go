package transport

import "math/bits"

// The first byte of a packet. A handshake message has flagPacket clear.
const (
	flagPacket  = 1 << 7
	flagControl = 1 << 6 // the plaintext is for the transport itself
	flagWideSeq = 1 << 5 // seq takes 4 bytes, not 2
	flagWideAck = 1 << 4 // so does ack
	bitmapBytes = 0x0f   // how much of the ack bitmap follows; the rest is ones
)

const (
	idSize        = 3
	maxHeaderSize = 1 + idSize + 4 + 4 + 2 + 8
)

// connID names a connection in packets from the client. It is never zero.
type connID uint32

func (id connID) append(b []byte) []byte { return append(b, byte(id), byte(id>>8), byte(id>>16)) }

func parseID(b []byte) connID { return connID(b[0]) | connID(b[1])<<8 | connID(b[2])<<16 }

// header is the part of a packet that is authenticated but not encrypted.
type header struct {
	flags    byte
	hold     uint16 // holdUnits between receiving ack and sending this
	id       connID // zero, and absent, in packets from the server
	seq      uint32 // the low bits of this packet's number
	ack      uint32 // the low bits of the highest number received
	accepted uint64 // bit i acknowledges packet ack-i
}

// append writes the header. It may scribble up to maxHeaderSize bytes past len(b).
func (h *header) append(b []byte) []byte {
	bitmap := (bits.Len64(^h.accepted) + 7) / 8
	b = append(b, flagPacket|h.flags|byte(bitmap))
	if h.id != 0 {
		b = h.id.append(b)
	}
	b = le.AppendUint32(b, h.seq)[:len(b)+h.width(flagWideSeq)]
	b = le.AppendUint32(b, h.ack)[:len(b)+h.width(flagWideAck)]
	b = le.AppendUint16(b, h.hold)
	return le.AppendUint64(b, h.accepted)[:len(b)+bitmap]
}

// parse reads the header of a packet whose id, if any, takes idBytes, and
// returns its size, or zero if the datagram cannot be a packet.
func (h *header) parse(datagram []byte, idBytes int) (size int) {
	h.flags = datagram[0]
	bitmap := int(h.flags & bitmapBytes)
	seqAt := 1 + idBytes
	ackAt := seqAt + h.width(flagWideSeq)
	holdAt := ackAt + h.width(flagWideAck)
	size = holdAt + 2 + bitmap
	if plain := len(datagram) - size - tagSize; bitmap > 8 || plain < 0 || plain > MaxPayload {
		return 0
	}
	// The tag keeps these loads in bounds; their surplus bytes are ignored.
	h.seq = le.Uint32(datagram[seqAt:])
	h.ack = le.Uint32(datagram[ackAt:])
	h.hold = le.Uint16(datagram[holdAt:])
	h.accepted = le.Uint64(datagram[holdAt+2:]) | ^uint64(0)<<(8*bitmap)
	return size
}

func (h *header) width(wide byte) int {
	if h.flags&wide != 0 {
		return 4
	}
	return 2
}

// fullSeq returns the number nearest to newest that ends in the header's bits.
func (h *header) fullSeq(newest uint64) int64 {
	step := h.seq - uint32(newest)
	if h.flags&flagWideSeq != 0 {
		return int64(newest) + int64(int32(step))
	}
	return int64(newest) + int64(int16(step))
}

// fullAck returns the first number from previous on that ends in the header's bits.
func (h *header) fullAck(previous uint64) uint64 {
	step := h.ack - uint32(previous)
	if h.flags&flagWideAck != 0 {
		return previous + uint64(step)
	}
	return previous + uint64(uint16(step))
}
