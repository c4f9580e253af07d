package fuzz

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/wire/codec"
)

// FuzzCodecReader reads any input in any order of calls. A Reader only ever moves
// forward, and yields zeros once it has failed.
func FuzzCodecReader(f *testing.F) {
	f.Add([]byte{}, []byte{0, 57, 58})
	f.Add(bytes.Repeat([]byte{0xff}, 20), []byte{56, 57, 3, 58, 56, 56, 58})
	f.Add(append(make([]byte, 5), 1, 2, 3, 4, 5, 6, 7, 8), []byte{58, 8})
	f.Fuzz(func(t *testing.T, input, calls []byte) {
		var r codec.Reader
		r.Reset(input)
		for _, call := range calls {
			left, failure := r.Left(), r.Err()
			var v uint64
			if n := uint(call % 64); n <= 56 {
				v = r.Bits(n)
				require.Zero(t, v>>n)
			} else {
				v = uint64(r.Gamma())
			}
			require.LessOrEqual(t, r.Left(), left)
			if failure != nil {
				require.Zero(t, v)
				require.Equal(t, failure, r.Err())
			}
		}
	})
}

// FuzzCodecDelta decodes any input against any layout, ages and baselines. What
// comes out fits its lanes, and survives being encoded and decoded again.
func FuzzCodecDelta(f *testing.F) {
	f.Add([]byte{0x73, 0x09, 0x7f, 0x87, 0xc3, 0x01}, []byte{48, 48, 48, 73, 15}, uint64(1), byte(2), byte(3), byte(4))
	f.Add(bytes.Repeat([]byte{0xff}, 300), bytes.Repeat([]byte{127, 0, 95}, 20), uint64(2), byte(29), byte(30), byte(31))
	f.Add([]byte{1}, []byte{7}, uint64(3), byte(1), byte(0), byte(0))
	f.Add([]byte{}, []byte{63, 63}, uint64(4), byte(0), byte(200), byte(200))
	f.Fuzz(func(t *testing.T, input, layout []byte, seed uint64, age0, age1, age2 byte) {
		rng, n := rand.New(rand.NewPCG(seed, 0)), min(len(layout), 256)
		lanes := make([]codec.Lane, n)
		base := [3][]int32{make([]int32, n), make([]int32, n), make([]int32, n)}
		for i := range lanes {
			lanes[i] = codec.Lane{Bits: layout[i]%32 + 1, Kind: codec.Kind(layout[i] / 32 % 5)}
			v := rng.Uint32()
			for _, values := range base {
				v += rng.Uint32() >> rng.IntN(64)
				values[i] = int32(v & (1<<lanes[i].Bits - 1))
			}
		}
		p := codec.NewPredictor(codec.Ages{age0, age1, age2})
		decode := func(input []byte) ([]int32, error) {
			var r codec.Reader
			r.Reset(input)
			now := make([]int32, n)
			r.Delta(lanes, &p, now, &base)
			return now, r.Err()
		}

		now, _ := decode(input)
		for i, v := range now {
			require.Zero(t, uint32(v)>>lanes[i].Bits)
		}

		var w codec.Writer
		w.Reset(make([]byte, (codec.MaxBits(lanes)+7)/8+codec.Slack))
		w.Delta(lanes, &p, laneRows(now), &[3][]codec.Row{laneRows(base[0]), laneRows(base[1]), laneRows(base[2])}, 0)
		again, err := decode(w.Bytes())
		require.NoError(t, err)
		require.Equal(t, now, again)
	})
}

// laneRows puts one entity's values in slot 0 of a row each.
func laneRows(values []int32) []codec.Row {
	rows := make([]codec.Row, len(values))
	for i, v := range values {
		rows[i][0] = v
	}
	return rows
}
