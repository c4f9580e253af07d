package simd

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestShiftAndItsTwinMoveEveryBitAndTouchNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src, bits := rapid.SliceOfN(rapid.Byte(), MinShift+1, 200).Draw(t, "src"), rapid.UintRange(0, 7).Draw(t, "bits")
		size := len(src) - 1
		want := make([]byte, size+MinShift)
		for i := range size {
			want[i] = src[i]>>bits | src[i+1]<<(8-bits)
		}
		for _, shift := range []func(dst, src []byte, bits uint){Shift, shiftGo} {
			got := make([]byte, len(want))
			shift(got[:size], src, bits)
			require.Equal(t, want, got)
		}
	})
}
