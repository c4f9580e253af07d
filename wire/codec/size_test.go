package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/wire/codec"
)

var (
	counter    = codec.Lane{Bits: 16, Kind: codec.Discrete}
	coordinate = codec.Lane{Bits: 17, Kind: codec.Linear}
)

func TestRestingComponentCostsOneBit(t *testing.T) {
	for _, ages := range someAges {
		s := sample{ages: ages}
		for i := range int32(300) {
			s.add(codec.Lane{Bits: uint8(i%32 + 1), Kind: codec.Kind(i % 4)}, i*7919)
			assert.Equal(t, 1, s.bits())
		}
	}
}

func TestOneChangeInAnArrayIsCheap(t *testing.T) {
	for changed := range 64 {
		s := sample{ages: usualAges}
		for i := range 64 {
			if i == changed {
				s.add(counter, 101, 100)
			} else {
				s.add(counter, 100)
			}
		}
		assert.LessOrEqual(t, s.bits(), 20, "element %d", changed)
	}
}

func TestTickingCounterCostsOneBit(t *testing.T) {
	for _, ages := range []codec.Ages{usualAges, {4, 8, 12}, {3, 10, 13}, {1, 30, 31}, {29, 30, 31}} {
		for _, rate := range []int32{1, 3, -50} {
			s := sample{ages: ages}
			s.add(counter, 9, 9-rate*int32(ages[0]), 9-rate*int32(ages[1]), 9-rate*int32(ages[2]))
			assert.Equal(t, 1, s.bits(), "%d a frame at ages %v", rate, ages)
		}
	}
}

func TestCrossingTheWrapCostsNothing(t *testing.T) {
	turning := func(at int32) int {
		s := sample{ages: usualAges}
		s.add(codec.Lane{Bits: 10, Kind: codec.Angle}, at+40, at+21, at+10, at)
		return s.bits()
	}
	for at := int32(980); at < 1024; at++ {
		assert.Equal(t, turning(500), turning(at))
	}
}

func TestMovementTakesFewerBitsThanPlainDeltas(t *testing.T) {
	for name, move := range map[string]movement{
		"player": player, "walker": walker, "vehicle": vehicle, "projectile": projectile, "debris": debris,
	} {
		rec := record(move, pose, 200)
		for _, ages := range someAges {
			if ages[1] != 0 {
				assert.Less(t, rec.meanBits(ages), 0.7*rec.plainBits(ages), "%s at ages %v", name, ages)
			}
		}
	}
}
