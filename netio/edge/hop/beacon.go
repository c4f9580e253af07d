package hop

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

// Ping returns a datagram that any relay answers, with as many bytes.
func Ping(nonce uint64) []byte {
	return binary.LittleEndian.AppendUint64([]byte{byte(lane.Ping)}, nonce)
}

// Pong returns the nonce of the [Ping] that a datagram answers.
func Pong(datagram []byte) (nonce uint64, ok bool) {
	if len(datagram) != lane.PingSize || lane.Kind(datagram[0]) != lane.Pong {
		return 0, false
	}
	return binary.LittleEndian.Uint64(datagram[1:]), true
}
