package systems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

func TestRevealedEntityIsUpdatedAndStillFiltered(t *testing.T) {
	type beacon struct{ Cloaked bool }
	m, p := start(t, ecs.Component[beacon](ecs.ServerOnly), systems.Interest[position](),
		systems.Reveal(func(*ecs.World, *ecs.Seat, ecs.Entity, beacon) bool { return true }),
		systems.Filter(func(_ *ecs.World, _ *ecs.Seat, _ ecs.Entity, b beacon) bool { return !b.Cloaked }))
	far := m.World().Spawn(position{X: 9000}, restless{}, beacon{})
	m.Run(settle)
	assert.InDelta(t, 10, updates(m, p, 2*time.Second)[far], 1, "the outermost ring is at 5 Hz")

	ecs.Get[beacon](m.World(), far).Cloaked = true
	m.Run(settle)
	assert.False(t, sees(p, far))
	assert.Zero(t, p.Stats().Desyncs)
}
