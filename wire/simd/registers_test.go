package simd_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// avo hands out the registers of AVX-512 once the others are taken, and only a processor without them would show it.
func TestKernelsUseOnlyTheRegistersOfAVX2(t *testing.T) {
	assembly, err := os.ReadFile("kernels_amd64.s")
	require.NoError(t, err)
	assert.Empty(t, regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`).FindAllString(string(assembly), -1))
}
