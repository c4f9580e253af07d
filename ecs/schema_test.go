package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

func TestSchemaCoversAllThatBothSidesMustAgreeOn(t *testing.T) {
	variants := []ecs.Option{
		ecs.Options(),
		ecs.Component[Vel](), ecs.Component[Vel](ecs.OwnerOnly), ecs.Component[Vel](ecs.TeamOnly), ecs.Component[Vel](ecs.Predicted),
		ecs.Options(ecs.Component[Vel](), ecs.Component[Frozen]()), ecs.Options(ecs.Component[Frozen](), ecs.Component[Vel]()),
		ecs.Input[Vel](), ecs.Input[Keys](),
		ecs.TickRates(ecs.Rates{Simulate: 120}), ecs.TickRates(ecs.Rates{Replicate: 30}), ecs.TickRates(ecs.Rates{Input: 60}),
		ecs.Asset(&Round{1, 0}), ecs.Asset(&Round{2, 0}),
	}
	{
		type C struct{ X float32 }
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct{ Y float32 }
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct{ X int32 }
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"lerp"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"pulse"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"angle"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"max=8,step=1"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"max=9,step=1"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"min=-1,max=8,step=1"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	{
		type C struct {
			X float32 `net:"max=8,step=2"`
		}
		variants = append(variants, ecs.Component[C]())
	}
	seen := map[uint64]bool{ecs.Define("another").Schema(): true}
	for i, variant := range variants {
		schema := ecs.Define("g", variant).Schema()
		assert.False(t, seen[schema], "variant %d", i)
		assert.Equal(t, schema, ecs.Define("g", variant).Schema())
		seen[schema] = true
	}
}

func TestSchemaIgnoresWhatOnlyTheServerHas(t *testing.T) {
	lean := ecs.Define("g", ecs.Component[Health]())
	type Health struct {
		Regeneration float32 `net:"-"`
		HP           uint8   `net:"max=100"`
	}
	full := ecs.Define("g", ecs.Component[Brain](ecs.ServerOnly), ecs.Component[Health](), ecs.Resource(Round{}),
		ecs.Asset(&Round{}, ecs.ServerOnly), ecs.Server(churn), ecs.OnJoin(func(*ecs.World, *ecs.Seat) {}))
	assert.Equal(t, lean.Schema(), full.Schema())
}
