package wire_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire"
)

func TestTagsSetLaneWidths(t *testing.T) {
	for _, c := range []struct {
		of   reflect.Type
		bits []uint8
	}{
		{tagged[bool](""), []uint8{1}},
		{tagged[int16](""), []uint8{16}},
		{tagged[float32](""), []uint8{32}},
		{tagged[float64](""), []uint8{32, 32}},
		{tagged[wire.Entity](""), []uint8{22, 32}},
		{tagged[uint8]("max=100"), []uint8{7}},
		{tagged[int32]("min=-8, max=7"), []uint8{4}},
		{tagged[uint16]("max=1000,step=10"), []uint8{7}},
		{tagged[float32]("min=-512,max=512,step=1/64"), []uint8{17}},
		{tagged[float32]("angle"), []uint8{10}},
		{tagged[float64]("angle,step=1/360"), []uint8{9}},
		{tagged[[4]float32]("quat"), []uint8{2, 10, 10, 10}},
		{tagged[[3]uint8]("max=3"), []uint8{2, 2, 2}},
		{tagged[uint64]("-"), nil},
		{tagged[struct{}](""), nil},
	} {
		plan, err := wire.NewPlan(c.of)
		require.NoError(t, err)
		var bits []uint8
		for _, lane := range plan.Lanes {
			bits = append(bits, lane.Bits)
		}
		assert.Equal(t, c.bits, bits, c.of.String())
	}
}

func TestBadTagsAndTypesNameTheirField(t *testing.T) {
	type blanks struct{ _, _, _, _ float32 }
	for of, want := range map[reflect.Type]string{
		tagged[float32]("maxx=1"):                    `unknown word "maxx"`,
		tagged[float32]("lerp=1"):                    "lerp takes no value",
		tagged[uint8]("max=1,max=2"):                 "max is given twice",
		tagged[uint8]("max=ten"):                     "is not a number",
		tagged[uint8]("max"):                         "is not a number",
		tagged[float32]("max=1,step=1/0"):            "is not a number",
		tagged[float32]("max=NaN"):                   "is not a number",
		tagged[float32]("angle,quat"):                "both angle and quat",
		tagged[float32]("angle,max=3"):               "no min or max",
		tagged[float32]("max=1,step=0"):              "step must be above zero",
		tagged[float32]("step=1"):                    "needs a max",
		tagged[float32]("min=1"):                     "needs a max",
		tagged[int8]("min=5,max=5"):                  "not below max",
		tagged[float32]("max=1"):                     "needs a step",
		tagged[uint8]("max=256"):                     "256 does not fit uint8",
		tagged[uint8]("min=-1,max=1"):                "-1 does not fit uint8",
		tagged[int8]("max=9,step=1/2"):               "0.5 does not fit int8",
		tagged[float32]("max=1e39,step=1e38"):        "does not fit float32",
		tagged[float32]("max=1e9,step=1/64"):         "too many steps",
		tagged[float32]("max=1,step=1e-44"):          "too many steps",
		tagged[float64]("min=-0.1,max=9,step=1"):     "too coarse",
		tagged[float32]("angle,step=1"):              "fraction of a turn",
		tagged[float32]("angle,step=1e-9"):           "fraction of a turn",
		tagged[[4]float32]("quat,step=1/5"):          "from 1/8",
		tagged[[3]float32]("quat"):                   "four floats",
		tagged[blanks]("quat,max=1"):                 "no min or max",
		tagged[struct{ _, Y, Z, W float32 }]("quat"): "four floats",
		tagged[uint8]("angle"):                       "only floats",
		tagged[uint8]("lerp"):                        "only floats",
		tagged[bool]("max=1"):                        "only numbers",
		tagged[wire.Entity]("max=9"):                 "only numbers",
		tagged[int](""):                              "use int32 or int64",
		tagged[string](""):                           "not plain data",
		tagged[*float32]("-"):                        "not plain data",
		tagged[[]byte](""):                           "not plain data",
		tagged[[wire.MaxScalars + 1]bool](""):        "at most 65536",
		reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[bool](), Tag: "net:pulse"}}): "not of the form",
	} {
		_, err := wire.NewPlan(of)
		require.ErrorContains(t, err, want, of.String())
		assert.ErrorContains(t, err, "}.V")
	}
}

func TestAnErrorGivesTheWholePath(t *testing.T) {
	type Bag struct{ Slots [2]struct{ Count int } }
	_, err := wire.NewPlan(reflect.TypeFor[Bag]())
	assert.ErrorContains(t, err, "field Bag.Slots[0].Count:")
}

func TestOuterTagsReachWhatHasNone(t *testing.T) {
	type slot struct {
		Count uint8
		Kind  uint8 `net:"max=3,pulse"`
	}
	type bag struct {
		Slots  [2]slot `net:"max=50"`
		_      uint32
		Hidden slot    `net:"-"`
		Aim    float32 `net:"angle,lerp"`
	}
	plan := planOf[bag](t)
	var paths []string
	for _, f := range plan.Fields {
		paths = append(paths, f.Path)
		assert.Equal(t, f.Path == "Aim", f.Lerp)
	}
	assert.Equal(t, []string{"Slots[0].Count", "Slots[0].Kind", "Slots[1].Count", "Slots[1].Kind", "Aim"}, paths)
	assert.True(t, plan.Fields[1].Pulse)
	assert.Len(t, plan.Leaves, 7, "fields that do not travel are still saved")

	received := bag{Hidden: slot{1, 2}}
	plan.Dequantize(wire.Bytes(&received), lanesOf(t, plan, bag{Slots: [2]slot{{99, 99}, {7, 1}}, Hidden: slot{9, 9}}))
	assert.Equal(t, bag{Slots: [2]slot{{50, 3}, {7, 1}}, Hidden: slot{1, 2}}, received)
}
