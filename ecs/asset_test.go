package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/ecs"
)

type level struct {
	Name   string
	Solid  []bool
	Rows   [][]int
	Spawns map[string]ecs.Vec3
	Shape  any
	Next   *level
}

func TestWorldsShareAnAsset(t *testing.T) {
	asset := &level{Name: "yard"}
	game := baseGame.With(ecs.Asset(asset))
	for range 2 {
		assert.Same(t, asset, ecs.AssetOf[level](ecs.NewWorld(game, ecs.Settings{})))
	}
}

func TestAnAssetIsKnownByItsContent(t *testing.T) {
	levels := func() []*level {
		cycle := &level{}
		cycle.Next = &level{Name: "back", Next: cycle}
		return []*level{
			{}, {Name: "a"}, {Name: "b"}, cycle, {Next: &level{}},
			{Solid: []bool{true}}, {Solid: []bool{true, true}}, {Solid: []bool{false}}, {Solid: []bool{false, true}},
			{Rows: [][]int{{1}, {2}}}, {Rows: [][]int{{1, 2}, {}}}, {Rows: [][]int{{2}, {1}}},
			{Spawns: map[string]ecs.Vec3{"a": {X: 1}, "b": {}, "c": {}}}, {Spawns: map[string]ecs.Vec3{"a": {}, "b": {X: 1}, "c": {}}},
			{Shape: Health{1}}, {Shape: Keys{true}}, {Shape: 1i}, {Shape: 2i},
		}
	}
	seen, copies := map[uint64]bool{}, levels()
	for i, asset := range levels() {
		schema := ecs.Define("g", ecs.Asset(asset)).Schema()
		assert.False(t, seen[schema], "level %d", i)
		assert.Equal(t, schema, ecs.Define("g", ecs.Asset(copies[i])).Schema(), "level %d", i)
		seen[schema] = true
	}
}
