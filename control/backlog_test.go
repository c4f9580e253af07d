package control_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/registry"
)

// distant is a registry that takes a millisecond over each reservation, and counts them.
type distant struct {
	registry.Registry
	reserves atomic.Int64
}

func (d *distant) Reserve(ctx context.Context, now time.Time, request registry.Request) (string, error) {
	d.reserves.Add(1)
	time.Sleep(ms)
	return d.Registry.Reserve(ctx, now, request)
}

func TestABacklogDoesNotMultiplyTheRegistrysWork(t *testing.T) {
	const players = 3000
	var r distant
	simulate(t, control.Experience{}, func(t *testing.T, w *world) {
		w.server("eu", players/100)
		assert.Len(t, rush(t, players, w.Placer), players/100)
		assert.Less(t, r.reserves.Load(), int64(5*players))
	}, func(c *control.Config) { r.Registry, c.Registry = c.Registry, &r })
}
