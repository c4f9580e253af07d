package codec

import "math/bits"

// A shape is a family of distributions of a miss's class, one for each level.
type shape uint8

const (
	resting shape = iota // probably no miss at all
	stopped              // moved until lately
	steady               // moves at a constant speed
	moving               // accelerates
	leading              // accelerates, and the lane before gives no hint of how hard
	unknown              // could do almost anything
	guided               // follows a known velocity
	shapes
)

// A curve is a bell with straight flanks, on a logarithmic scale.
type curve struct {
	below, above int // quarter bits lost for each class away from the level
	rounding     int // the width of the top, in levels
	still        int // extra weight on a miss of 0, in sixteenths of the whole
	trust        int // the share of a surprise that later lanes expect too, in sixteenths
}

var curves = [shapes]curve{
	resting: {below: 0, above: 7, rounding: 6, still: 32, trust: 6},
	stopped: {below: 1, above: 5, rounding: 4, still: 5, trust: 6},
	steady:  {below: 3, above: 6, rounding: 2, trust: 4},
	moving:  {below: 4, above: 6, rounding: 3},
	leading: {below: 5, above: 7, rounding: 4},
	unknown: {below: 2, above: 6, rounding: 13, still: 2, trust: 2},
	guided:  {below: 2, above: 5, rounding: 1, trust: 7},
}

const (
	// A likely class has a word of up to shortBits. Any other takes the escape,
	// which is shortBits ones, and then its number less one.
	shortBits = 7
	escape    = 1<<shortBits - 1
	longBits  = shortBits + 5

	// Codes are half an octave apart up to fineLevels, and an octave apart beyond.
	fineLevels = 8 * octave
	topLevel   = (classes - 1) * octave
	rungs      = fineLevels/2 + (topLevel-fineLevels)/octave + 1
)

// A code is the prefix code for one shape at one level.
type code struct {
	words   [classes]word
	classes [1 << shortBits]uint8 // by the next bits of input; out of range for the escape
}

// A word stands for one class of miss.
type word struct {
	bits   uint16
	length uint8
	nudge  int8 // what such a miss adds to the mood
}

// The ladder has a stretch for each shape, wide enough for any level plus any
// mood, which spares the coder from clamping their sum. A nudge only moves that
// sum towards 0..topLevel, so a mood stays within a few steps of ±topLevel.
const (
	lowestLevel  = -160
	ladderLevels = 512
	ladderSize   = 8 * ladderLevels // a power of two, so that a mask bounds an index
)

var (
	codes  [shapes][rungs]code
	ladder [ladderSize]*code
)

// at returns the place on the ladder of a shape's code for a level.
func (s shape) at(level int) uint16 { return uint16(int(s)*ladderLevels + level - lowestLevel) }

func init() {
	for s := range shapes {
		s.build()
	}
}

func (s shape) build() {
	rung := 0
	codes[s][0].build(curves[s], 0)
	for level := lowestLevel; level < lowestLevel+ladderLevels; level++ {
		if level > 0 && level <= topLevel && (level%octave == 0 || level%2 == 0 && level < fineLevels) {
			rung++
			codes[s][rung].build(curves[s], level)
		}
		ladder[s.at(level)] = &codes[s][rung]
	}
}

// weights returns how likely each class is.
func (c curve) weights(level int) (weights [classes]int) {
	const rarest = 39 // anything can happen: teleports, respawns
	sum := 0
	for class := range weights {
		away, slope := class*octave-level, c.above
		if away < 0 {
			away, slope = -away, c.below
		}
		loss := min(slope*away*away/(octave*(away+c.rounding)), rarest)
		weights[class] = (8 - loss%4) << (9 - loss/4)
		sum += weights[class]
	}
	weights[0] += sum * c.still / 16
	return weights
}

// wordLengths hands out the code space greedily: each round shortens the word
// that saves the most bits for the space it takes.
func wordLengths(weights [classes]int) (lengths [classes]uint8) {
	var worth, cost [classes]int
	for class, weight := range weights {
		lengths[class], cost[class], worth[class] = longBits, 1, weight*(longBits-shortBits)<<shortBits
	}
	// Class 0 goes first, because the escape cannot name it.
	for best, free := 0, escape; free > 0; {
		free -= cost[best]
		lengths[best] = min(lengths[best]-1, shortBits)
		cost[best], worth[best] = 1<<(shortBits-lengths[best]), weights[best]<<lengths[best]
		most := 0
		for class := range worth {
			if worth[class] > most && cost[class] <= free {
				best, most = class, worth[class]
			}
		}
	}
	return lengths
}

func (c *code) build(curve curve, level int) {
	// Canonical order: shorter words first, then smaller classes.
	lengths := wordLengths(curve.weights(level))
	var next [longBits + 2]int
	for _, length := range lengths {
		next[length+1] += 1 << shortBits >> length
	}
	for length := range shortBits {
		next[length+1] += next[length]
	}
	c.classes[escape] = classes
	for class, length := range lengths {
		w := &c.words[class]
		*w = word{uint16(escape | (class-1)<<shortBits), length, curve.nudge(level, class)}
		if length == longBits {
			continue
		}
		w.bits = bits.Reverse16(uint16(next[length]) << (16 - shortBits))
		next[length] += 1 << shortBits >> length
		for input := int(w.bits); input < escape; input += 1 << length {
			c.classes[input] = uint8(class)
		}
	}
}

// nudge returns what a miss of the given class adds to the mood.
func (c curve) nudge(level, class int) int8 {
	if class == 0 && c.still > 0 {
		return 0 // staying put says nothing about how wild the others are
	}
	return int8(((class*octave-level)*c.trust + 8) >> 4)
}
