package edge

import (
	"crypto/aes"
	"crypto/cipher"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

// The first byte of a tunnel's datagram, which no game packet starts with.
const (
	kindOpen   = 0x70 // from the relay
	kindCookie = 0x71 // the gate's answer to an opening without a good cookie
	kindPacket = 0x72 // a game packet, either way
	kindProbe  = 0x73 // from the relay
	kindEcho   = 0x74 // the gate's answer
	kindMoved  = 0x75 // from the gate: the handle of a session that it no longer serves
)

// An opening is kind(1) tunnel(3) relay(8) nonce(16) cookie(16) MAC(16).
const (
	relayAt     = 4
	cookieAt    = 28
	macAt       = cookieAt + lane.CookieSize
	openingSize = macAt + macSize
)

// A frame is kind(1) tunnel(3) number(4) subject(4) body tag(12).
const (
	frameHeader  = 12
	tagSize      = 12
	maxTunnelID  = 1<<24 - 1
	replayWindow = 1024
)

type tunnelID uint32

// tunnelOf returns the tunnel that a datagram claims to belong to.
func tunnelOf(datagram []byte) (id tunnelID, ok bool) {
	if len(datagram) < frameHeader+tagSize || datagram[0] < kindOpen || datagram[0] > kindMoved {
		return 0, false
	}
	return tunnelID(le.Uint32(datagram) >> 8), true
}

func appendKind(b []byte, kind byte, id tunnelID) []byte {
	return le.AppendUint32(b, uint32(kind)|uint32(id)<<8)
}

// frame is what a tunnel carries.
type frame struct {
	kind    byte
	subject uint32 // the flow, or the probe's number
	body    []byte
}

// side tells the ends of a tunnel apart, so that neither takes its own frames.
type side uint32

const (
	relaySide side = iota
	gateSide
)

// tunnel authenticates frames and takes each at most once. It does not encrypt,
// as game packets are sealed already.
type tunnel struct {
	id    tunnelID
	side  side
	gmac  cipher.AEAD
	nonce [12]byte

	sent, highest uint64
	seen          [replayWindow]uint32
}

// newTunnel derives the key from an opening. The relay's nonce and the gate's
// cookie are both in it, so a recording is of no use against either.
func newTunnel(keys *signer, opening []byte, s side) *tunnel {
	id, _ := tunnelOf(opening)
	block, _ := aes.NewCipher(keys.mac(opening[1:macAt])) // both sizes are valid
	gmac, _ := cipher.NewGCMWithTagSize(block, tagSize)
	return &tunnel{id: id, side: s, gmac: gmac}
}

func (t *tunnel) nonceFor(sender side, number uint64) []byte {
	return le.AppendUint32(le.AppendUint64(t.nonce[:0], number), uint32(sender))
}

// seal builds a frame's datagram in an empty buffer.
func (t *tunnel) seal(buffer []byte, f frame) []byte {
	t.sent++
	b := le.AppendUint32(appendKind(buffer, f.kind, t.id), uint32(t.sent))
	b = append(le.AppendUint32(b, f.subject), f.body...)
	return t.gmac.Seal(b, t.nonceFor(t.side, t.sent), nil, b)
}

// open takes a datagram that [tunnelOf] accepts.
func (t *tunnel) open(datagram []byte) (frame, bool) {
	low := le.Uint32(datagram[4:])
	number := t.highest + uint64(int32(low-uint32(t.highest)))
	seen := &t.seen[number%replayWindow]
	if number+replayWindow <= t.highest || *seen == low {
		return frame{}, false
	}
	end := len(datagram) - tagSize
	if _, err := t.gmac.Open(nil, t.nonceFor(t.side^1, number), datagram[end:], datagram[:end]); err != nil {
		return frame{}, false
	}
	t.highest, *seen = max(t.highest, number), low
	return frame{kind: datagram[0], subject: le.Uint32(datagram[8:]), body: datagram[frameHeader:end]}, true
}
