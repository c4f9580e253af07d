package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

func TestDeltaSizesAddUpToTheDelta(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 16).Draw(t, "lanes")
		lanes, rows := make([]codec.Lane, n), make([]codec.Row, 4*n)
		for i := range lanes {
			lanes[i] = codec.Lane{Bits: 12, Kind: codec.Kind(rapid.IntRange(0, 2).Draw(t, "kind"))}
		}
		most := rapid.SampledFrom([]int32{0, 1, 4095}).Draw(t, "most")
		for i := range rows {
			rows[i][5] = rapid.Int32Range(0, most).Draw(t, "value")
		}
		predictor, base := codec.NewPredictor(codec.Ages{1, 2, 3}), [3][]codec.Row{rows[n:], rows[2*n:], rows[3*n:]}
		var w codec.Writer
		w.Reset(make([]byte, 1024))
		w.Delta(lanes, &predictor, rows, &base, 5)

		sizes, flags := make([]int, n), w.Len()
		codec.DeltaSizes(sizes, lanes, &predictor, rows, &base, 5)
		for _, size := range sizes {
			flags -= size
		}
		mostFlags := 1
		if n > 8 {
			mostFlags = 3 // one for the whole, and one for each half
		}
		require.True(t, flags >= 0 && flags <= mostFlags, "%d bits are unexplained", flags)
	})
}
