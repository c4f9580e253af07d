package control_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

func order(players ...string) control.Order {
	o := control.Order{Experience: "arena"}
	for _, player := range players {
		o.Roster = append(o.Roster, control.Member{Player: player, Party: "friends", Team: 2})
	}
	return o
}

func TestABackendCreatesASessionForItsRosterAlone(t *testing.T) {
	simulate(t, control.Experience{Settings: map[string]any{"map": "dunes"}}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		w.server("us", 1)
		o := order("a", "b")
		o.Region, o.Seed, o.Settings = "us", new(uint64(7)), json.RawMessage(`{"map":"docks"}`)
		s, err := w.Create(w.ctx, o)
		require.NoError(t, err)
		assert.Equal(t, control.Spec{Session: s, Game: "game", Seats: 100, Seed: 7, Settings: o.Settings, Roster: o.Roster}, w.spec(&s))
		w.pass(29 * time.Second)
		a := w.seat("a", pings(10, 100))
		assert.Equal(t, []string{s.ID, "us", "friends"}, []string{a.Session.ID, a.Session.Region, a.Party})
		assert.Equal(t, "eu", w.seat("stranger", pings(100, 10)).Session.Region)
	})
}

func TestASessionThatNobodyComesToEnds(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		_, err := w.Create(w.ctx, order("a"))
		require.NoError(t, err)
		w.pass(31 * time.Second)
		assert.Zero(t, w.sessions())
	})
}

func TestARefusedOrderHoldsNobody(t *testing.T) {
	simulate(t, control.Experience{MaxPlayers: 2}, func(t *testing.T, w *world) {
		w.server("eu", 3)
		w.seat("busy", inLobby)
		elsewhere, full, unreadable := order("a"), order("a"), order("a")
		elsewhere.Region, full.Region, unreadable.Settings = "mars", "us", json.RawMessage(`{"unknown":1}`)
		for kind, orders := range map[error][]control.Order{
			control.ErrInvalid:     {order(), order("a", "a"), order(""), order("a", "b", "c"), elsewhere, unreadable},
			control.ErrConflict:    {order("a", "busy")},
			control.ErrUnavailable: {full},
			control.ErrNotFound:    {{Experience: "none"}},
		} {
			for _, o := range orders {
				_, err := w.Create(w.ctx, o)
				assert.ErrorIs(t, err, kind, o)
			}
		}
		before := time.Now()
		w.seat("a")
		assert.Zero(t, time.Since(before))
	})
}
