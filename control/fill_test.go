package control_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
)

// rush joins so many players at once, over some placers, and returns how many each session got.
func rush(t *testing.T, players int, placers ...*control.Placer) []int {
	var mu sync.Mutex
	var joins sync.WaitGroup
	seats, start := map[string]int{}, make(chan struct{})
	for i := range players {
		joins.Go(func() {
			<-start
			placement, err := placers[i%len(placers)].Join(t.Context(), request(fmt.Sprint("p", i)))
			if assert.NoError(t, err) && assert.NotNil(t, placement.Session) {
				mu.Lock()
				defer mu.Unlock()
				seats[placement.Session.ID]++
			}
		})
	}
	close(start)
	joins.Wait()
	return slices.Sorted(maps.Values(seats))
}

func TestSessionsFillBeforeNewOnesOpen(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 20)
		assert.Equal(t, []int{50, 100, 100, 100, 100}, rush(t, 450, w.Placer, w.placer(w.config.Registry)))
		assert.Equal(t, 5, w.sessions())
	})
}

func TestAClosedSessionTakesNobodyUntilItReopens(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", 1)
		s := w.play("a", w.seat("a")).Session
		w.change(s, func(m *match) { m.closed = true })
		w.pass(time.Second)
		ticket := w.wait("b")
		assert.Equal(t, s, w.seat("a").Session)
		w.change(s, func(m *match) { m.closed = false })
		w.pass(2 * time.Second)
		assert.Equal(t, s, w.poll(ticket).Session)
	})
}

func TestAnEndedMatchFreesItsPlayers(t *testing.T) {
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		server := w.server("eu", 1)
		s := w.play("a", w.seat("a")).Session
		require.NoError(t, server.End(w.ctx, s.ID))
		w.pass(2 * time.Second)
		_, err := w.Find(w.ctx, s.ID)
		require.ErrorIs(t, err, control.ErrNotFound)
		assert.NotEqual(t, s, w.seat("a").Session)
	})
}
