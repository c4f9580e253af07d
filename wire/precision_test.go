package wire_test

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire"
)

func TestRangedFloats(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(checkRange[float32]))
	t.Run("float64", rapid.MakeCheck(checkRange[float64]))
}

func checkRange[T float32 | float64](t *rapid.T) {
	step := rapid.SampledFrom([]float64{1.0 / 64, 0.01, 0.1, 1, 2.5}).Draw(t, "step")
	low := float64(rapid.IntRange(-30000, 0).Draw(t, "low")) * step
	high := float64(rapid.IntRange(1, 30000).Draw(t, "high")) * step
	plan := taggedPlan[T](t, fmt.Sprintf("min=%v,max=%v,step=%v", low, high, step))
	for sent, want := range map[T]T{0: 0, T(low): T(low), T(high): T(high), -1e30: T(low), 1e30: T(high)} {
		require.Equal(t, want, travel(t, plan, sent))
	}
	sent := T(rapid.Float64Range(low, high).Draw(t, "sent"))
	received := travel(t, plan, sent)
	require.InDelta(t, float64(sent), float64(received), step/2+math.Abs(float64(sent))/(1<<21)+1e-12)
	require.Equal(t, received, travel(t, plan, received), "a second trip changes nothing")
}

func TestRangeEndsBetweenStepsAreExact(t *testing.T) {
	plan := taggedPlan[float32](t, "min=-1.5708,max=1.5708,step=0.01")
	for _, value := range []float32{-1.5708, 0, 1.5708} {
		assert.Equal(t, value, travel(t, plan, value))
	}
}

func TestRangedIntegers(t *testing.T) {
	plain, coarse := taggedPlan[int16](t, "min=-100,max=900"), taggedPlan[int16](t, "min=-100,max=900,step=10")
	for sent := int16(-200); sent < 1000; sent++ {
		clamped := min(max(sent, -100), 900)
		require.Equal(t, clamped, travel(t, plain, sent))
		require.InDelta(t, clamped, travel(t, coarse, sent), 5)
	}
	assert.Equal(t, uint64(9), travel(t, taggedPlan[uint64](t, "max=9"), uint64(math.MaxUint64)))
}

func TestUntaggedFieldsTravelExactly(t *testing.T) {
	type all struct {
		B   bool
		I8  int8
		U16 uint16
		I32 int32
		I64 int64
		U64 uint64
		F32 float32
		F64 [2]float64
	}
	plan := planOf[all](t)
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.Make[all]().Draw(t, "sent")
		require.Equal(t, sent, travel(t, plan, sent))
	})
}

func TestAnExactPlanIgnoresSteps(t *testing.T) {
	type pose struct {
		X    float32    `net:"max=1,step=1/2"`
		Yaw  float32    `net:"angle"`
		Q    [4]float64 `net:"quat"`
		Note uint8      `net:"-"`
	}
	plan, err := wire.NewExactPlan(reflect.TypeFor[pose]())
	require.NoError(t, err)
	want := pose{X: 7.123, Yaw: 99.9, Q: [4]float64{0.1, -0.2, 0.3, 0.4}}
	sent := want
	sent.Note = 1
	assert.Equal(t, want, travel(t, plan, sent))
}

func TestAnglesWrap(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(checkAngle[float32]))
	t.Run("float64", rapid.MakeCheck(checkAngle[float64]))
}

func checkAngle[T float32 | float64](t *rapid.T) {
	steps := 1 << rapid.IntRange(1, 16).Draw(t, "bits")
	plan := taggedPlan[T](t, fmt.Sprintf("angle,step=1/%d", steps))
	sent := T(rapid.Float64Range(-100, 100).Draw(t, "sent"))
	received := travel(t, plan, sent)
	require.LessOrEqual(t, max(received, -received), T(math.Pi))
	require.InDelta(t, 0, math.Remainder(float64(sent)-float64(received), 2*math.Pi), math.Pi/float64(steps)+2e-5)
	require.Equal(t, lanesOf(t, plan, T(math.Pi)), lanesOf(t, plan, T(-math.Pi)))
	require.Zero(t, travel(t, plan, T(2*math.Pi)))
}

func TestQuaternionsKeepTheirRotation(t *testing.T) {
	type quat struct{ X, Y, Z, W float64 }
	dot := func(a, b quat) float64 { return a.X*b.X + a.Y*b.Y + a.Z*b.Z + a.W*b.W }
	part := rapid.OneOf(rapid.Float64Range(-1, 1), rapid.SampledFrom([]float64{-0.5, 0.5}))
	rapid.Check(t, func(t *rapid.T) {
		step := rapid.Float64Range(1.0/4096, 1.0/8).Draw(t, "step")
		plan := taggedPlan[quat](t, fmt.Sprintf("quat,step=%v", step))
		sent := quat{part.Draw(t, "x"), part.Draw(t, "y"), part.Draw(t, "z"), part.Draw(t, "w")}
		received := travel(t, plan, sent)
		require.InDelta(t, 1, dot(received, received), 1e-9)
		if length := math.Sqrt(dot(sent, sent)); length > 1e-9 {
			require.InDelta(t, 1, math.Abs(dot(sent, received))/length, 3*step*step)
			require.Equal(t, received, travel(t, plan, quat{-sent.X, -sent.Y, -sent.Z, -sent.W}))
		}
	})
	plan, identity := taggedPlan[[4]float32](t, "quat"), [4]float32{3: 1}
	for _, sent := range [][4]float32{identity, {}, {float32(math.NaN())}} {
		assert.Equal(t, identity, travel(t, plan, sent))
	}
}

func TestEntityReferences(t *testing.T) {
	plan := planOf[wire.Entity](t)
	for _, e := range []wire.Entity{0, wire.NewEntity(0, 1), wire.NewEntity(wire.MaxEntities-1, math.MaxUint32)} {
		assert.Equal(t, e, travel(t, plan, e))
	}
	assert.Zero(t, travel(t, plan, wire.NewEntity(wire.MaxEntities, 1)))
	assert.Equal(t, "12v3 none", fmt.Sprint(wire.NewEntity(12, 3), wire.Entity(0)))
}
