package session_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
)

func TestGameLogsCarryTheSessionAndTheTickOnce(t *testing.T) {
	const when = 50
	predicted := false
	game := arena.Game.With(
		ecs.OnStart(func(w *ecs.World) { w.Log().Info("start") }),
		ecs.Shared(func(w *ecs.World) {
			if w.Tick() == when {
				predicted = predicted || w.Predicting()
				w.Log().With("a", 1).WithGroup("g").Info("shared", "b", 2)
			}
		}),
	)
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	m := sessiontest.New(t, game, sessiontest.Config{})
	m.Join(client.Bot{})
	m.Run(time.Second)
	ecs.NewWorld(game, ecs.Settings{}) // as a replay's, it has no session

	assert.True(t, predicted)
	assert.Contains(t, log.String(), "msg=start session=test tick=0\n")
	assert.Contains(t, log.String(), fmt.Sprintf("msg=shared session=test tick=%d a=1 g.b=2\n", when))
	assert.Equal(t, 2, strings.Count(log.String(), "\n"), log.String())
}
