package edge

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio/edge/internal/lane"
)

var le = binary.LittleEndian

const (
	macSize    = 16
	expirySize = 8
	// cookieEpoch is how often cookies change. Each is good for its epoch and the next.
	cookieEpoch = 5 * time.Second

	forTickets  = "tickwire 1 edge ticket"
	forOpenings = "tickwire 1 edge opening"
	forTunnels  = "tickwire 1 edge tunnel"
)

// Secret is 32 random bytes that gateways, edges and game servers share. It must
// be unrelated to the token key, so that an edge can neither read packets nor
// mint join tokens.
type Secret [32]byte

// Ticket returns the routing ticket for a session's handle, such as
// "region/session". It lets its bearer open flows to that session's server, on
// any edge, until it expires. Make it outlive the match, so that a client can
// pin another edge at any time. Edges refuse a handle of over 1,105 bytes.
func Ticket(secret Secret, handle string, expires time.Time) []byte {
	return newSigner(secret, forTickets).sign(append(le.AppendUint64(nil, uint64(expires.Unix())), handle...))
}

// readTicket returns a ticket's handle, or the reason to refuse it.
func readTicket(tickets *signer, now time.Duration, ticket []byte) (handle []byte, refusal byte) {
	if len(ticket) < expirySize+macSize || !tickets.verify(ticket) {
		return nil, lane.BadTicket
	}
	if int64(now/time.Second) >= int64(le.Uint64(ticket)) {
		return nil, lane.Expired
	}
	return ticket[expirySize : len(ticket)-macSize], 0
}

// signer makes and checks MACs for one purpose, without allocating.
type signer struct {
	hmac hash.Hash
	sum  [sha256.Size]byte
}

func newSigner(secret Secret, purpose string) *signer {
	key := hmac.New(sha256.New, secret[:])
	key.Write([]byte(purpose))
	return &signer{hmac: hmac.New(sha256.New, key.Sum(nil))}
}

// mac is valid until the next call.
func (s *signer) mac(message []byte) []byte {
	s.hmac.Reset()
	s.hmac.Write(message)
	return s.hmac.Sum(s.sum[:0])[:macSize]
}

func (s *signer) sign(message []byte) []byte { return append(message, s.mac(message)...) }

// verify takes at least macSize bytes.
func (s *signer) verify(signed []byte) bool {
	end := len(signed) - macSize
	return hmac.Equal(signed[end:], s.mac(signed[:end]))
}

// cookies let an address prove that it receives, while nothing is kept for it.
type cookies struct {
	signer  *signer
	message []byte
}

func newCookies() *cookies {
	var key Secret
	randomize(key[:])
	return &cookies{signer: newSigner(key, "")}
}

// issue returns a cookie that is valid until the next call.
func (c *cookies) issue(now time.Duration, to netip.AddrPort, subject []byte) []byte {
	ip := to.Addr().As16()
	c.message = le.AppendUint64(c.message[:0], uint64(now/cookieEpoch))
	c.message = append(le.AppendUint16(append(c.message, ip[:]...), to.Port()), subject...)
	return c.signer.mac(c.message)
}

func (c *cookies) verify(now time.Duration, from netip.AddrPort, subject, cookie []byte) bool {
	return hmac.Equal(cookie, c.issue(now, from, subject)) || hmac.Equal(cookie, c.issue(now-cookieEpoch, from, subject))
}

func randomize(b []byte) { _, _ = rand.Read(b) } // it never fails
