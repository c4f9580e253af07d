package gateway_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
)

func TestGuestsComeOnlyStraightFromThisMachine(t *testing.T) {
	d := open(t, func(c *gateway.Config) { c.Origins = []string{"http://localhost:5173"} })
	for _, h := range []header{nil, {"Host": "localhost"}, {"Host": "[::1]:80"}, {"Origin": d.URL}, {"Origin": "http://localhost:5173"}} {
		d.guest("p1", h).seat()
	}
	for _, h := range []header{
		from("192.0.2.7"), {"Forwarded": "for=192.0.2.7"}, {"X-Forwarded-Host": ""}, {"X-Real-IP": "192.0.2.7"}, {"Via": "1.1 proxy"},
		{"Host": "rebound.example"}, {"Origin": "https://other.example"}, {"Origin": "null"},
	} {
		d.guest("p1", h).refused(401, "allow_guests")
	}
}

func TestAPublicListenerTakesGuestsOnlyBySetting(t *testing.T) {
	t.Parallel()
	c := inMemory(t, 1)
	public := func(c *gateway.Config) { c.Loopback, c.Identity = false, gateway.Identity{} }
	c.door(public).guest("p1").refused(401, "allow_guests")
	d := c.door(public, func(c *gateway.Config) { c.AllowGuests = true })
	d.guest("p1", from("192.0.2.7")).seat()
	d.join("arena", d.as("ada")).refused(401, "no identity configured")
}

func TestAGuestIsNotThePlayerWhoseNameItTakes(t *testing.T) {
	d := open(t)
	seat := d.join("pair", d.as("ada")).seat()
	assert.Equal(t, "guest:ada", admitted(t, d.guest("ada").seat()).Player)

	path, guest := "POST /sessions/"+seat.SessionID, remote.SeatRequest{PlayerID: "ada"}
	d.call(path+"/resume", guest).refused(404, "no seat")
	d.call(path+"/leave", guest).is(204)
	d.call(path+"/resume", nil, d.as("ada")).seat()
}

func TestOnePlayerCannotActForAnother(t *testing.T) {
	t.Parallel()
	c := inMemory(t, 10)
	d := c.door(func(c *gateway.Config) { c.Loopback = false })
	eve := d.as("eve")
	seat, own := d.join("arena", d.as("ada")).seat(), d.join("pair", eve).seat()
	ticket := d.join("duel", d.as("bob")).ticket().TicketID

	d.guest("ada", eve).refused(403, "not the subject")
	for _, method := range []string{"GET", "DELETE"} {
		d.call(method+" /join/"+ticket, nil, eve).refused(403, "not the subject")
		d.call(method+" /join/"+tampered(ticket), nil).refused(404, "no such ticket")
		d.call(method+" /join/"+seat.ResumeToken, nil).refused(404, "no such ticket")
	}
	path := "POST /sessions/" + seat.SessionID
	for _, route := range []string{path + "/leave", path + "/resume"} {
		d.call(route, remote.SeatRequest{PlayerID: "ada"}).refused(401, "a credential is needed")
		d.call(route, remote.SeatRequest{PlayerID: "ada"}, eve).refused(403, "not the subject")
		d.call(route, remote.SeatRequest{ResumeToken: seat.ResumeToken}, eve).refused(403, "not the subject")
		for _, wrong := range []string{own.ResumeToken, tampered(seat.ResumeToken), ticket, "x"} {
			d.call(route, remote.SeatRequest{ResumeToken: wrong}).refused(403, "not one for this session")
		}
	}
	d.call(path+"/resume", nil, eve).refused(404, "no seat")
	d.call(path+"/leave", nil, eve).is(204)

	assert.NotContains(t, c.hosts["eu"].evictions(), "ada")
	assert.Equal(t, "ada", admitted(t, d.call(path+"/resume", remote.SeatRequest{ResumeToken: seat.ResumeToken}).seat()).Player)
	d.call("GET /join/"+ticket, nil, d.as("bob")).ticket()
}

// tampered changes a pass's signature, and leaves what it says readable.
func tampered(pass string) string {
	if pass[0] == 'A' {
		return "B" + pass[1:]
	}
	return "A" + pass[1:]
}
