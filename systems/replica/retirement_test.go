package replica

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
)

func TestASlotRetiresWithItsLastGeneration(t *testing.T) {
	kind := &Kind{}
	s := Of(ecs.NewWorld(ecs.Define("old", func(g *ecs.Game) error { return Declare(g, reflect.TypeFor[struct{}](), kind) }), ecs.Settings{}))
	s.slots, s.free = []slot{{generation: math.MaxUint32 - 1}}, []uint16{0}
	for _, want := range []ID{{0, math.MaxUint32}, {1, 1}, {1, 2}} {
		r, err := s.Create(kind, "r")
		require.NoError(t, err)
		require.Equal(t, want, r.ID)
		s.Destroy(r)
	}
}
