package replica_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

type gauge struct {
	Level float32  `net:"deadband=1"`
	At    ecs.Vec3 `net:"deadband=5"`
}

func TestDeadbandsMeasureFromTheLastValueSent(t *testing.T) {
	m, w := start(t, "", systems.Replicated(systems.Delivery[gauge]{}))
	r, p := systems.NewReplica(w, "g", gauge{}), join(m)
	for _, step := range []struct{ written, seen gauge }{
		{gauge{0.4, ecs.Vec3{X: 3}}, gauge{}},
		{gauge{0.8, ecs.Vec3{X: 3, Y: 3}}, gauge{}},
		{gauge{1.2, ecs.Vec3{X: 3, Y: 3}}, gauge{Level: 1.2}},
		{gauge{0.4, ecs.Vec3{X: 3, Y: 4}}, gauge{1.2, ecs.Vec3{X: 3, Y: 4}}},
	} {
		*r.Write(w) = step.written
		m.Run(settle)
		assert.Equal(t, step.seen, valueOf[gauge](p, "g"))
	}
}

func TestANewcomerFlushesDriftToOlderViewers(t *testing.T) {
	m, w := start(t, "", systems.Replicated(systems.Delivery[gauge]{}))
	r, old := systems.NewReplica(w, "g", gauge{}), join(m)
	r.Write(w).Level = 0.5
	m.Run(settle)
	require.Zero(t, valueOf[gauge](old, "g"))
	newcomer := join(m)
	assert.Equal(t, gauge{Level: 0.5}, valueOf[gauge](newcomer, "g"))
	assert.Equal(t, gauge{Level: 0.5}, valueOf[gauge](old, "g"))
}
