package simd

// Wedge is a region of a plane whose coordinates are u and v: all that is past
// a front, and between two lines.
type Wedge struct {
	// A point is past the front if Sign*u >= Front.
	Sign, Front float32
	// It is between the lines if Low.Slope*u+Low.Offset <= v <= High.Slope*u+High.Offset.
	Low, High Line
}

// Line is the points at which v = Slope*u + Offset.
type Line struct{ Slope, Offset float32 }

// InWedges returns the mask of the points that lie in any of the wedges. u and
// v are two rows of a [Points]. A point with a NaN lies in none.
func InWedges(u, v *[pageSize]float32, wedges []Wedge) uint64 {
	return inWedges(u, v, wedges)
}

func inWedgesGo(u, v *[pageSize]float32, wedges []Wedge) (mask uint64) {
	for _, w := range wedges {
		for i := range u {
			mask |= bit(i, w.Front <= w.Sign*u[i]) & bit(i, w.Low.at(u[i]) <= v[i]) & bit(i, w.High.at(u[i]) >= v[i])
		}
	}
	return mask
}

func (l Line) at(u float32) float32 { return float32(l.Slope*u) + l.Offset }
