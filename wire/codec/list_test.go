package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

func TestSpliceListWritesEachGapAndSpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 64
		src, slots := rapid.SliceOfN(rapid.Byte(), size+codec.Slack, size+codec.Slack).Draw(t, "src"), rapid.Uint64().Draw(t, "slots")
		got, want, offset := newWriter(1<<16), newWriter(1<<16), rapid.UintRange(0, 7).Draw(t, "offset")
		got.Bits(1<<offset-1, offset)
		want.Bits(1<<offset-1, offset)
		var spans [64]codec.Span
		for slot, next := 0, 0; slot < len(spans); slot++ {
			if slots>>slot&1 == 0 {
				continue
			}
			start := rapid.IntRange(0, 8*size).Draw(t, "start")
			end := rapid.IntRange(start, 8*size).Draw(t, "end")
			spans[slot] = codec.Span{Start: uint32(start), End: uint32(end)}
			want.Gamma(uint32(slot - next))
			want.Splice(src, start, end-start)
			next = slot + 1
		}
		got.SpliceList(src, &spans, slots)
		got.Bool(true)
		want.Bool(true)
		require.Equal(t, want.Bytes(), got.Bytes())
	})
}
