package fuzz

import (
	"encoding/binary"
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
)

// FuzzPlan checks that any tag is refused by name or gives a plan whose lanes
// fit their widths and pass its own check, for any value and for any lanes.
func FuzzPlan(f *testing.F) {
	types := []reflect.Type{
		reflect.TypeFor[[4]float32](), reflect.TypeFor[[4]float64](), reflect.TypeFor[int8](), reflect.TypeFor[uint16](),
		reflect.TypeFor[int32](), reflect.TypeFor[int64](), reflect.TypeFor[uint64](), reflect.TypeFor[wire.Entity](),
	}
	for kind := range types {
		for _, tag := range []string{"", "min=-5,max=100,step=5", "max=1e9,step=1", "min=0.3,max=7.7,step=1/3,lerp", "angle,step=1/300", "quat,pulse"} {
			f.Add(tag, uint8(kind), []byte("\x00\x00\x80\x3f\x00\x00\xc0\x7f\xff\xff\xff\xff"))
		}
	}
	f.Fuzz(func(t *testing.T, tag string, kind uint8, data []byte) {
		field := reflect.StructField{Name: "V", Type: types[int(kind)%len(types)], Tag: reflect.StructTag("net:" + strconv.Quote(tag))}
		plan, err := wire.NewPlan(reflect.StructOf([]reflect.StructField{field}))
		if err != nil {
			require.ErrorContains(t, err, "}.V")
			return
		}
		values := make([]byte, wire.PageSize*plan.Size)
		copy(values, data)
		rows, lanes := make([]wire.Row, len(plan.Lanes)), make([]int32, len(plan.Lanes))
		plan.QuantizePage(rows, values, 1)
		plan.Quantize(lanes, values)
		require.Nil(t, plan.Invalid(lanes))
		for i, lane := range plan.Lanes {
			require.Equal(t, lanes[i], rows[i][0])
			require.Zero(t, uint64(uint32(lanes[i]))>>lane.Bits)
			lanes[i] = int32(binary.LittleEndian.Uint32(values[4*i:]) >> (32 - lane.Bits))
		}
		if plan.Invalid(lanes) == nil {
			plan.Dequantize(values, lanes)
			for _, f := range plan.Fields {
				require.LessOrEqual(t, math.Abs(f.Number(values)), math.MaxFloat64)
			}
		}
	})
}
