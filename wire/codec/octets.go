package codec

import "encoding/binary"

// octetsAtOnce is how many whole bytes fit one call of Bits.
const octetsAtOnce = 7

// Octets appends whole bytes, at any bit position.
func (w *Writer) Octets(octets []byte) {
	for ; len(octets) > octetsAtOnce; octets = octets[octetsAtOnce:] {
		w.Bits(binary.LittleEndian.Uint64(octets)%(1<<(8*octetsAtOnce)), 8*octetsAtOnce)
	}
	for _, octet := range octets {
		w.Bits(uint64(octet), 8)
	}
}

// Octets fills a slice with what [Writer.Octets] wrote, and returns it.
func (r *Reader) Octets(octets []byte) []byte {
	rest := octets
	for ; len(rest) > octetsAtOnce; rest = rest[octetsAtOnce:] {
		binary.LittleEndian.PutUint64(rest, r.Bits(8*octetsAtOnce))
	}
	for i := range rest {
		rest[i] = byte(r.Bits(8))
	}
	return octets
}
