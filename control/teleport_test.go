package control_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

func TestAPartyIsBookedWholeOrNotAtAll(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 8)
		party, from := []string{"ann", "bob"}, w.spec(w.play("ann", w.seat("ann", inLobby)).Session)
		taken := w.play("cy", w.seat("cy")).Session
		for _, refused := range [][3]string{
			{"", taken.ID, "no room for 2 more"}, {"", from.ID, "own session"}, {"", "gone", "no live session"}, {"moon", "", "no experience"},
		} {
			_, err := w.Book(w.ctx, from, party, refused[0], refused[1])
			assert.ErrorContains(t, err, refused[2])
		}
		assert.Equal(t, taken, w.seat("dee").Session, "the refused party left the last seat free")

		transfer, err := w.Book(w.ctx, from, party, "arena", "")
		require.NoError(t, err)
		assert.NotEqual(t, transfer.To, *w.seat("eve").Session, "its seats are kept")
		transfer, err = w.Book(w.ctx, from, party[:1], "lobby", "")
		require.NoError(t, err)
		assert.NotEqual(t, from.ID, transfer.To.ID)
	})
}

func TestAForwardedPlayerHasOneSeat(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 8)
		from, decided := w.spec(w.seat("ann", inLobby).Session), time.Now()
		transfer, err := w.Book(w.ctx, from, []string{"ann"}, "arena", "")
		require.NoError(t, err)
		for range 2 {
			placement, _, err := w.Forward(w.ctx, "ann", from.ID, transfer, decided)
			require.NoError(t, err)
			assert.Equal(t, transfer.To, *placement.Session)
		}
		assert.ErrorIs(t, w.refusal("ann", inLobby), control.ErrConflict)

		w.pass(5 * time.Second)
		require.NoError(t, w.leave("ann", &transfer.To))
		_, _, err = w.Forward(w.ctx, "ann", from.ID, transfer, decided)
		assert.ErrorIs(t, err, control.ErrNotFound)

		transfer.To.ID, transfer.Players = "ended", []string{"bob"}
		placement, _, err := w.Forward(w.ctx, "bob", from.ID, transfer, decided)
		require.NoError(t, err)
		assert.Equal(t, "arena", placement.Session.Experience)
	})
}

func TestATeleportToAQueueOpensAMatchForItsPlayers(t *testing.T) {
	simulate(t, control.Experience{Mode: control.Queue, MaxPlayers: 4}, func(t *testing.T, w *world) {
		w.server("eu", 8)
		transfer, err := w.Book(w.ctx, w.spec(w.seat("ann", inLobby).Session), []string{"ann", "bob"}, "arena", "")
		require.NoError(t, err)
		assert.Equal(t, []control.Member{{Player: "ann", Party: transfer.Party}, {Player: "bob", Party: transfer.Party}}, w.spec(&transfer.To).Roster)
	})
}

func TestAnEarlierDepartureDoesNotCountAgainstAnArrival(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 8)
		from := w.spec(w.seat("ann", inLobby).Session)
		transfer, err := w.Book(w.ctx, from, []string{"ann"}, "arena", "")
		require.NoError(t, err)
		_, _, err = w.Forward(w.ctx, "ann", from.ID, transfer, time.Now())
		require.NoError(t, err)
		require.NoError(t, w.Depart(w.ctx, transfer.To.ID, "ann")) // as a late heartbeat notes

		var restored control.Roll
		gone, err := restored.Call(w.ctx, w.config.Registry, time.Now(), transfer.To.ID, []string{"ann"}, map[string]time.Duration{"bob": time.Hour})
		require.NoError(t, err)
		assert.Empty(t, gone)
		left, err := w.Departed(w.ctx, "bob", transfer.To.ID, time.Now())
		require.NoError(t, err)
		assert.False(t, left, "a token in a checkpoint says nothing of when its player left")
	})
}

func TestATeleportGivesOneStay(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 8)
		w.play("stays", w.seat("stays"))
		from, decided := w.spec(w.seat("ann", inLobby).Session), time.Now()
		transfer, err := w.Book(w.ctx, from, []string{"ann"}, "arena", "")
		require.NoError(t, err)
		placement, first, err := w.Forward(w.ctx, "ann", from.ID, transfer, decided)
		require.NoError(t, err)
		w.play("ann", placement)
		w.change(placement.Session, func(m *match) { delete(m.seated, "ann") })

		again, arrival, err := w.Forward(w.ctx, "ann", from.ID, transfer, decided)
		require.NoError(t, err, "no heartbeat has told of the kick")
		assert.True(t, again.Again && arrival.First.Equal(first.First), "so the token stands in for the one that is spent")
		w.pass(time.Second)
		_, _, err = w.Forward(w.ctx, "ann", from.ID, transfer, decided)
		assert.ErrorIs(t, err, control.ErrNotFound)
	})
}

func TestAPartyStaysTogetherWhenItsDestinationFails(t *testing.T) {
	for name, fail := range map[string]func(*world, *control.Session){
		"ends":   func(w *world, s *control.Session) { require.NoError(w.t, w.hosts[0].End(w.ctx, s.ID)) },
		"closes": func(w *world, s *control.Session) { w.change(s, func(m *match) { m.closed = true }) },
		"gives a seat away": func(w *world, s *control.Session) {
			w.play("cy", w.seat("cy"))
			w.pass(control.ReservationTime)
			require.Equal(w.t, s, w.play("dee", w.seat("dee")).Session)
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, control.Experience{MaxPlayers: 3}, func(t *testing.T, w *world) {
				w.server("eu", 8)
				from, decided := w.spec(w.play("ann", w.seat("ann", inLobby)).Session), time.Now()
				transfer, err := w.Book(w.ctx, from, []string{"ann", "bob"}, "arena", "")
				require.NoError(t, err)
				fail(w, &transfer.To)
				w.pass(2 * time.Second)

				ann, _, err := w.Forward(w.ctx, "ann", from.ID, transfer, decided)
				require.NoError(t, err)
				w.seat("eve")
				w.seat("fay")
				bob, _, err := w.Forward(w.ctx, "bob", from.ID, transfer, decided)
				require.NoError(t, err)
				assert.NotEqual(t, transfer.To, *ann.Session)
				assert.Equal(t, ann.Session, bob.Session)
			})
		})
	}
}
