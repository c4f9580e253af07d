package wire_test

import (
	"reflect"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
)

func planOf[T any](t require.TestingT) *wire.Plan {
	plan, err := wire.NewPlan(reflect.TypeFor[T]())
	require.NoError(t, err)
	return plan
}

// tagged returns a struct with one field, V, of type T.
func tagged[T any](tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`net:"` + tag + `"`)}})
}

func taggedPlan[T any](t require.TestingT, tag string) *wire.Plan {
	plan, err := wire.NewPlan(tagged[T](tag))
	require.NoError(t, err, tag)
	return plan
}

// lanesOf quantizes a value, and checks that its lanes fit their widths and are valid.
func lanesOf[T any](t require.TestingT, plan *wire.Plan, value T) []int32 {
	lanes := make([]int32, len(plan.Lanes))
	plan.Quantize(lanes, wire.Bytes(&value))
	for i, lane := range plan.Lanes {
		require.Less(t, uint64(uint32(lanes[i])), uint64(1)<<lane.Bits, "lane %d", i)
	}
	require.Nil(t, plan.Invalid(lanes))
	return lanes
}

// travel returns a value as its receiver sees it.
func travel[T any](t require.TestingT, plan *wire.Plan, value T) (received T) {
	plan.Dequantize(wire.Bytes(&received), lanesOf(t, plan, value))
	return received
}
