package wire_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
)

func TestNonFiniteNumbersTravelAsZeroAndAreReported(t *testing.T) {
	for _, tag := range []string{"", "min=-4,max=4,step=1/8", "angle"} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			checkNonFinite(t, tag, float32(bad))
			checkNonFinite(t, tag, bad)
		}
	}
}

func checkNonFinite[T float32 | float64](t *testing.T, tag string, bad T) {
	plan, sent := taggedPlan[[3]T](t, tag), [3]T{1: bad}
	assert.Equal(t, &plan.Fields[1], plan.Quantize(make([]int32, len(plan.Lanes)), wire.Bytes(&sent)))
	assert.Zero(t, travel(t, plan, sent))
}

func TestInvalidFindsLanesThatNoValueGives(t *testing.T) {
	const nan32, infinity64 = 0x7fc00000, 0x7ff00000
	exactQuaternion, err := wire.NewExactPlan(tagged[[4]float32]("quat"))
	require.NoError(t, err)
	for _, c := range []struct {
		plan      *wire.Plan
		good, bad []int32
	}{
		{taggedPlan[uint8](t, "max=100"), []int32{100}, []int32{101}},
		{taggedPlan[uint8](t, "max=100"), []int32{0}, []int32{-1}},
		{taggedPlan[float32](t, "min=-1,max=1,step=1/64"), []int32{128}, []int32{129}},
		{taggedPlan[float32](t, ""), []int32{1}, []int32{nan32}},
		{taggedPlan[float64](t, ""), []int32{nan32, 0}, []int32{0, infinity64}},
		{taggedPlan[[4]float32](t, "quat"), []int32{3, 363, 363, 363}, []int32{3, 0, 0, 0}},
		{exactQuaternion, []int32{0, 0, 0, 0}, []int32{0, 0, 0, nan32}},
	} {
		assert.Nil(t, c.plan.Invalid(c.good), c.plan.Name)
		assert.Equal(t, &c.plan.Fields[0], c.plan.Invalid(c.bad), c.plan.Name)
	}
}

func TestLanesPastARangeDequantizeWithinIt(t *testing.T) {
	plan, err := wire.NewPlan(reflect.TypeFor[struct {
		HP uint8 `net:"max=100"`
	}]())
	require.NoError(t, err)
	value := []byte{0}
	plan.Dequantize(value, []int32{127})
	assert.Equal(t, []byte{100}, value)
}
