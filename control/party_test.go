package control_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

// party has each of some players ask to play with the others.
func (w *world) party(players ...string) (tickets []*control.Ticket) {
	for _, player := range players {
		tickets = append(tickets, w.wait(player, with(players...)))
	}
	return tickets
}

func TestAPartyGetsAllItsSeatsOrNone(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 4}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.play("x", w.seat("x"))
		s := w.play("y", w.seat("y")).Session
		tickets := w.party("a", "b", "c")
		assert.Empty(t, w.placed(3, tickets...))
		require.NoError(t, w.leave("y", s))
		require.Len(t, w.placed(1, tickets...), 3)
		first := w.poll(tickets[0])
		require.NotEmpty(t, first.Party)
		for _, ticket := range tickets {
			assert.Equal(t, s, w.poll(ticket).Session)
			assert.Equal(t, first.Party, w.poll(ticket).Party)
		}
	})
}

func TestNobodyIsInAPartyThatItDidNotName(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 4}, func(t *testing.T, w *world) {
		w.server("eu", 3)
		a := w.wait("a", with("b"))
		assert.Equal(t, control.ForParty, a.For)
		b := w.wait("b", with("a", "c"))
		c := w.wait("c", with("solo"))
		assert.Empty(t, w.seat("solo").Party)
		assert.Empty(t, w.placed(3, a, b, c))
		require.NoError(t, w.Cancel(w.ctx, "b", b.ID))
		assert.Equal(t, []string{"a", "b"}, w.placed(1, a, w.wait("b", with("a")), c))
		assert.ErrorContains(t, w.refusal("d", with("e", "f", "g", "h")), "too large")
	})
}

func TestAPartyWaitsForOneWhoCancelledToAskAgain(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		tickets := w.party("a", "b")
		require.NoError(t, w.Cancel(w.ctx, "b", tickets[1].ID))
		assert.Empty(t, w.placed(2, tickets[0]))
		assert.Len(t, w.placed(1, tickets[0], w.wait("b", with("a"))), 2)
	})
}

func TestAPartyPlaysWithinReachOfAll(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		a, b := w.wait("a", with("b"), pings(10, 140)), w.wait("b", with("a"), pings(160, 100))
		require.Len(t, w.placed(1, a, b), 2)
		assert.Equal(t, "us", w.poll(a).Session.Region)
	})
}
