package transport

import (
	"encoding/binary"
	"net/netip"
)

const (
	// MaxDatagram is the size that no datagram exceeds, even inside a relay's header.
	MaxDatagram = 1150
	// Overhead is the most that [Conn.Send] adds to a payload. On a clean link
	// it adds 23 bytes from the server and 26 from the client.
	Overhead = maxHeaderSize + tagSize
	// MaxPayload is the most that one packet carries.
	MaxPayload = MaxDatagram - relayRoom - Overhead

	relayRoom = 24
)

// Sender takes outgoing datagrams.
type Sender interface {
	// Buffer returns an empty slice with a capacity of at least MaxDatagram,
	// valid until the next Buffer or Send.
	Buffer() []byte
	// Send queues a datagram, with no copy when it is the slice from Buffer.
	Send(to netip.AddrPort, datagram []byte)
}

// Packet is an authentic payload, seen for the first time.
type Packet struct {
	// Seq is what the peer's [Conn.Send] returned.
	Seq uint64
	// Payload aliases the datagram, and may be read up to its length only.
	Payload []byte
}

// le is the byte order of every integer on the wire.
var le = binary.LittleEndian
