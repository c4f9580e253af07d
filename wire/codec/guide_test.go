package codec_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

func rowsOf(values []int32) []codec.Row {
	rows := make([]codec.Row, len(values))
	for i, v := range values {
		rows[i][0] = v
	}
	return rows
}

func drawValues(t *rapid.T, lanes []codec.Lane) (values []int32) {
	for _, lane := range lanes {
		values = append(values, int32(rapid.Uint64Range(0, 1<<lane.Bits-1).Draw(t, "value")))
	}
	return values
}

func TestGuidedPositionsRoundTripWhateverTheVelocity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		guide, lanes := codec.NewGuide(rapid.IntRange(1, 12).Draw(t, "ticks")), make([]codec.Lane, rapid.IntRange(1, 4).Draw(t, "axes"))
		for i := range lanes {
			lanes[i] = codec.Lane{Bits: rapid.Uint8Range(1, 32).Draw(t, "bits"), Kind: codec.Linear}
			guide.AddAxis(lanes[i], rapid.Int64Range(-1<<30, 1<<30).Draw(t, "zero"), rapid.Float64Range(0, math.MaxFloat32).Draw(t, "travel"))
		}
		now, b0, v, v0 := drawValues(t, lanes), drawValues(t, lanes), drawValues(t, lanes), drawValues(t, lanes)
		p := codec.NewPredictor(codec.Ages{rapid.Uint8Range(1, 31).Draw(t, "age")})
		w := newWriter(codec.MaxBits(lanes))
		w.Guided(guide, &p, rowsOf(now), rowsOf(b0), rowsOf(v), rowsOf(v0), 0)
		require.LessOrEqual(t, w.Len(), codec.MaxBits(lanes))

		r, got := newReader(w.Bytes()), make([]int32, len(lanes))
		r.Guided(guide, &p, got, b0, v, v0)
		require.NoError(t, r.Err())
		require.Equal(t, now, got)
	})
}

func TestAPositionThatFollowsItsVelocityCostsLittle(t *testing.T) {
	guide, p := codec.NewGuide(3), codec.NewPredictor(codec.Ages{2})
	guide.AddAxis(codec.Lane{Bits: 17, Kind: codec.Linear}, 240, 0.4)
	size := func(now, v, v0 int32) int {
		w := newWriter(64)
		w.Guided(guide, &p, rowsOf([]int32{now}), rowsOf([]int32{1000}), rowsOf([]int32{v}), rowsOf([]int32{v0}), 0)
		return w.Len()
	}
	assert.Equal(t, 1, size(1000, 240, 240), "at rest")
	assert.LessOrEqual(t, size(1160, 440, 440), 2, "at a steady speed")
	assert.LessOrEqual(t, size(1011, 264, 240), 3, "starting")
	assert.Greater(t, size(1160, 40, 40), 10, "going the other way")
}

func TestStatusRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lanes := []codec.Lane{{Bits: 1}, {Bits: rapid.Uint8Range(1, 32).Draw(t, "bits")}, {Bits: 2}}
		require.True(t, codec.IsStatus(lanes))
		now, b0 := drawValues(t, lanes), drawValues(t, lanes)
		w := newWriter(codec.MaxBits(lanes) + 1)
		w.Status(lanes, rowsOf(b0), rowsOf(b0), 0)
		require.Equal(t, 1, w.Len(), "unchanged")
		w.Status(lanes, rowsOf(now), rowsOf(b0), 0)

		r, got := newReader(w.Bytes()), make([]int32, len(lanes))
		for _, want := range [][]int32{b0, now} {
			r.Status(lanes, got, b0)
			require.Equal(t, want, got)
		}
		require.NoError(t, r.Err())
	})
}
