package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

func TestBadDeclarationsPanicWithTheirCause(t *testing.T) {
	type Named struct{ Name string }
	type Huge struct{ Values [300]float32 }
	type Pos struct{}
	for want, option := range map[string]ecs.Option{
		"field Named.Name: string is not plain data": ecs.Component[Named](),
		"Named.Name":                       ecs.Resource(Named{}),
		"Vel is declared twice":            ecs.Component[Vel](),
		"need different names":             ecs.Component[Pos](),
		"only one of":                      ecs.Component[Round](ecs.OwnerOnly, ecs.TeamOnly),
		"no client can predict":            ecs.Component[Round](ecs.ServerOnly, ecs.Predicted),
		"an entity with Huge can take":     ecs.Component[Huge](),
		"a game has one Input":             ecs.Input[Round](),
		"resource Round is declared twice": ecs.Resource(Round{}),
		"asset ecs_test.Named is nil":      ecs.Asset[Named](nil),
		"no policy but ServerOnly":         ecs.Asset(&Named{}, ecs.OwnerOnly),
		"a system is nil":                  ecs.Server(nil),
		"an option is nil":                 nil,
		"must each divide":                 ecs.TickRates(ecs.Rates{Replicate: 25}),
		"must be from 1 to 240":            ecs.TickRates(ecs.Rates{Simulate: 600}),
		"at least Simulate/8":              ecs.TickRates(ecs.Rates{Input: 5}),
	} {
		assert.Contains(t, panicOf(func() { baseGame.With(option) }), want)
	}
	assert.Contains(t, panicOf(func() { ecs.Define("") }), "needs a name")
	assert.Contains(t, panicOf(func() { ecs.Define("g", ecs.Input[Huge]()) }), "give its fields ranges")
}

func TestMisusePanicsWithItsCause(t *testing.T) {
	type Left struct{ Values [150]float32 }
	type Right Left
	for want, misuse := range map[string]func(*ecs.World){
		"ecs_test.Round is not a component": func(w *ecs.World) { ecs.Get[Round](w, 0) },
		"*ecs_test.Pos is not a component":  func(w *ecs.World) { w.Spawn(&Pos{}) },
		"given ecs_test.Pos twice":          func(w *ecs.World) { w.Spawn(Pos{}, Pos{}) },
		"nil component":                     func(w *ecs.World) { w.Spawn(nil) },
		"an entity with Left, Right":        func(w *ecs.World) { w.Spawn(Left{}, Right{}) },
		"is not a resource":                 func(w *ecs.World) { ecs.ResourceOf[Pos](w) },
		"is not an asset":                   func(w *ecs.World) { ecs.AssetOf[Pos](w) },
		"is not a position":                 func(w *ecs.World) { ecs.SpaceOf[Health](w) },
		"between ticks":                     func(w *ecs.World) { w.Run(func(w *ecs.World) { w.Save(nil) }) },
		"this table has no ecs_test.Vel": func(w *ecs.World) {
			w.Spawn(Pos{})
			for table := range ecs.Tables(w) {
				ecs.Column[Vel](table)
			}
		},
	} {
		assert.Contains(t, panicOf(func() { misuse(newWorld(ecs.Component[Left](), ecs.Component[Right]())) }), want)
	}
}

func TestOtherPackagesExtendAGame(t *testing.T) {
	type log []string
	note := func(text string) ecs.Option {
		return func(g *ecs.Game) error {
			*ecs.Extension[log](g) = append(*ecs.Extension[log](g), text)
			return nil
		}
	}
	finally := func(option ecs.Option) ecs.Option {
		return func(g *ecs.Game) error { g.Finally(option); return nil }
	}
	game := baseGame.With(finally(finally(note("c"))), finally(note("b")), note("a"))
	assert.Equal(t, log{"a", "b", "c"}, *ecs.Extension[log](game))
	assert.Empty(t, *ecs.Extension[log](baseGame))
}
