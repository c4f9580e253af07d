package control_test

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

const historySeats = 2

// step is a join that was given a seat in a session, or a leave from one.
type step struct {
	player, session string
	leaves          bool
}

// seating says that a player has at most one seat, and a session at most historySeats players.
var seating = porcupine.Model{
	Init:  func() any { return map[string]string{} },
	Equal: func(a, b any) bool { return maps.Equal(a.(map[string]string), b.(map[string]string)) },
	Step: func(state, input, _ any) (bool, any) {
		seats, s := maps.Clone(state.(map[string]string)), input.(step)
		held, holds := seats[s.player]
		if s.leaves {
			delete(seats, s.player)
			return held == s.session, seats
		}
		seats[s.player] = s.session
		others := slices.DeleteFunc(slices.Collect(maps.Values(seats)), func(id string) bool { return id != s.session })
		return (!holds || held == s.session) && len(others) <= historySeats, seats
	},
}

type history struct {
	began time.Time
	mu    sync.Mutex
	steps []porcupine.Operation
}

func (h *history) record(do func() step) {
	called := time.Since(h.began)
	operation := porcupine.Operation{Input: do(), Call: int64(called), Return: int64(time.Since(h.began))}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.steps = append(h.steps, operation)
}

// visit joins through every placer at once, and returns a session that it was given.
func (h *history) visit(t *testing.T, player string, placers []*control.Placer) *control.Session {
	var given atomic.Pointer[control.Session]
	var joins sync.WaitGroup
	for _, p := range placers {
		joins.Go(func() {
			h.record(func() step {
				placement, err := p.Join(t.Context(), request(player))
				if !assert.NoError(t, err) || !assert.NotNil(t, placement.Session) {
					return step{}
				}
				given.Store(placement.Session)
				return step{player: player, session: placement.Session.ID}
			})
		})
	}
	joins.Wait()
	return given.Load()
}

func TestTheSeatHistoryIsLinearizable(t *testing.T) {
	t.Parallel()
	w, placers := onRedis(t, registrytest.Start(t).URL, control.Experience{MaxPlayers: historySeats}, 50)
	h := &history{began: time.Now()}
	var players sync.WaitGroup
	for _, player := range strings.Split("abcde", "") {
		players.Go(func() {
			for range 30 {
				if s := h.visit(t, player, placers); s != nil {
					h.record(func() step {
						assert.NoError(t, w.leave(player, s))
						return step{player, s.ID, true}
					})
				}
			}
		})
	}
	players.Wait()
	require.Len(t, h.steps, 5*30*3)
	require.True(t, porcupine.CheckOperations(seating, h.steps))

	for fault, steps := range map[string][]step{
		"two seats":  {{"a", "x", false}, {"a", "y", false}},
		"overbooked": {{"a", "x", false}, {"b", "x", false}, {"c", "x", false}},
	} {
		planted := &history{began: h.began, steps: slices.Clone(h.steps)}
		for _, s := range steps {
			planted.record(func() step { return s })
		}
		assert.False(t, porcupine.CheckOperations(seating, planted.steps), fault)
	}
}
