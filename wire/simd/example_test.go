package simd_test

import (
	"fmt"
	"math"

	"github.com/tickwire/tickwire/wire/simd"
)

func ExampleWithin() {
	var page simd.Points
	for i := range page[0] {
		page[0][i] = float32(math.NaN()) // absent
	}
	copy(page[0][:], []float32{10, 150, 30, 900})

	rings := make([]uint64, 2)
	simd.Within(&page, [3]float32{}, []float32{40 * 40, 200 * 200}, rings)
	fmt.Printf("near %04b, far %04b\n", rings[0], rings[1]&^rings[0])
	// Output: near 0101, far 0010
}
