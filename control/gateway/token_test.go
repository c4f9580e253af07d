package gateway_test

import (
	"crypto/rand"
	"net/netip"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/wire/transport"
)

// admitted shakes hands with a reply's join token, and returns what a game server learns from it.
func admitted(t *testing.T, reply remote.JoinReply) transport.Claims {
	t.Helper()
	var server admitter
	var up, down datagrams
	now, address := time.Duration(time.Now().UnixNano()), netip.MustParseAddrPort("192.0.2.1:7000")
	listener := transport.NewListener(tokenKey, rand.Reader, &server, transport.Config{MaxConns: 1})
	dialer := transport.NewDialer(address, reply.JoinToken, 0, rand.Reader)
	for range 3 {
		dialer.Update(now, &up)
		for _, datagram := range up.drain() {
			listener.Receive(now, address, datagram, &down)
		}
		for _, datagram := range down.drain() {
			dialer.Receive(now, datagram, &up)
		}
	}
	require.Equal(t, reply.SessionID, server.claims.Session)
	return server.claims
}

type admitter struct{ claims transport.Claims }

func (a *admitter) Admit(_ time.Duration, claims transport.Claims, _ uint64, _ *transport.Conn) (bool, transport.Reason) {
	a.claims = claims
	return true, transport.Open
}
func (*admitter) Receive(time.Duration, bool, transport.Packet) {}
func (*admitter) Gone(bool, transport.Reason)                   {}

type datagrams [][]byte

func (*datagrams) Buffer() []byte                           { return make([]byte, 0, transport.MaxDatagram) }
func (d *datagrams) Send(_ netip.AddrPort, datagram []byte) { *d = append(*d, datagram) }
func (d *datagrams) drain() (all datagrams)                 { all, *d = *d, nil; return all }

func TestAJoinTokenTellsTheServerWhoComesAndOnlyTheListedClaims(t *testing.T) {
	d := open(t, func(c *gateway.Config) { c.Identity.Claims = []string{"name", "level", "vip", "absent"} })
	ada := d.with(jwt.MapClaims{"name": "Ada", "level": 12345678, "vip": true, "email": "ada@example.com"})
	const details = `{"c":{"name":"Ada","level":"12345678","vip":"true"}}`

	seat := d.join("arena", ada).seat()
	claims := admitted(t, seat)
	assert.Equal(t, "ada", claims.Player)
	assert.JSONEq(t, details, claims.Details)
	assert.WithinDuration(t, time.Now(), time.Unix(0, int64(claims.Expires)), control.ReservationTime)

	resumed := d.call("POST /sessions/"+seat.SessionID+"/resume", remote.SeatRequest{ResumeToken: seat.ResumeToken}).seat()
	assert.JSONEq(t, details, admitted(t, resumed).Details)
	assert.NotEqual(t, seat.JoinToken.Secret, resumed.JoinToken.Secret)
}
