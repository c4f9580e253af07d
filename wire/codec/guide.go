package codec

import "math/bits"

// guidePoint is the number of fractional bits in a guide's numbers.
const guidePoint = 12

// A Guide predicts a position from the velocity that is coded before it. That
// misses by much less than extrapolating does, since it knows how the path ended.
type Guide struct {
	axes []axis
	// late is half a tick, in frames: a tick moves at the velocity that it ends with.
	late int64
}

type axis struct {
	lane   Lane
	zero   int64
	travel int64
}

// NewGuide returns a guide with no axes yet.
func NewGuide(ticksPerFrame int) *Guide {
	return &Guide{late: 1 << guidePoint / int64(2*ticksPerFrame)}
}

// AddAxis adds the position's next lane. zero is the value of the velocity's
// lane at rest, and travel the steps that one step of it covers in a frame.
func (g *Guide) AddAxis(lane Lane, zero int64, travel float64) {
	g.axes = append(g.axes, axis{lane, zero, int64(min(travel, 1<<30) * (1 << guidePoint))})
}

// forecast returns how far an axis should have come since its newest baseline,
// given its velocity now and then, and the code for the miss.
func (g *Guide) forecast(a *axis, age int64, v, v0 int32, mood int) (move int32, c *code) {
	change, sum := int64(v)-int64(v0), int64(v)+int64(v0)-2*a.zero
	area := sum*age<<(guidePoint-1) + change*g.late
	// The more the velocity has changed, the more it matters when it did.
	doubt := min(uint64((max(change, -change)+1)*age*a.travel>>(guidePoint-2))+32, 1<<31)
	place := int(guided.at(2*bits.Len64(doubt*doubt) - 22))
	if sum|change == 0 {
		place = int(resting.at(0))
	}
	return int32((area*a.travel + 1<<(2*guidePoint-1)) >> (2 * guidePoint)), ladder[(place+mood)&(ladderSize-1)]
}

// Guided writes the position of the entity in the given slot as its miss from
// what its newest baseline predicts, with its velocity now, v, and then, v0.
func (w *Writer) Guided(g *Guide, p *Predictor, now, b0, v, v0 []Row, slot int) {
	if g.still(v, v0, slot) {
		changed := differ(len(g.axes), now, b0, slot)
		if w.Bool(changed); !changed {
			return
		}
	}
	w.axes(g, len(g.axes), p, now, b0, v, v0, slot)
}

// still reports whether the velocity is zero now and in the newest baseline.
func (g *Guide) still(now, b0 []Row, slot int) bool {
	for i := range g.axes {
		if zero := int32(g.axes[i].zero); (now[i][slot]^zero)|(b0[i][slot]^zero) != 0 {
			return false
		}
	}
	return true
}

func (w *Writer) axes(g *Guide, n int, p *Predictor, now, b0, v, v0 []Row, slot int) {
	mood := 0
	for i := range n {
		a := &g.axes[i]
		move, code := g.forecast(a, p.age, v[i][slot], v0[i][slot], mood)
		mood += int(code.words[w.miss(code, a.lane.wrap(now[i][slot]-b0[i][slot]-move))].nudge)
	}
}

// Guided reads what [Writer.Guided] wrote.
func (r *Reader) Guided(g *Guide, p *Predictor, now, b0, v, v0 []int32) {
	var speed int32
	for i := range g.axes {
		speed |= (v[i] ^ int32(g.axes[i].zero)) | (v0[i] ^ int32(g.axes[i].zero))
	}
	if speed == 0 && !r.Bool() {
		copy(now, b0)
		return
	}
	mood := 0
	for i := range g.axes {
		a := &g.axes[i]
		move, code := g.forecast(a, p.age, v[i], v0[i], mood)
		miss, class := r.miss(code)
		now[i] = a.lane.add(b0[i], move+miss)
		mood += int(code.words[class].nudge)
	}
}
