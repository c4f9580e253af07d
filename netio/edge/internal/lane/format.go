// Package lane holds what both ends of the first hop share: the format of its
// datagrams, and loss recovery. docs/edge.md specifies both.
package lane

import "encoding/binary"

var le = binary.LittleEndian

// Kind is a datagram's first byte. Those that an admitted flow is sent have the
// top bit set, which keeps a web connection open.
type Kind byte

// The kinds of datagram.
const (
	Ping      Kind = 0x60 // from anyone
	Pong      Kind = 0x61
	Hello     Kind = 0x62 // a cookie and the ticket
	Challenge Kind = 0x63 // the cookie to say hello with
	Refusal   Kind = 0x64 // a reason
	Unknown   Kind = 0x65 // the edge has no such flow
	Waiting   Kind = 0x80 // the edge has yet to reach the server
	Ready     Kind = 0x81 // the edge takes packets
	Data      Kind = 0x82 // a number and a game packet
	Resent    Kind = 0x83 // the same, a second time
	Ask       Kind = 0x84 // the packets to send again
)

// The reasons for a [Refusal].
const (
	BadTicket byte = iota + 1
	Expired
	NoSession
)

// Sizes, in bytes.
const (
	HeaderSize  = 5
	CookieSize  = 16
	PingSize    = 9
	MaxPacket   = 1126
	MaxDatagram = 1150
	MaxTicket   = MaxDatagram - HeaderSize - CookieSize
)

// Append appends a header and a body to b. The tag is a random number that
// names the flow, which keeps out whoever cannot see its traffic.
func Append(b []byte, kind Kind, tag uint32, body ...byte) []byte {
	return append(le.AppendUint32(append(b, byte(kind)), tag), body...)
}

// Split undoes [Append].
func Split(datagram []byte) (kind Kind, tag uint32, body []byte, ok bool) {
	if len(datagram) < HeaderSize || len(datagram) > MaxDatagram {
		return 0, 0, nil, false
	}
	return Kind(datagram[0]), le.Uint32(datagram[1:]), datagram[HeaderSize:], true
}
