package ecs

import (
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
)

// Asset declares immutable data, such as a map, that all of a game's worlds
// share. It may hold slices, strings, maps and pointers. A hash of its content
// joins the schema, so that a client with another map is refused, unless its
// policy is [ServerOnly].
func Asset[T any](asset *T, policies ...Policy) Option {
	return func(g *Game) error {
		t := reflect.TypeFor[T]()
		switch {
		case asset == nil:
			return fmt.Errorf("asset %s is nil", t)
		case g.assets[t] != nil:
			return fmt.Errorf("asset %s is declared twice", t)
		case len(policies) > 1, len(policies) == 1 && policies[0] != ServerOnly:
			return fmt.Errorf("asset %s takes no policy but ServerOnly", t)
		case len(policies) == 0:
			g.Agree("asset", t.Name(), contentHash(reflect.ValueOf(asset), map[visit]uint64{}))
			g.sharedAssets = append(g.sharedAssets, asset)
		}
		g.assets[t] = asset
		return nil
	}
}

// AssetOf returns the game's T, which the caller must not change. It panics if
// the game declares no such [Asset].
func AssetOf[T any](w *World) *T {
	asset, ok := w.game.assets[reflect.TypeFor[T]()].(*T)
	if !ok {
		panic(fmt.Sprintf("ecs: %s is not an asset of game %q; declare it with ecs.Asset", reflect.TypeFor[T](), w.game.name))
	}
	return asset
}

// SharedAssets returns a pointer to each asset that is not [ServerOnly]. The caller must not change them.
func (g *Game) SharedAssets() []any { return g.sharedAssets }

type visit struct {
	address uintptr
	of      reflect.Type
}

// contentHash is the same on every machine for equal content. seen holds the
// pointers met so far, so that a navmesh's cycles end.
func contentHash(v reflect.Value, seen map[visit]uint64) (sum uint64) {
	switch {
	case !v.IsValid():
	case v.CanInt():
		sum = uint64(v.Int())
	case v.CanUint():
		sum = v.Uint()
	case v.CanFloat():
		sum = math.Float64bits(v.Float())
	case v.Kind() == reflect.Bool && v.Bool():
		sum = 1
	case v.CanComplex():
		sum = chain(math.Float64bits(real(v.Complex())), math.Float64bits(imag(v.Complex())))
	}
	switch v.Kind() {
	case reflect.String:
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, v.String())
		sum = hash.Sum64()
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			sum = chain(sum, contentHash(v.Index(i), seen))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			sum = chain(sum, contentHash(v.Field(i), seen))
		}
	case reflect.Map:
		sum = mapHash(v, seen)
	case reflect.Interface:
		if !v.IsNil() {
			sum = chain(contentHash(reflect.ValueOf(v.Elem().Type().String()), seen), contentHash(v.Elem(), seen))
		}
	case reflect.Pointer:
		at := visit{v.Pointer(), v.Type()}
		if _, met := seen[at]; !met {
			seen[at] = 0
			seen[at] = contentHash(v.Elem(), seen)
		}
		sum = seen[at]
	}
	return sum
}

func chain(sum, next uint64) uint64 {
	sum = (sum*0xC2B2AE3D27D4EB4F + 0x165667B19E3779F9 + next) * 0x9E3779B97F4A7C15
	return sum ^ sum>>29
}

// mapHash visits entries in the order of their keys' hashes, since what a cycle
// hashes to depends on where it is entered.
func mapHash(v reflect.Value, seen map[visit]uint64) (sum uint64) {
	values := map[uint64]reflect.Value{}
	for entry := v.MapRange(); entry.Next(); { // Seq2 would link reflect's calls into a browser's build
		values[contentHash(entry.Key(), seen)] = entry.Value()
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		sum = chain(chain(sum, key), contentHash(values[key], seen))
	}
	return sum
}
