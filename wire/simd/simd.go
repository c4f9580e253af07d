// Package simd holds the vector kernels of replication and spatial queries.
//
// No kernel allocates, and most work on a page of 64 entities. Bit i of a
// returned mask stands for entity i of the page.
//
// On amd64 with AVX2 the kernels run in assembly. Elsewhere, and under the
// build tag purego, plain Go twins give the same bits, so a server and its
// clients agree whatever they run on.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s

const pageSize = 64

// Row holds one quantized field of each entity of a page.
type Row = [pageSize]int32

// Points holds the x, y and z of each entity of a page. An absent entity has
// NaN in x, and so is never within any distance.
type Points [3][pageSize]float32

// Quantize stores q.One of 64 little-endian float32s in dst, and returns the
// mask of those that were NaN or infinite. Value i is read at src[i*stride:],
// which suits one field of 64 structs. It panics if stride is negative or src
// is too short.
func Quantize(dst *Row, src []byte, stride int, q *Quantizer) (nonFinite uint64) {
	if stride < 0 || len(src) < 4 || stride > (len(src)-4)/(pageSize-1) {
		panic("simd: src does not hold 64 float32s at this stride")
	}
	return quantize(dst, src, stride, q)
}

// Differ returns the mask of the entities for which any row of a differs from
// the same row of b. It panics if a and b differ in length.
func Differ(a, b []Row) uint64 {
	if len(a) != len(b) {
		panic("simd: a and b differ in length")
	}
	return differ(a, b)
}

// Equal returns the mask of the entities whose value in row is v.
func Equal(row *Row, v int32) uint64 {
	return equal(row, v)
}

// Within sets masks[k] to the mask of the points whose squared distance from
// center is at most radiiSquared[k]. It panics if masks is shorter than
// radiiSquared.
func Within(p *Points, center [3]float32, radiiSquared []float32, masks []uint64) {
	if len(masks) < len(radiiSquared) {
		panic("simd: fewer masks than radii")
	}
	within(p, &center, radiiSquared, masks)
}

// Distances stores each point's squared distance from center in dst. That of
// an absent entity is NaN.
func Distances(dst *[64]float32, p *Points, center [3]float32) {
	distances(dst, p, &center)
}

// NearSegment returns the mask of the points whose squared distance from a
// segment is at most radiusSquared. The segment starts at origin and runs for
// length along direction, which must be a unit vector.
func NearSegment(p *Points, origin, direction [3]float32, length, radiusSquared float32) uint64 {
	return nearSegment(p, &origin, &direction, length, radiusSquared)
}
