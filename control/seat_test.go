package control_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

func TestAReservationLapsesAfterThirtySeconds(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.play("stays", w.seat("stays"))
		absent := w.seat("absent")
		assert.Equal(t, 30*time.Second, time.Until(absent.Until))
		next := w.wait("next")
		assert.Empty(t, w.placed(29, next))
		assert.NotEmpty(t, w.placed(3, next))
		w.wait("absent")
	})
}

func TestARepeatedJoinLeaksNoSeat(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 5)
		w.server("us", 5)
		other := w.placer(w.config.Registry)
		var joins sync.WaitGroup
		for i := range 40 {
			joins.Go(func() {
				_, err := []*control.Placer{w.Placer, other}[i%2].Join(w.ctx, request("a"))
				assert.NoError(t, err)
			})
		}
		joins.Wait()
		for range 4 {
			w.pass(20 * time.Second)
			assert.Equal(t, "eu", w.seat("a", pings(140, 10)).Session.Region)
		}
		assert.Equal(t, w.seat("a").Session, w.seat("b").Session)
		assert.Equal(t, 1, w.sessions())
	})
}

func TestAPlayerWhoConnectsLateKeepsItsOneSeat(t *testing.T) {
	for late := range 10 {
		simulate(t, control.Experience{}, func(t *testing.T, w *world) {
			w.server("eu", 2)
			w.play("first", w.seat("first"))
			w.pass(time.Duration(late) * time.Second)
			a := w.seat("a")
			w.pass(29 * time.Second)
			w.play("a", a)
			for range 60 {
				w.pass(time.Second)
				require.ErrorIs(t, w.refusal("a", inLobby), control.ErrConflict)
			}
		})
	}
}

func TestTwoJoinsAfterADisconnectTakeOneSeat(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 2)
		w.play("b", w.seat("b"))
		s := w.play("a", w.seat("a")).Session
		w.change(s, func(m *match) { delete(m.seated, "a") })
		w.pass(time.Second)
		// One join finds the seat gone, and then another takes it again.
		slow := w.placer(&interrupted{Registry: w.config.Registry, then: func() { w.seat("a") }})
		placement, err := slow.Join(w.ctx, request("a"))
		require.NoError(t, err)
		assert.Equal(t, s, placement.Session)
		assert.Equal(t, 1, w.sessions())
	})
}

func TestAJoinThatStallsLeavesALaterOneItsSeat(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 2)
		s := w.play("b", w.seat("b")).Session
		slow := w.placer(&interrupted{Registry: w.config.Registry, then: func() { w.seat("a", inLobby) }})
		_, err := slow.Join(w.ctx, request("a"))
		require.ErrorIs(t, err, control.ErrUnavailable)
		require.ErrorIs(t, w.refusal("a"), control.ErrConflict)
		assert.Equal(t, s, w.seat("c").Session, "the stalled join gave its seat back")
	})
}

func TestLeavingFreesTheSeatAndThePlayer(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 2)
		w.play("b", w.seat("b"))
		s := w.play("a", w.seat("a")).Session
		w.pass(time.Second)
		deaf := func(*control.Route) error { return errors.New("no answer") }
		require.ErrorIs(t, w.Leave(w.ctx, "a", s.ID, deaf), control.ErrUnavailable)
		require.ErrorContains(t, w.refusal("a", inLobby), "leave that first")
		require.NoError(t, w.leave("a", s))
		require.NoError(t, w.leave("a", s))
		assert.Equal(t, s, w.seat("c").Session)
		w.seat("a", inLobby)
		assert.ErrorIs(t, w.leave("a", &control.Session{ID: "none"}), control.ErrNotFound)
	})
}

func TestRejoinIsOnlyForAPlayerWithASeat(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		s := w.play("a", w.seat("a")).Session
		w.pass(5 * time.Minute)
		again, err := w.Rejoin(w.ctx, "a", s.ID, time.Time{})
		require.NoError(t, err)
		assert.Equal(t, s, again.Session)
		assert.Equal(t, control.ReservationTime, time.Until(again.Until))
		require.NoError(t, w.leave("a", s))
		for _, player := range []string{"a", "stranger"} {
			_, err = w.Rejoin(w.ctx, player, s.ID, time.Time{})
			assert.ErrorIs(t, err, control.ErrNotFound)
		}
	})
}
