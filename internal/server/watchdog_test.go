package server

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/wire/transport"
)

// lines hands each line of a log to the test.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAHangingTickIsReportedOnceWithItsStack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		takes, log := hangTime/2, make(lines, 16)
		game := ecs.Define("stuck", ecs.Server(func(*ecs.World) { dawdle(takes) }))
		l := newLoop(game, Config{Logger: slog.New(slog.NewTextHandler(log, nil))}, transport.Key{}, nil, web.NewHub(web.Config{}))
		_, err := l.host.Open("match", game, ecs.Settings{})
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go l.watch(ctx, l.log, func() { t.Error("the process was given up") })

		for range 5 {
			l.Tick(0)
		}
		assert.Empty(t, log, "slow ticks are no hang")

		takes = (hangTime + giveUpTime) / 2
		l.Tick(0)
		require.Len(t, log, 1)
		report := <-log
		assert.True(t, strings.Contains(report, "a tick is hanging") && strings.Contains(report, "server.dawdle"), report)
		assert.EqualValues(t, 1, l.hangs.Get())
	})
}

func dawdle(d time.Duration) { time.Sleep(d) }
