package wire_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
)

func everyCoding() (types []reflect.Type) {
	for _, tag := range []string{"", "min=3,max=100", "max=100,step=5"} {
		types = append(types, tagged[uint8](tag), tagged[[3]uint16](tag), tagged[uint32](tag), tagged[uint64](tag))
	}
	for _, tag := range []string{"", "min=-100,max=20", "min=-100,max=100,step=5"} {
		types = append(types, tagged[[2]int8](tag), tagged[int16](tag), tagged[int32](tag), tagged[int64](tag))
	}
	for _, tag := range []string{"", "min=-50,max=50,step=0.01", "min=-50,max=50,step=1", "angle"} {
		types = append(types, tagged[float32](tag), tagged[[3]float32](tag), tagged[[2]float64](tag))
	}
	return append(types, tagged[bool](""), tagged[[2]wire.Entity](""), tagged[[4]float32]("quat"), tagged[[2][4]float64]("quat"))
}

func randomPage(random *rand.Rand, plan *wire.Plan) []byte {
	values := make([]byte, wire.PageSize*plan.Size)
	for slot := range wire.PageSize {
		for _, leaf := range plan.Leaves {
			switch value, pick := values[slot*plan.Size:], random.IntN(200); {
			case leaf.Kind == reflect.Bool:
				leaf.SetRaw(value, uint64(pick&1))
			case pick == 0 && leaf.IsFloat():
				leaf.SetNumber(value, math.NaN())
			case pick < 50:
				leaf.SetRaw(value, random.Uint64())
			default:
				leaf.SetNumber(value, random.NormFloat64()*40)
			}
		}
	}
	return values
}

func TestAPageQuantizesAsItsValuesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, of := range everyCoding() {
		for _, newPlan := range []func(reflect.Type) (*wire.Plan, error){wire.NewPlan, wire.NewExactPlan} {
			plan, err := newPlan(of)
			require.NoError(t, err)
			rows, lanes := make([]wire.Row, len(plan.Lanes)), make([]int32, len(plan.Lanes))
			for range 30 {
				values, present := randomPage(random, plan), random.Uint64()
				reported := plan.QuantizePage(rows, values, present)
				want, sawNonFinite := append([]wire.Row(nil), rows...), false
				for slot := range wire.PageSize {
					if present>>slot&1 == 0 {
						continue
					}
					sawNonFinite = plan.Quantize(lanes, values[slot*plan.Size:]) != nil || sawNonFinite
					for i, lane := range lanes {
						want[i][slot] = lane
					}
				}
				require.Equal(t, want, rows, plan.Name)
				require.Equal(t, sawNonFinite, reported != nil, plan.Name)
			}
			values := randomPage(random, plan)
			assert.Zero(t, testing.AllocsPerRun(5, func() {
				plan.QuantizePage(rows, values, math.MaxUint64)
				plan.Quantize(lanes, values)
				plan.Dequantize(values, lanes)
			}), plan.Name)
			assert.Panics(t, func() { plan.QuantizePage(rows, values[:len(values)-1], math.MaxUint64) }, plan.Name)
		}
	}
}
