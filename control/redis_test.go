package control_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry/registrytest"
)

// onRedis returns a world in real time, with a game server, and two placers that each have their own connections.
func onRedis(t *testing.T, url string, arena control.Experience, slots int) (*world, []*control.Placer) {
	r := registrytest.Open(t, url)
	require.NoError(t, r.Renew(t.Context(), map[string]string{"born": "0"}, time.Hour)) // so that it need not settle
	w := newWorld(t, r, arena)
	w.boot("eu", "1", slots)
	placers := []*control.Placer{w.Placer, w.placer(registrytest.Open(t, url))}
	require.Eventually(t, func() bool {
		versions, _ := r.Get(w.ctx, control.VersionsKey("eu", "game"))
		return versions != ""
	}, 20*time.Second, 20*ms)
	return w, placers
}

func TestARushOverTwoGatewaysFillsExactlyThreeSessions(t *testing.T) {
	t.Parallel()
	for kind, start := range map[string]func(*testing.T) string{
		"server":  func(t *testing.T) string { return registrytest.Start(t).URL },
		"cluster": func(t *testing.T) string { return registrytest.StartCluster(t).URL },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w, placers := onRedis(t, start(t), control.Experience{}, 10)
			assert.Equal(t, []int{50, 100, 100}, rush(t, 250, placers...))
			assert.Equal(t, 3, w.sessions())
		})
	}
}

func TestRedisComingBackEmptyGivesNobodyASecondSeat(t *testing.T) {
	t.Parallel()
	for kind, lose := range map[string]func(*registrytest.Server){
		"at once":         func(s *registrytest.Server) { s.Do("flushall") },
		"after an outage": func(s *registrytest.Server) { s.Kill(); time.Sleep(300 * ms); s.Restart() },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := registrytest.Start(t)
			w, placers := onRedis(t, server.URL, control.Experience{MaxPlayers: 2}, 10)
			seats := map[string]*control.Session{}
			for _, player := range []string{"a", "b", "c", "d"} {
				seats[player] = w.play(player, w.seat(player)).Session
			}
			lose(server)
			for deadline, turn := time.Now().Add(20*time.Second), 0; len(seats) > 0; turn++ {
				require.True(t, time.Now().Before(deadline), "joins do not work again")
				for player, seat := range seats {
					if _, err := w.Rejoin(w.ctx, player, seat.ID, time.Time{}); err != nil {
						require.ErrorIs(t, err, control.ErrUnavailable)
					}
					if placement, err := placers[turn%2].Join(w.ctx, request(player)); err != nil {
						require.ErrorIs(t, err, control.ErrUnavailable)
					} else {
						require.Equal(t, seat, placement.Session)
						delete(seats, player)
					}
				}
				time.Sleep(10 * ms)
			}
			assert.Equal(t, 2, w.sessions())
		})
	}
}
