package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
)

func TestSessionsTakeTurnsToReplicate(t *testing.T) {
	for _, ticksApart := range []int{0, 1, 3} {
		host, game, now := session.NewHost(session.Config{Out: new(mailbox), Stagger: true}), walk(), time.Duration(0)
		run := func(ticks int) {
			for range ticks {
				now += game.Rates().Tick()
				host.Tick(now)
			}
		}
		var worlds []*ecs.World
		for i := range 9 {
			s, err := host.Open(fmt.Sprint("s", i), game, ecs.Settings{Seats: 1})
			require.NoError(t, err)
			worlds = append(worlds, s.World())
			run(ticksApart)
		}
		run(3)
		var inPhase [3]int
		for _, w := range worlds {
			assert.Positive(t, w.Tick())
			inPhase[w.Tick()%3]++
		}
		assert.Equal(t, [3]int{3, 3, 3}, inPhase, "opened %d ticks apart", ticksApart)
	}
}
