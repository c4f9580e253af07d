package codec

import "math/bits"

// Ages says how many frames before the coded one each baseline is: strictly
// rising, from 1 to 31. Trailing zeros stand for absent baselines, and the first
// is never absent.
type Ages [3]uint8

// A Predictor extrapolates lanes from baselines of given [Ages]. It is
// read-only, so one serves any number of records and goroutines.
type Predictor struct {
	// What a lane's step and bend each add to its next move, by style.
	stepGain, bendGain [styles]int64

	stretch int64 // the newer gap between baselines over the older one
	mood    int   // what a run's first lane adds to its level
	book    int   // which of the rulebooks applies
	age     int64 // of the newest baseline
}

// A style is a way to extrapolate.
type style uint8

const (
	hold   style = iota // stays put
	cruise              // keeps the mean speed of all baselines, which evens out rounding
	arc                 // keeps its speed and its acceleration
	swerve              // keeps most of its speed, and half of its acceleration
	dodge               // loses speed
	flick               // loses half of its speed
	styles
)

// point is the number of fractional bits in a fixed-point number.
const point = 30

// inverse holds 1/n in fixed point, and 0 for n = 0.
var inverse = func() (table [32]int64) {
	for n := 1; n < len(table); n++ {
		table[n] = 1 << point / int64(n)
	}
	return table
}()

// NewPredictor returns the Predictor for ages. Ages that break the rules of the
// type predict badly, but never cause a panic.
func NewPredictor(ages Ages) (p Predictor) {
	gap, older, span := (ages[1]-ages[0])&31, (ages[2]-ages[1])&31, (ages[2]-ages[0])&31
	switch {
	case ages[1] == 0:
		gap, older, span = 1, 0, 0
	case ages[2] == 0:
		p.book, older, span = 1, 0, 0
	default:
		p.book = 2
	}
	line := int64(ages[0]) * inverse[gap]
	lean := line * (inverse[span] >> 3) >> (point - 3)
	curve := lean * int64(ages[1]) // Newton's second-order term
	p.stepGain[cruise], p.bendGain[cruise] = line, -lean*int64(older)
	p.stepGain[arc], p.bendGain[arc] = line, curve
	p.stepGain[swerve], p.bendGain[swerve] = line*7>>3, curve>>1
	p.stepGain[dodge], p.bendGain[dodge] = line*5>>3, curve>>3
	p.stepGain[flick], p.bendGain[flick] = line>>1, curve>>3
	p.stretch = int64(gap) * inverse[older]
	p.age = int64(ages[0])
	p.mood = levelOf(ages[0]) - levelOf(gap) - octave
	return p
}

// levelOf returns 4·log2(n), rounded down.
func levelOf(n uint8) int {
	square := uint32(n) * uint32(n)
	return bits.Len32(square*square) - 1
}

// history returns a lane's last step, and its bend: by how much that step
// differs from what the speed before it would have covered.
func (p *Predictor) history(lane Lane, b0, b1, b2 int32) (step, bend int32) {
	step = lane.wrap(b0 - b1)
	return step, step - round(int64(lane.wrap(b1-b2))*p.stretch)
}

// rule returns what to expect of a lane with the given history.
func (p *Predictor) rule(lane Lane, step, bend int32) *rule {
	return &rulebooks[p.book][lane.Kind%kinds][classOf(step)][classOf(bend)]
}

// move returns how far a lane should have come since its newest baseline.
func (p *Predictor) move(s style, step, bend int32) int32 {
	return round(int64(step)*p.stepGain[s] + int64(bend)*p.bendGain[s])
}

// round returns the low 32 bits of the integer nearest to a fixed-point number.
// An overflow in computing x is harmless, since it spoils only higher bits.
func round(x int64) int32 { return int32((x + 1<<(point-1)) >> point) }

// wrap reduces a difference modulo 1<<Bits to the value nearest zero.
func (l Lane) wrap(d int32) int32 { return d << (-l.Bits & 31) >> (-l.Bits & 31) }

// add returns a value plus a difference, modulo 1<<Bits.
func (l Lane) add(v, d int32) int32 { return (v + d) & int32(mask(uint(l.Bits))) }

// classOf returns the number of bits in the magnitude of v.
func classOf(v int32) int { return bits.Len32(uint32(v ^ v>>31 - v>>31)) }
