package gateway_test

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
)

var events = header{"Accept": "text/event-stream"}

type stream struct {
	*bufio.Reader
	t testing.TB
}

func (d *door) listen(ticket remote.TicketReply) stream {
	response := d.send("GET /join/"+ticket.TicketID, nil, events)
	d.t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(d.t, "text/event-stream", response.Header.Get("Content-Type"))
	return stream{bufio.NewReader(response.Body), d.t}
}

// next reads an event, as the answer that a poll would have had.
func (s stream) next() answer {
	var lines [3]string
	for i := range lines {
		var err error
		lines[i], err = s.ReadString('\n')
		require.NoError(s.t, err)
	}
	statuses := map[string]int{"event: waiting\n": 202, "event: placed\n": 200, "event: refused\n": 404}
	return answer{t: s.t, status: statuses[lines[0]], body: strings.TrimPrefix(lines[1], "data: ")}
}

func (s stream) ends() {
	_, err := s.ReadByte()
	assert.ErrorIs(s.t, err, io.EOF)
}

func TestATicketKeepsItsIDUntilASeatComesFree(t *testing.T) {
	t.Parallel()
	d := inMemory(t, 1).door()
	join := func(player string) answer { return d.call("POST /join", pinged("pair", 10, 200), d.as(player)) }
	seat := join("ada").seat()
	join("bob").seat()
	ticket := join("cy").ticket()
	assert.Equal(t, "room", ticket.WaitingFor)

	time.Sleep(time.Second)
	assert.Equal(t, ticket, join("cy").ticket())
	polled := d.call("GET /join/"+ticket.TicketID, nil)
	assert.Equal(t, ticket, polled.ticket())
	assert.NotEmpty(t, polled.header.Get("Retry-After"))

	d.call("POST /sessions/"+seat.SessionID+"/leave", nil, d.as("ada")).is(204)
	assert.Equal(t, seat.SessionID, d.await(ticket).SessionID)
	d.call("DELETE /join/"+ticket.TicketID, nil).refused(409, "leave that instead")
}

func TestAStreamPushesTheSeatOfAMatchBySkill(t *testing.T) {
	d := open(t)
	join := func(player string, skill float64) remote.TicketReply {
		return d.join("duel", d.with(jwt.MapClaims{"sub": player, "skill": skill, "name": player})).ticket()
	}
	ticket := join("ada", 5000)
	s := d.listen(ticket)
	assert.Equal(t, ticket, s.next().ticket())

	novice, equal := join("novice", 0), join("bob", 5010)
	seat := s.next().seat()
	s.ends()
	assert.JSONEq(t, `{"c":{"name":"ada"}}`, admitted(t, seat).Details)
	assert.Equal(t, seat.SessionID, d.await(equal).SessionID)
	assert.Equal(t, seat.SessionID, d.listen(ticket).next().seat().SessionID, "a stream that was cut can be opened again")
	assert.Equal(t, "match", d.call("GET /join/"+novice.TicketID, nil).ticket().WaitingFor)
}

func TestACancelEndsTheTicketAndItsStream(t *testing.T) {
	d := open(t)
	ticket := d.join("duel", d.as("ada")).ticket()
	s, path := d.listen(ticket), " /join/"+ticket.TicketID
	s.next().ticket()
	d.join("arena", d.as("ada")).refused(409, "cancel that ticket first")

	d.call("DELETE"+path, nil).is(204)
	s.next().refused(404, "cancelled")
	s.ends()
	d.call("GET"+path, nil).refused(404, "cancelled")
	d.call("GET"+path, nil, events).refused(404, "cancelled")
	d.call("DELETE"+path, nil).refused(404, "cancelled")
	d.join("arena", d.as("ada")).seat()
}
