package server_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/registry"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

// vanishing is a migration's target that hangs up without an answer, after doing something with the frozen image's claim.
type vanishing struct {
	fleet.Successor
	lastAct func(fleet.Claim)
}

func (v vanishing) Follow(ctx context.Context, s *fleet.Stream) {
	for frame, err := (fleet.Frame{}), error(nil); !frame.Frozen; frame, err = s.Receive(ctx) {
		if err != nil {
			return
		}
		s.Answer(ctx, nil)
	}
	v.lastAct(s.Claim)
}

func (vanishing) Restore(context.Context, fleet.Claim) error { return errors.ErrUnsupported }

func TestOneSideKeepsASessionWhoseMigrationBreaks(t *testing.T) {
	for name, targetWins := range map[string]bool{"before the target's epoch": false, "after it": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			db, err := durable.Open(t.Context(), filepath.Join(data, server.DatabaseFile))
			require.NoError(t, err)
			defer func() { _ = db.Close() }()
			var hasRoom atomic.Bool
			mux := http.NewServeMux()
			target := httptest.NewServer(mux)
			defer target.Close()
			mux.HandleFunc("/fleet/spare", func(w http.ResponseWriter, _ *http.Request) {
				if !hasRoom.Swap(false) {
					w.WriteHeader(http.StatusConflict)
				}
				_, _ = io.WriteString(w, target.URL)
			})
			mux.Handle("/", fleet.NewAgent(fleet.AgentConfig{}).SuccessorHandler(vanishing{lastAct: func(c fleet.Claim) {
				if targetWins {
					_, err := db.Advance(t.Context(), c.Spec.ID, c.Epoch, "target", false)
					assert.NoError(t, err)
				}
			}}, control.Secret{}))
			managers := registry.NewMemory(time.Now)
			require.NoError(t, managers.Renew(t.Context(), map[string]string{"manager:{local}": target.URL}, time.Hour))

			s := start(t, arena.Game, server.Config{Data: data}, func(s *server.Server) { s.DrainTo(fleet.Client{Registry: managers}) })
			c := s.seatStored(arena.Game, "a") // with nowhere to go, it plays on
			var row durable.Session
			s.playUntil(func() bool {
				row, _ = db.Session(t.Context(), c.SessionID)
				hasRoom.Store(row.Epoch < 2)
				return row.Epoch >= 2
			})
			if assert.Equal(t, targetWins, row.Holder == "target"); targetWins {
				s.playUntil(func() bool { return s.metric("tickwire_sessions ") == 0 })
				return
			}
			seen := c.Stats().Snapshots
			s.playUntil(func() bool { return c.Stats().Snapshots > seen+10 })
			assert.Zero(t, c.Stats().MostTicksLost)
			assert.Zero(t, s.metric("tickwire_sessions_yielded_total"))
		})
	}
}
