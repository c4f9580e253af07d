//go:build !purego

package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

func TestKernelWritesWhatGoWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, offset := drawSample(t), rapid.UintRange(0, 7).Draw(t, "offset")
		write := func() *codec.Writer {
			w := newWriter(codec.MaxBits(s.lanes) + 512)
			w.Bits(1<<offset-1, offset)
			s.write(w, 63)
			w.Bool(true)
			return w
		}
		got := write()
		codec.WithoutKernels(func() { require.Equal(t, write().Bytes(), got.Bytes()) })
	})
}

func TestKernelReadsAnyInputAsGoDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, input := drawSample(t), rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "input")
		if rapid.Bool().Draw(t, "any ages") {
			s.ages = codec.Ages(rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "ages"))
		}
		kernel, twin := newReader(input), newReader(input)
		got := s.read(kernel)
		codec.WithoutKernels(func() { require.Equal(t, s.read(twin), got) })
		require.Equal(t, twin, kernel)
	})
}

func BenchmarkWithoutKernels(b *testing.B) {
	codec.WithoutKernels(func() {
		b.Run("Encode", BenchmarkEncode)
		b.Run("Decode", BenchmarkDecode)
	})
}
