package codec

import "math/bits"

// A shape is a family of distributions of a miss's class, one for each level.
type shape uint8

const (
	resting shape = iota // probably no miss at all
	stopped              // moved until lately
	steady               // moves at a constant speed
	moving               // accelerates
	leading              // accelerates, and no earlier lane hints at how hard
	unknown              // has a single baseline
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
	resting: {below: 0, above: 5, rounding: 6, still: 32, trust: 6},
	stopped: {below: 1, above: 6, rounding: 2, still: 5, trust: 5},
	steady:  {below: 3, above: 6, rounding: 1, trust: 5},
	moving:  {below: 4, above: 6, rounding: 3, trust: 2},
	leading: {below: 4, above: 7, rounding: 5, trust: 4},
	unknown: {below: 2, above: 6, rounding: 12, still: 2, trust: 2},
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

// A word stands for one class of miss, and says what that teaches about the next lane.
type word struct {
	bits   uint16
	length uint8
	nudge  int8  // added to the mood
	keep   uint8 // the next level is (keep·its own + pull) / 16
	first  uint8 // 1 only in the word that comes before all lanes
	pull   uint16
}

var (
	codes [shapes][rungs]code
	// ladder finds the code nearest below a level, which is a signed 9-bit number.
	ladder [shapes][512]*code
)

func init() {
	for s := range shapes {
		rung := -1
		for level := range len(ladder[s]) / 2 {
			if level%octave == 0 && level <= topLevel || level%2 == 0 && level < fineLevels {
				rung++
				codes[s][rung].build(curves[s], level)
			}
			ladder[s][level], ladder[s][len(ladder[s])-1-level] = &codes[s][rung], &codes[s][0]
		}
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
		*w = curve.lesson(level, class)
		w.length, w.bits = length, uint16(escape|(class-1)<<shortBits)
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

// lesson returns a word without its bits: what a miss says about the next lane.
func (c curve) lesson(level, class int) word {
	const pull = 6 // neighbours of one kind, such as x and y, share a scale
	nudge := int8(((class*octave-level)*c.trust + 8) >> 4)
	switch {
	case class > 0:
		return word{nudge: nudge, keep: 16 - pull, pull: uint16(pull * class * octave)}
	case c.still > 0: // staying put says nothing about scale
		return word{keep: 16}
	default:
		return word{nudge: nudge, keep: 16}
	}
}

// The words that stand in for the previous lane's, at the start of a component
// and where the kind changes.
var (
	firstWord = word{keep: 16, first: 1}
	freshWord = word{keep: 16}
)

// choose returns the code for a lane that follows w.
func (w *word) choose(r *rule, mood int) *code {
	level := ((int(r.level)+mood)*int(w.keep) + int(w.pull)) >> 4
	return ladder[r.shape[w.first&1]][level&511]
}
