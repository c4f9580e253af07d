package codec_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tickwire/tickwire/wire/codec"
)

// newWriter returns a Writer with exactly the room that bits need, on a dirty buffer.
func newWriter(bits int) *codec.Writer {
	var w codec.Writer
	w.Reset(bytes.Repeat([]byte{0xff}, (bits+7)/8+codec.Slack))
	return &w
}

func newReader(buf []byte) *codec.Reader {
	var r codec.Reader
	r.Reset(buf)
	return &r
}

// bitString is the plain model of a stream, one element a bit.
type bitString []byte

func (s bitString) with(v uint64, n uint) bitString {
	for i := range n {
		s = append(s, byte(v>>i&1))
	}
	return s
}

func (s bitString) bytes() []byte {
	packed := make([]byte, (len(s)+7)/8)
	for i, bit := range s {
		packed[i/8] |= bit << (i % 8)
	}
	return packed
}

func TestWriterMatchesABitString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const room = 1 << 17
		w, want := newWriter(room), bitString{}
		t.Repeat(map[string]func(*rapid.T){
			"bits": func(t *rapid.T) {
				n := rapid.UintRange(0, 56).Draw(t, "n")
				v := rapid.Uint64Max(1<<n-1).Draw(t, "v")
				w.Bits(v, n)
				want = want.with(v, n)
			},
			"splice": func(t *rapid.T) {
				src := rapid.SliceOfN(rapid.Byte(), 60, 60).Draw(t, "src")
				start := rapid.IntRange(0, 8*len(src)).Draw(t, "start")
				n := rapid.IntRange(0, 8*len(src)-start).Draw(t, "n")
				w.Splice(append(src, bytes.Repeat([]byte{0xff}, codec.Slack)...), start, n)
				for i := start; i < start+n; i++ {
					want = want.with(uint64(src[i/8]>>(i%8)), 1)
				}
			},
			"splice from itself": func(t *rapid.T) {
				start := rapid.IntRange(max(len(want)-400, 0), len(want)).Draw(t, "start")
				w.Splice(w.Bytes()[:room/8], start, len(want)-start)
				want = append(want, want[start:]...)
			},
			"truncate": func(t *rapid.T) {
				want = want[:rapid.IntRange(0, len(want)).Draw(t, "len")]
				w.Truncate(len(want))
			},
			"": func(t *rapid.T) {
				require.Equal(t, len(want), w.Len())
				require.Equal(t, want.bytes(), w.Bytes())
			},
		})
	})
}

func TestReaderReturnsWhatWasWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Uint32()).Draw(t, "values")
		w := newWriter(len(values) * 122)
		for _, v := range values {
			w.Gamma(v)
			w.Bool(v%3 == 0)
			w.Bits(uint64(v)<<24, 56)
		}
		r := newReader(w.Bytes())
		for _, v := range values {
			require.Equal(t, v, r.Gamma())
			require.Equal(t, v%3 == 0, r.Bool())
			require.Equal(t, uint64(v)<<24, r.Bits(56))
		}
		require.NoError(t, r.Err())
		require.Equal(t, -w.Len()&7, r.Left())
	})
}

func TestGammaLengths(t *testing.T) {
	for v, want := range map[uint32]int{0: 1, 1: 3, 2: 3, 3: 5, 6: 5, 7: 7, 1<<27 - 1: 55, 1 << 27: 55, math.MaxUint32: 65} {
		w := newWriter(want)
		w.Gamma(v)
		assert.Equal(t, want, w.Len(), "value %d", v)
		assert.Equal(t, v, newReader(w.Bytes()).Gamma())
	}
}

func TestReaderYieldsZerosPastTheEnd(t *testing.T) {
	ones := bytes.Repeat([]byte{0xff}, 32)
	for size := range 20 {
		r := newReader(ones[:size])
		for range size {
			require.EqualValues(t, 0xff, r.Bits(8))
		}
		require.NoError(t, r.Err())
		assert.Zero(t, r.Bits(56))
		assert.Zero(t, r.Gamma())
		assert.False(t, r.Bool())
		assert.Zero(t, r.Left())
		require.ErrorIs(t, r.Err(), codec.ErrTruncated)
	}
}

func TestOverlongGammaIsMalformed(t *testing.T) {
	r := newReader(append(make([]byte, 5), bytes.Repeat([]byte{0xff}, 20)...))
	assert.Zero(t, r.Gamma())
	assert.Zero(t, r.Bits(8))
	require.ErrorIs(t, r.Err(), codec.ErrMalformed)

	r.Reset([]byte{1})
	assert.True(t, r.Bool())
	require.NoError(t, r.Err())
}
