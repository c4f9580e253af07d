package codec

const (
	kinds   = 8  // a power of two, so that a mask bounds an index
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

// A course is a sort of history that a lane can have.
type course uint8

const (
	oneBaseline course = iota
	twoEqual
	twoUnequal
	atRest      // three equal baselines
	justStopped // no step
	straight    // no bend
	rounded     // a bend that may be only rounding
	// The rest go by the ratio of the bend to the step, so that they hold at any scale.
	erratic
	bending
	smooth
	courses
)

func courseOf(baselines, step, bend int) course {
	switch {
	case baselines == 1:
		return oneBaseline
	case baselines == 2 && step == 0:
		return twoEqual
	case baselines == 2:
		return twoUnequal
	case step == 0 && bend == 0:
		return atRest
	case step == 0:
		return justStopped
	case bend == 0:
		return straight
	case bend == 1:
		return rounded
	case step <= bend:
		return erratic
	case step <= bend+2:
		return bending
	default:
		return smooth
	}
}

// A clause gives the rules for one course. Its level grows with the classes of the step and the bend.
type clause struct {
	style                  style
	shape                  shape
	base, perStep, perBend int
}

var clauses = [...][courses]clause{
	Linear: {
		oneBaseline: {hold, stopped, 24, 0, 0},
		twoEqual:    {hold, resting, 16, 0, 0},
		twoUnequal:  {cruise, unknown, -9, 11, 0},
		atRest:      {hold, resting, 8, 0, 0},
		justStopped: {hold, resting, 2, 0, 15},
		straight:    {cruise, steady, 5, 0, 0},
		rounded:     {cruise, steady, 6, 0, 0},
		erratic:     {swerve, moving, 4, 1, 15},
		bending:     {swerve, moving, 4, 3, 12},
		smooth:      {arc, moving, 10, 0, 10},
	},
	Angle: {
		oneBaseline: {hold, resting, 20, 0, 0},
		twoEqual:    {hold, resting, 16, 0, 0},
		twoUnequal:  {cruise, unknown, -6, 11, 0},
		atRest:      {hold, resting, 14, 0, 0},
		justStopped: {hold, unknown, -3, 0, 15},
		straight:    {cruise, steady, 5, 0, 0},
		rounded:     {cruise, steady, 6, 0, 0},
		erratic:     {dodge, moving, 1, 5, 11},
		bending:     {dodge, moving, 2, 12, 3},
		smooth:      {swerve, moving, 2, 12, 3},
	},
	Float: {
		oneBaseline: {hold, unknown, 76, 0, 0},
		twoEqual:    {hold, resting, 76, 0, 0},
		twoUnequal:  {cruise, stopped, -5, 16, 0},
		atRest:      {hold, resting, 76, 0, 0},
		justStopped: {hold, stopped, 2, 0, 15},
		straight:    {cruise, resting, -2, 1, 0},
		rounded:     {cruise, resting, -11, 3, 0},
		erratic:     {hold, unknown, 1, 7, 13},
		bending:     {arc, unknown, -6, 9, 11},
		smooth:      {arc, steady, -29, 11, 13},
	},
	Rate: {
		oneBaseline: {hold, stopped, 14, 0, 0},
		twoEqual:    {hold, resting, 16, 0, 0},
		twoUnequal:  {cruise, unknown, 2, 11, 0},
		atRest:      {hold, resting, 16, 0, 0},
		justStopped: {hold, resting, 2, 0, 15},
		straight:    {cruise, unknown, -1, 13, 0},
		rounded:     {cruise, steady, 6, 5, 0},
		erratic:     {hold, steady, 7, 8, 5},
		bending:     {flick, moving, 7, 4, 11},
		smooth:      {arc, unknown, 9, 4, 11},
	},
}

func init() {
	for book := range rulebooks {
		for kind := range Rate + 1 {
			for step := range classes {
				for bend := range classes {
					rulebooks[book][kind][step][bend] = ruleFor(kind, book+1, step, bend)
				}
			}
		}
	}
}

// discreteLevel is the least level of a Discrete lane that is not ticking.
const discreteLevel = 11

func ruleFor(kind Kind, baselines, step, bend int) rule {
	switch level := (11*bend + 4*max(step, bend)) / 4; {
	case kind != Discrete:
		c := &clauses[kind][courseOf(baselines, step, bend)]
		return newRule(c.style, c.shape, min(max(c.base+(c.perStep*step+c.perBend*bend)/4, 0), topLevel))
	case baselines == 1:
		return newRule(hold, resting, discreteLevel)
	case baselines == 2:
		return newRule(hold, resting, max(discreteLevel, step*octave))
	case bend == 0 && step > 0, bend == 1 && step > 2:
		return newRule(cruise, resting, level+octave)
	default:
		return newRule(hold, resting, max(discreteLevel, level))
	}
}

func newRule(how style, spread shape, level int) rule {
	alone := spread
	if spread == moving {
		alone = leading
	}
	return rule{[2]uint16{alone.at(level), spread.at(level * 5 / 8)}, how}
}
