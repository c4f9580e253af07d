package codec

const (
	kinds   = Float + 1
	classes = 33 // a 32-bit value's magnitude has 0 to 32 bits

	// A level is the class of miss that a lane is expected to have, in quarters.
	octave = 4
)

// A rule says how to extrapolate a lane and what miss to expect.
type rule struct {
	start [2]uint16 // a place on the ladder: alone, and after a hint
	style style
}

// code returns the prefix code for a lane. Its mood is how much worse than
// expected the run's earlier lanes missed. Its hint is the class of the previous
// lane's miss, or 0 if that lane is of another kind: neighbours such as x and y
// share a scale, so a hint stands in for 3/8 of the level.
func (r *rule) code(mood int, hint uint) *code {
	hinted := (hint + 63) >> 6 & 1
	return ladder[(int(r.start[hinted])+int(3*hint/2)+mood)&(ladderSize-1)]
}

// A rulebook holds a rule for each kind, class of step and class of bend.
type rulebook [kinds][classes][classes]rule

// rulebooks holds the rulebooks for one, two and three baselines.
var rulebooks [3]rulebook

func init() {
	for kind := range kinds {
		for step := range classes {
			for bend := range classes {
				rulebooks[0][kind][step][bend] = fromOne(kind)
				rulebooks[1][kind][step][bend] = fromTwo(kind, step)
				rulebooks[2][kind][step][bend] = fromThree(kind, step, bend)
			}
		}
	}
}

func newRule(how style, spread shape, level int) rule {
	alone := spread
	if spread == moving {
		alone = leading
	}
	return rule{[2]uint16{alone.at(level), spread.at(level * 5 / 8)}, how}
}

// startLevel is the level of a lane's first move, when nothing hints at its size.
var startLevel = [kinds]int{Discrete: 11, Linear: 16, Angle: 14, Float: 76}

func fromOne(kind Kind) rule {
	if kind == Discrete {
		return newRule(hold, resting, startLevel[kind])
	}
	return newRule(hold, unknown, startLevel[kind])
}

func fromTwo(kind Kind, step int) rule {
	switch {
	case step == 0 || kind == Discrete:
		return newRule(hold, resting, max(startLevel[kind], step*octave))
	case kind == Angle:
		return newRule(flick, moving, step*11/4+5)
	case kind == Float:
		return newRule(cruise, moving, max(step*octave-5, 0))
	default:
		return newRule(cruise, moving, step*11/4+2)
	}
}

// fromThree looks at ratios, so that it holds at any scale: the smaller the bend
// beside the step, the smoother the path, and the further it can be trusted.
func fromThree(kind Kind, step, bend int) rule {
	smoothness := step - bend
	level := (11*bend + 4*max(step, bend)) / 4
	switch {
	case kind == Discrete && (bend == 0 && step > 0 || bend == 1 && step > 2):
		return newRule(cruise, resting, level+octave)
	case kind == Discrete, step == 0 && bend == 0:
		return newRule(hold, resting, max(startLevel[kind], level))
	case step == 0 && kind == Angle:
		return newRule(hold, stopped, level-2)
	case step == 0:
		return newRule(hold, stopped, level+2)
	case bend <= 1 && kind == Angle:
		return newRule(cruise, steady, level+3)
	case bend <= 1: // no more than rounding
		return newRule(cruise, steady, level)
	case kind == Angle && smoothness <= 0:
		return newRule(flick, moving, level+1)
	case kind == Angle && smoothness <= 6:
		return newRule(dodge, moving, level+2+2*smoothness)
	case smoothness <= 0:
		return newRule(dodge, moving, level+3)
	case smoothness <= 3:
		return newRule(swerve, moving, level+4)
	default:
		return newRule(arc, moving, level-1)
	}
}
