package gateway_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control/gateway"
)

func pinged(experience string, eu, us float64) remote.JoinRequest {
	return remote.JoinRequest{ExperienceID: experience, Pings: map[string]float64{"eu": eu, "us": us}}
}

func TestASeatIsTakenOnOneGatewayAndLeftOnAnother(t *testing.T) {
	t.Parallel()
	c := inMemory(t, 10)
	first, second := c.door(), c.door()
	joined := first.join("pair", first.as("ada"))
	seat := joined.seat()
	assert.Equal(t, "eu/"+seat.SessionID, seat.ServerAddr)
	assert.Equal(t, "192.0.2.1:7000", seat.EdgeAddr)
	assert.Equal(t, "no-store", joined.header.Get("Cache-Control"))
	again := second.join("pair", first.as("ada")).seat()
	assert.Equal(t, seat.SessionID, again.SessionID)
	assert.Equal(t, seat.SessionID, second.join("pair", first.as("bob")).seat().SessionID, "a repeated join leaks no seat")
	second.join("arena", first.as("ada")).refused(409, "leave that first")

	path, request := "POST /sessions/"+seat.SessionID, remote.SeatRequest{ResumeToken: again.ResumeToken}
	first.call(path+"/leave", remote.SeatRequest{ResumeToken: seat.ResumeToken}).refused(409, "a newer join")
	second.call(path+"/leave", request).is(204)
	assert.Equal(t, []string{"ada"}, c.hosts["eu"].evictions())
	first.call(path+"/resume", request).refused(404, "no seat")
	assert.Equal(t, seat.SessionID, first.join("pair", first.as("cy")).seat().SessionID)
	first.join("arena", first.as("ada")).seat()
}

func TestASessionSaysWhetherItIsLive(t *testing.T) {
	d := open(t)
	seat := d.guest("p1").seat()
	assert.Equal(t, remote.SessionReply{SessionID: seat.SessionID, Live: true, ServerAddr: seat.ServerAddr},
		decode[remote.SessionReply](d.call("GET /sessions/"+seat.SessionID, nil), 200))
	assert.JSONEq(t, `{"sessionId":"gone","live":false}`, d.call("GET /sessions/gone", nil).body)
	d.call("POST /sessions/gone/leave", nil, d.as("ada")).refused(404, "no live session")
	d.call("GET /sessions/%7Bslot%7D", nil).refused(400, "the session's id")
}

func TestPingsChooseTheRegionAndAFullOneIsNamed(t *testing.T) {
	t.Parallel()
	d := inMemory(t, 1).door()
	near := d.call("POST /join", pinged("arena", 100, 20), d.as("ada")).seat()
	assert.Equal(t, [2]string{"us", ""}, [2]string{near.Region, near.PreferredRegion})
	further := d.call("POST /join", pinged("pair", 100, 20), d.as("bob")).seat()
	assert.Equal(t, [2]string{"eu", "us"}, [2]string{further.Region, further.PreferredRegion})
	assert.Equal(t, "region", d.call("POST /join", pinged("arena", 151, 400), d.as("cy")).ticket().WaitingFor)
}

func TestAPartyIsSeatedTogetherOnceAllHaveAsked(t *testing.T) {
	d := open(t)
	lone := d.join("pair", d.as("lone")).seat()
	party := remote.JoinRequest{ExperienceID: "pair", Party: []string{"ada", "bob"}}
	first := d.call("POST /join", party, d.as("ada")).ticket()
	assert.Equal(t, "party", first.WaitingFor)

	// Guests of the same names are a party of their own.
	var guests []remote.TicketReply
	for _, party.PlayerID = range []string{"ada", "bob"} {
		guests = append(guests, d.call("POST /join", party).ticket())
	}
	assert.Equal(t, d.await(guests[0]).SessionID, d.await(guests[1]).SessionID)
	d.call("GET /join/"+first.TicketID, nil).ticket()

	bob, ada := d.await(d.call("POST /join", party, d.as("bob")).ticket()), d.await(first)
	assert.Equal(t, ada.SessionID, bob.SessionID)
	assert.NotEqual(t, lone.SessionID, ada.SessionID)
	assert.Contains(t, admitted(t, ada).Details, `"p":`)
	assert.Equal(t, admitted(t, ada).Details, admitted(t, bob).Details)
}

func TestABadJoinIsRefusedWithItsCause(t *testing.T) {
	d := open(t)
	const join = `{"experienceId":"pair","playerId":"p1",`
	for _, bad := range []struct {
		body   string
		status int
		cause  string
	}{
		{``, 400, "playerId"},
		{`{`, 400, "JSON"},
		{`{} {}`, 400, "JSON"},
		{`[]`, 400, "JSON object"},
		{`{"playerId":7}`, 400, "playerId cannot be a JSON number"},
		{`{"playerId":"p1"}`, 400, "experienceId"},
		{`{"playerId":"a\nb"}`, 400, "control characters"},
		{"{\"playerId\":\"\xff\"}", 400, "UTF-8"},
		{`{"playerId":"` + strings.Repeat("a", 65) + `"}`, 400, "1 to 64 bytes"},
		{`{"playerId":"p1","experienceId":"chess"}`, 404, `no experience "chess"`},
		{join + `"party":[""]}`, 400, "each id in party"},
		{join + `"party":["a","b"]}`, 400, "party of 3 is too large"},
		{join + `"pings":{"eu":-1}}`, 400, "ping to eu"},
		{join + `"pings":{"eu":1e300}}`, 400, "ping to eu"},
		{join + `"version":"{1}"}`, 400, "version"},
		{join + `"version":"2"}`, 409, `version "2"`},
		{join + `"version":"` + strings.Repeat("1", 8192) + `"}`, 413, "over 8192 bytes"},
	} {
		d.call("POST /join", bad.body).refused(bad.status, bad.cause)
	}
	d.call("POST /join", join+`"pings":{"moon":1},"later":true}`).seat()
}

func TestOnlyListedPagesMayReadAnswers(t *testing.T) {
	const page, allow = "https://game.example", "Access-Control-Allow-Origin"
	d := open(t, func(c *gateway.Config) { c.Origins = []string{page} })
	for _, path := range []string{"/join", "/join/t", "/sessions/s", "/sessions/s/leave", "/sessions/s/resume", "/regions"} {
		preflight := d.call("OPTIONS "+path, nil, header{"Origin": page})
		preflight.is(204)
		assert.Equal(t, page, preflight.header.Get(allow))
		assert.Contains(t, preflight.header.Get("Access-Control-Allow-Headers"), "Authorization")
	}
	assert.Equal(t, page, d.join("chess", d.as("ada"), header{"Origin": page}).header.Get(allow))
	assert.Empty(t, d.join("arena", d.as("ada"), header{"Origin": "https://other.example"}).header.Get(allow))
}
