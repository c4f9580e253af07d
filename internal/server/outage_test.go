package server_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/wire/transport"
)

func TestABanOutlivesItsDatabaseAndThenItsServer(t *testing.T) {
	for name, then := range map[string]func(*ecs.World){"playing": func(*ecs.World) {}, "ended": func(w *ecs.World) { w.End("over") }} {
		t.Run(name, func(t *testing.T) {
			d := newDisk(t)
			var armed atomic.Bool
			game := sabotage(&armed, func(w *ecs.World) {
				moderation.Ban(w, moderation.SeatOf(w, "guest:victim"), time.Hour, "unstored")
				then(w)
			})
			s := start(t, game, d.config)
			c := s.seat("victim")
			d.exec(`CREATE TRIGGER down BEFORE UPDATE ON sanction_revision BEGIN SELECT RAISE(ABORT, 'down'); END`)
			armed.Store(true)
			s.playUntil(func() bool { return c.Err() != nil })
			require.ErrorIs(t, c.Err(), transport.Kicked)
			s.stop()
			d.exec(`DROP TRIGGER down`)

			s = start(t, game, d.config)
			s.playUntil(func() bool {
				sanctions, err := d.Sanctions(t.Context(), nil)
				require.NoError(t, err)
				ban, _ := sanctions.Find(moderation.KindBan, "guest:victim")
				return ban.Reason == "unstored"
			})
		})
	}
}

// fickle is a store whose writes fail while it is down.
type fickle struct {
	checkpoint.Store
	down *atomic.Bool
}

func (f fickle) Put(ctx context.Context, folder, name string, data []byte) error {
	if f.down.Load() {
		return errors.New("down")
	}
	return f.Store.Put(ctx, folder, name, data)
}

func TestAnItemThatWasTakenStaysTakenThoughTheStoreWasDown(t *testing.T) {
	type Chest struct{ Looted bool }
	for name, fromTheStart := range map[string]bool{"after a checkpoint": false, "before any": true} {
		t.Run(name, func(t *testing.T) {
			d := newDisk(t)
			var armed, down, looted atomic.Bool
			game := sabotage(&armed, func(w *ecs.World) {
				ecs.DataOf[Chest](w).Looted = true
				win(w)
			}, ecs.Data[Chest](nil), ecs.Server(func(w *ecs.World) { looted.Store(ecs.DataOf[Chest](w).Looted) }))
			down.Store(fromTheStart)
			s := start(t, game, d.config, func(s *server.Server) {
				s.WrapStore(func(store checkpoint.Store) checkpoint.Store { return fickle{store, &down} })
			})
			id := s.seat("victim").SessionID
			down.Store(true)
			armed.Store(true)
			s.playUntil(looted.Load)
			s.stop()
			d.requireWins("1")

			looted.Store(false)
			s = start(t, game, d.config)
			s.playUntil(func() bool {
				spare, err := d.Spare(t.Context(), id)
				return err == nil && len(spare) == 0
			})
			s.playUntil(looted.Load)
			assert.False(t, d.ended(id)())
		})
	}
}
