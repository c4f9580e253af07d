package transport

import (
	"crypto/subtle"
	"net/netip"
	"time"
)

const (
	cookieFieldsSize = 16
	cookieSize       = cookieFieldsSize + tagSize
	cookieLifetime   = 5 * time.Second
)

// cookie is a time, a serial number and a mac that binds them to an address.
// Whoever returns it receives at that address, which the server learns without
// having remembered anything.
type cookie [cookieSize]byte

func (c *cookie) issued() time.Duration { return time.Duration(le.Uint64(c[:])) }
func (c *cookie) serial() uint64        { return le.Uint64(c[8:]) }

// cookieJar's key is random, so a restart voids every cookie and every recorded request.
type cookieJar struct {
	key    Secret
	serial uint64
}

func (j *cookieJar) issue(now time.Duration, to netip.AddrPort, client nonce) cookie {
	j.serial++
	var c cookie
	le.PutUint64(c[:], uint64(now))
	le.PutUint64(c[8:], j.serial)
	tag := j.tag(&c, to, client)
	copy(c[cookieFieldsSize:], tag[:])
	return c
}

func (j *cookieJar) valid(now time.Duration, c *cookie, from netip.AddrPort, client nonce) bool {
	if now-c.issued() > cookieLifetime {
		return false
	}
	tag := j.tag(c, from, client)
	return subtle.ConstantTimeCompare(tag[:], c[cookieFieldsSize:]) == 1
}

func (j *cookieJar) tag(c *cookie, addr netip.AddrPort, client nonce) [tagSize]byte {
	ip := addr.Addr().As16()
	var port [2]byte
	le.PutUint16(port[:], addr.Port())
	return mac(&j.key, c[:cookieFieldsSize], ip[:], port[:], client[:])
}
