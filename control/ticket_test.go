package control_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

// fullHouse has one session of one seat, which is taken.
func fullHouse(t *testing.T, test func(*testing.T, *world, *control.Session)) {
	simulate(t, control.Experience{MaxPlayers: 1}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		test(t, w, w.play("holder", w.seat("holder")).Session)
	})
}

func TestTicketsAreServedInOrder(t *testing.T) {
	fullHouse(t, func(t *testing.T, w *world, s *control.Session) {
		var tickets []*control.Ticket
		for i, player := range []string{"d", "c", "b", "a"} {
			tickets = append(tickets, w.wait(player, pings(time.Duration(30+i%2*20), 40))) // in two lines
			w.pass(ms)
		}
		require.NoError(t, w.leave("holder", s))
		tickets = append(tickets, w.wait("latecomer"))
		assert.Equal(t, []string{"d"}, w.placed(1, tickets...))
		w.server("eu", 2)
		assert.Equal(t, []string{"d", "c", "b"}, w.placed(1, tickets...))
	})
}

func TestARepeatedJoinKeepsItsTicket(t *testing.T) {
	fullHouse(t, func(t *testing.T, w *world, _ *control.Session) {
		ticket := w.wait("a")
		for range 4 {
			w.pass(25 * time.Second)
			assert.Equal(t, ticket.ID, w.wait("a").ID)
		}
		assert.Len(t, w.line("eu"), 1)
		assert.ErrorContains(t, w.refusal("a", inLobby), "cancel that ticket first")
	})
}

func TestATicketLapsesUnlessItIsAskedAfter(t *testing.T) {
	fullHouse(t, func(t *testing.T, w *world, s *control.Session) {
		head, patient := w.wait("head"), w.wait("patient")
		w.wait("tail")
		assert.Empty(t, w.placed(31, patient))
		assert.Len(t, w.line("eu"), 1)
		_, err := w.Poll(w.ctx, "head", head.ID)
		require.ErrorIs(t, err, control.ErrNotFound)
		again := w.wait("head")
		require.NoError(t, w.leave("holder", s))
		assert.Equal(t, []string{"patient"}, w.placed(1, patient, again))
	})
}

func TestOnlyItsPlayerCancelsATicket(t *testing.T) {
	fullHouse(t, func(t *testing.T, w *world, s *control.Session) {
		a, b := w.wait("a"), w.wait("b")
		require.ErrorIs(t, w.Cancel(w.ctx, "b", a.ID), control.ErrNotFound)
		require.NoError(t, w.Cancel(w.ctx, "a", a.ID))
		require.NoError(t, w.leave("holder", s))
		assert.Equal(t, []string{"b"}, w.placed(1, b))
		assert.ErrorIs(t, w.Cancel(w.ctx, "b", b.ID), control.ErrConflict)
		assert.Empty(t, w.line("eu"))
	})
}

// slowAllocator takes a second over each session.
type slowAllocator struct{ control.Allocator }

func (s slowAllocator) Allocate(ctx context.Context, spec control.Spec) error {
	time.Sleep(time.Second)
	return s.Allocator.Allocate(ctx, spec)
}

func TestACancelThatRacesAMatchEitherWinsOrIsTold(t *testing.T) {
	slow := func(c *control.Config) { c.Allocator = slowAllocator{c.Allocator} }
	outcomes := map[bool]int{}
	for _, after := range []time.Duration{0, 99 * ms, 100 * ms, 101 * ms, 600 * ms, 1100 * ms, 1200 * ms} {
		simulate(t, control.Experience{Mode: control.Queue, MaxPlayers: 2}, func(t *testing.T, w *world) {
			w.server("eu", 1)
			a, b := w.wait("a"), w.wait("b")
			time.Sleep(after)
			err := w.Cancel(w.ctx, "b", b.ID)
			if outcomes[err == nil]++; err == nil {
				assert.Empty(t, w.placed(2, a))
				assert.Zero(t, w.sessions())
				return
			}
			require.ErrorIs(t, err, control.ErrConflict)
			assert.Len(t, w.placed(1, a, b), 2)
		}, slow)
	}
	assert.Len(t, outcomes, 2)
}
