package codec_test

import (
	"encoding/hex"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/wire/codec"
)

// A change that fails these tests is a change of protocol, and of docs/codec.md.

func TestDocumentedVector(t *testing.T) {
	s := sample{ages: usualAges}
	s.add(coordinate, 1093, 1040, 1018, 1000)
	s.add(coordinate, 4970, 4986, 4993, 5000)
	s.add(coordinate, 64, 64, 64, 64)
	s.add(codec.Lane{Bits: 10, Kind: codec.Angle}, 3, 1015, 1006, 1002)
	s.add(counter, 40000, 7, 7, 7)

	w := newWriter(codec.MaxBits(s.lanes))
	s.write(w, 0)
	assert.Equal(t, "62197f87c301", hex.EncodeToString(w.Bytes()))
}

// anySample moves lanes of every kind and width by amounts of every size.
func anySample(rng *rand.Rand) *sample {
	var s sample
	ages := rng.Perm(31)[:1+min(rng.IntN(6), 2)]
	slices.Sort(ages)
	for i, age := range ages {
		s.ages[i] = uint8(age + 1)
	}
	amount := func() int32 { return int32(rng.Uint32()) >> rng.IntN(32) * int32(rng.IntN(2)) }
	for range 1 + rng.IntN(20) {
		at, speed := amount(), amount()
		values := []int32{at + amount()}
		for _, age := range s.ages[:len(ages)] {
			values = append(values, at-speed*int32(age)+amount())
		}
		s.add(codec.Lane{Bits: uint8(1 + rng.IntN(32)), Kind: codec.Kind(rng.IntN(5))}, values...)
	}
	return &s
}

func TestFormatIsTheSameEverywhere(t *testing.T) {
	rng, sum := rand.New(rand.NewPCG(1, 2)), uint32(0)
	for range 5000 {
		s := anySample(rng)
		w := newWriter(codec.MaxBits(s.lanes) + 512)
		s.write(w, 0)
		sum = crc32.Update(sum, crc32.IEEETable, w.Bytes())
	}
	assert.Equal(t, uint32(0xbea67fb9), sum)
}
