package gateway_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
)

// once is a rate that allows one request, and no other within a test.
const once = 0.001

func TestAPlayerIsLimitedAlone(t *testing.T) {
	d := open(t, func(c *gateway.Config) { c.PlayerRate = once })
	d.guest("ada", d.as("eve")).refused(403, "not the subject") // this must not use up ada's turn
	seat := d.join("arena", d.as("ada")).seat()
	limited := d.join("arena", d.as("ada"))
	limited.refused(429, "by this player")
	assert.NotEmpty(t, limited.header.Get("Retry-After"))
	d.call("POST /sessions/"+seat.SessionID+"/resume", nil, d.as("ada")).refused(429, "by this player")
	d.call("POST /sessions/"+seat.SessionID+"/leave", nil, d.as("ada")).refused(429, "by this player")

	poll := "GET /join/" + d.join("duel", d.as("bob")).ticket().TicketID
	d.call(poll, nil, events).refused(429, "by this player")
	d.call(poll, nil).ticket()
}

func TestAnAddressIsLimitedAsATrustedProxyNamesIt(t *testing.T) {
	d := open(t, behindProxy, func(c *gateway.Config) { c.AddressRate = once })
	for first, same := range map[string]string{
		"192.0.2.1":       "198.51.100.9, 192.0.2.1", // what a client adds is not believed
		"192.0.2.2":       "192.0.2.2, 127.0.0.2",    // two proxies
		"192.0.2.3":       "::ffff:192.0.2.3",
		"2001:db8::1":     "2001:db8::2",
		"2001:db8:0:1::1": "2001:db8:0:1::1",
	} {
		d.call("GET /regions", nil, from(first)).is(200)
		d.call("GET /regions", nil, from(same)).refused(429, "from this address")
	}
	d.guest("local").seat()
	d.guest("local").seat()
}

func TestAnUntrustedProxyIsOneAddress(t *testing.T) {
	d := open(t, func(c *gateway.Config) { c.AddressRate = once })
	d.call("GET /regions", nil, from("192.0.2.1")).is(200)
	d.join("arena", d.as("ada"), from("192.0.2.2")).refused(429, "from this address")
}

func TestResumesFromOneAddressAreLimitedOnlyByTheirPlayers(t *testing.T) {
	d := open(t, behindProxy, func(c *gateway.Config) { c.AddressRate = once })
	var seat remote.JoinReply
	for i := range 100 {
		seat = d.guest(fmt.Sprint("p", i)).seat()
		d.call("POST /sessions/"+seat.SessionID+"/resume", remote.SeatRequest{ResumeToken: seat.ResumeToken}, from("192.0.2.1")).seat()
	}
	path, forged := "POST /sessions/"+seat.SessionID+"/resume", remote.SeatRequest{ResumeToken: tampered(seat.ResumeToken)}
	d.call(path, forged, from("192.0.2.1")).refused(403, "not one for this session")
	d.call(path, forged, from("192.0.2.1")).refused(429, "from this address")
}
