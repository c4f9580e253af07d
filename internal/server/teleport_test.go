package server_test

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/wire/transport"
)

// teleported returns a server, and a client whose player has been sent to the session of another, and has yet to notice.
func teleported(t *testing.T, options ...ecs.Option) (o operator, game *ecs.Game, victim *remote.Conn) {
	t.Parallel()
	var armed, gone atomic.Bool
	game = sabotage(&armed, func(w *ecs.World) {
		assert.NoError(t, systems.Teleport(w, systems.Destination{Experience: "cave"}, moderation.SeatOf(w, "guest:victim")))
	}, append(options, systems.OnTeleport(func(_ *ecs.World, _ systems.Trip, err error) { gone.Store(assert.NoError(t, err)) }))...)
	o = operate(t, game, server.Config{Experiences: []control.Experience{{ID: "arena"}, {ID: "cave"}}})
	host, err := remote.Dial(t.Context(), remote.Config{URL: o.URL(), Game: game, Player: "host", Experience: "cave"})
	require.NoError(t, err)
	t.Cleanup(func() { _ = host.Close() })
	victim, o.conns = o.dial(game, "victim"), []*remote.Conn{host}
	o.playUntil(func() bool { victim.Poll(); return victim.Joined() && host.Joined() })
	armed.Store(true)
	o.playUntil(gone.Load)
	return o, game, victim
}

func TestAnOldResumeTokenDoesNotUndoAKick(t *testing.T) {
	o, game, victim := teleported(t)
	old := victim.Reply
	o.conns = append(o.conns, victim)
	o.playUntil(func() bool { return victim.Stats().Resumes > 0 })
	o.must(http.StatusNoContent, "POST /players/guest:victim/kick", "")
	o.awaitEnd(victim, transport.Kicked)

	reply, err := remote.Gateway{URL: o.URL()}.Resume(t.Context(), old.SessionID, old.ResumeToken)
	if refused, ok := errors.AsType[*remote.RefusedError](err); ok { // a heartbeat has told of the kick
		assert.Equal(t, http.StatusNotFound, refused.Status)
		return
	}
	require.NoError(t, err)
	again, err := remote.Connect(t.Context(), remote.Config{URL: o.URL(), Game: game}, reply)
	require.NoError(t, err)
	t.Cleanup(func() { _ = again.Close() })
	o.playUntil(func() bool { again.Poll(); return again.Joined() || again.Err() != nil })
	assert.False(t, again.Joined())
}

func TestADestinationThatClosesBeforeTheHandshakeCostsNoSeat(t *testing.T) {
	var closing, closed atomic.Bool
	o, _, victim := teleported(t, ecs.Server(func(w *ecs.World) {
		if closing.Load() && moderation.SeatOf(w, "guest:host") != nil {
			w.SetJoinable(false)
			closed.Store(true)
		}
	}))
	cave := o.conns[0].SessionID
	o.playUntil(func() bool { victim.Poll(); return victim.SessionID == cave })
	closing.Store(true)
	o.playUntil(closed.Load)

	o.conns = append(o.conns, victim)
	o.playUntil(func() bool { return victim.Stats().Resumes > 0 || victim.Err() != nil })
	require.NoError(t, victim.Err())
	assert.NotEqual(t, cave, victim.SessionID)
}
