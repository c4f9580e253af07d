package exact_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/exact"
)

type everything struct {
	On      bool
	Small   int8
	Medium  uint16
	Count   int
	Ratio   float32
	Wait    time.Duration
	Name    string
	Raw     []byte
	Grid    [2][]int32
	Nothing []struct{}
	None    [0]string
	ByPlace map[[2]int8]map[string][]float64
	Set     map[uint]struct{}
}

func encode[T any](value T) []byte {
	t := exact.Must[T]()
	return t.NewEncoder().Append(slices.Clone(t.Description()), unsafe.Pointer(&value))
}

func decode[T any](data []byte, into *T) error {
	_, err := exact.Must[T]().Read(data, unsafe.Pointer(into))
	return err
}

func TestValuesComeBackWholeAndGiveEqualBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Make[everything]().Draw(t, "value")
		data := encode(value)
		back := everything{Raw: []byte("old"), Set: map[uint]struct{}{7: {}}}
		require.NoError(t, decode(data, &back))
		require.Equal(t, value, back)
		require.Equal(t, data, encode(back))
		require.Error(t, decode(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")], new(everything)))

		skipper, rest, err := exact.NewDecoder(append(data, 42), nil)
		require.NoError(t, err)
		rest, err = skipper.Read(rest, nil)
		require.NoError(t, err)
		require.Equal(t, []byte{42}, rest)
	})
}

func TestNilAndEmptyStayApart(t *testing.T) {
	type lists struct {
		Nil, Empty       []int
		nilMap, emptyMap map[int]int
	}
	value, back := lists{Empty: []int{}, emptyMap: map[int]int{}}, lists{Nil: []int{1}, nilMap: map[int]int{}}
	require.NoError(t, decode(encode(value), &back))
	assert.Equal(t, value, back)
}

func TestFieldsMatchByName(t *testing.T) {
	type oldItem struct {
		Gone  map[string][]int
		Count int
	}
	type newItem struct{ Count, Wear int64 }
	data := encode(struct {
		Items         map[string]oldItem
		Grows, Shrink [2]string
	}{map[string]oldItem{"axe": {map[string][]int{"x": {1}}, 3}}, [2]string{"a", "b"}, [2]string{"c", "d"}})
	type bag struct {
		Shrink [1]string
		Limit  int
		Grows  [3]string
		Items  map[string]newItem
	}
	got := bag{Limit: 9}
	require.NoError(t, decode(data, &got))
	assert.Equal(t, bag{[1]string{"c"}, 9, [3]string{"a", "b"}, map[string]newItem{"axe": {Count: 3}}}, got)

	type changed struct {
		Items map[string]struct{ Count string }
	}
	require.ErrorContains(t, decode(data, new(changed)), `field changed.Items[].Count was saved as "int64" and is now string`)
}

type tree struct{ Children []tree }

func TestWhatCannotBeSavedIsNamed(t *testing.T) {
	type hook struct{ Steps []struct{ Run func() } }
	type stamp struct{ At time.Time }
	type bag struct{ Things map[string]any }
	type heat struct{ At map[float32]int }
	for value, want := range map[any]string{
		new(hook): "field hook.Steps[].Run: func() cannot be saved", new(stamp): "field stamp.At.loc: *time.Location cannot be saved",
		new(bag): "field bag.Things[]: interface {}", new(heat): "field heat.At[key]: a map whose keys hold floats", new(tree): "tree holds itself",
	} {
		_, err := exact.Of(reflect.TypeOf(value).Elem())
		require.ErrorContains(t, err, want)
	}
	_, err := exact.Of(reflect.TypeFor[struct {
		Cache *int `save:"-"`
	}]())
	require.NoError(t, err)
}

func TestScrubKeepsOnlyInfinitiesThatMayBeMeant(t *testing.T) {
	type race struct {
		Best  float64
		Laps  map[string]float32
		Speed []float32 `net:"len=2,min=0,max=9,step=1"`
	}
	inf := math.Inf(1)
	data, of := encode(race{inf, map[string]float32{"ann": float32(math.NaN())}, []float32{2, float32(inf)}}), exact.Must[race]()
	var fields []string
	assert.Empty(t, of.Scrub(data[len(of.Description()):], func(field string) { fields = append(fields, field) }))
	assert.Equal(t, []string{"race.Laps[]", "race.Speed[]"}, fields)
	assert.Equal(t, encode(race{inf, map[string]float32{"ann": 0}, []float32{2, 0}}), data)
}
