package ecs_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/ecs"
)

// model is what a world should hold: each living entity's components, by type.
type model map[ecs.Entity]map[reflect.Type]any

func modelActions[T any](actions map[string]func(*rapid.T), w **ecs.World, m model, pick func(*rapid.T) ecs.Entity) {
	of := reflect.TypeFor[T]()
	actions["add "+of.Name()] = func(t *rapid.T) {
		e, value := pick(t), rapid.Make[T]().Draw(t, "value")
		ecs.Add(*w, e, value)
		if m[e] != nil {
			m[e][of] = value
		}
	}
	actions["remove "+of.Name()] = func(t *rapid.T) {
		e := pick(t)
		ecs.Remove[T](*w, e)
		delete(m[e], of)
	}
	others := actions[""]
	actions[""] = func(t *rapid.T) {
		others(t)
		want, got := map[ecs.Entity]T{}, map[ecs.Entity]T{}
		for e, components := range m {
			if value, ok := components[of].(T); ok {
				want[e] = value
			}
			if value, ok := ecs.Read[T](*w, e); ok != (components[of] != nil) || ok != ecs.Has[T](*w, e) || any(value) != any(want[e]) {
				t.Fatalf("%v has %s %v, not %v", e, of, value, components[of])
			}
		}
		ecs.Each(*w, func(e ecs.Entity, value *T) { got[e] = *value })
		require.Equal(t, want, got)
	}
}

func TestTheWorldBehavesAsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, m, issued := ecs.NewWorld(baseGame, ecs.Settings{}), model{}, []ecs.Entity{0}
		pick := func(t *rapid.T) ecs.Entity { return rapid.SampledFrom(issued).Draw(t, "entity") }
		changes := map[string]func(*rapid.T){
			"spawn": func(t *rapid.T) {
				first := rapid.IntRange(0, 3).Draw(t, "first")
				for i := range rapid.IntRange(1, 40).Draw(t, "count") {
					components := []any{Frozen{}, Pos{X: float32(i)}, Health{uint8(i)}}[first:]
					e := w.Spawn(components...)
					require.False(t, slices.Contains(issued, e), "an id is never reused")
					issued, m[e] = append(issued, e), map[reflect.Type]any{}
					for _, c := range components {
						m[e][reflect.TypeOf(c)] = c
					}
				}
			},
			"despawn": func(t *rapid.T) {
				for range rapid.IntRange(1, 20).Draw(t, "count") {
					e := pick(t)
					w.Despawn(e)
					delete(m, e)
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, len(m), ecs.Count(w))
				require.False(t, slices.ContainsFunc(issued, func(e ecs.Entity) bool { return w.Alive(e) != (m[e] != nil) }))
			},
		}
		modelActions[Pos](changes, &w, m, pick)
		modelActions[Health](changes, &w, m, pick)
		modelActions[Brain](changes, &w, m, pick)
		modelActions[Frozen](changes, &w, m, pick)

		actions, names := maps.Clone(changes), slices.Sorted(maps.Keys(changes))[1:]
		actions["in a query"] = func(t *rapid.T) {
			for range ecs.Tables(w) {
				changes[rapid.SampledFrom(names).Draw(t, "change")](t)
			}
		}
		actions["restore"] = func(t *rapid.T) {
			var err error
			w, err = ecs.Restore(baseGame, w.Save(nil))
			require.NoError(t, err)
		}
		t.Repeat(actions)
	})
}
