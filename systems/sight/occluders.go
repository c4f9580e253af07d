// Package sight finds the bodies that static boxes hide from an eye, wherever
// within some reach the eye may go. It errs one way only: what it calls hidden is.
package sight

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/ecs"
)

const (
	// maxOccluders bounds the work of merging them, and of each viewer's frame.
	maxOccluders = 1024
	// A box is seen end on if it is this many times deeper than its face has to spare.
	endOn = 16
)

// Box is a solid whose faces lie along the axes.
type Box struct{ Min, Max ecs.Vec3 }

// Occluders is a game's walls, made ready for casting shadows. It is immutable,
// so sessions share it.
type Occluders struct {
	screens [3][]screen // by axis
	body    [3]float32
	flat    bool
}

// screen is a box, as an obstacle to the lines that cross it along one axis.
// Its spans are along that axis, and then along the two others.
type screen struct {
	axis  int
	spans volume
	// spare is by how much it is wider than a body, along those two.
	spare [2]float32
}

// across lists each axis, and then the two others; z comes last where it can.
var across = [3][3]int{{0, 1, 2}, {1, 0, 2}, {2, 0, 1}}

// New prepares boxes to hide bodies that reach as far as body from their
// positions. In a flat game, z is ignored.
func New(boxes []Box, body ecs.Vec3, flat bool) (*Occluders, error) {
	if len(boxes) == 0 || len(boxes) > maxOccluders {
		return nil, fmt.Errorf("give 1 to %d occluders, not %d", maxOccluders, len(boxes))
	}
	o := &Occluders{body: body.Array(), flat: flat}
	if flat {
		o.body[2] = 0
	}
	solids := make([]volume, len(boxes))
	for i, box := range boxes {
		if flat {
			box.Min.Z, box.Max.Z = -1, 1
		}
		for axis := range solids[i] {
			s := span{box.Min.Array()[axis], box.Max.Array()[axis]}
			if !(s.width() > 0 && s.width() <= math.MaxFloat32) {
				return nil, fmt.Errorf("occluder %d must be finite, with Min below Max in %c: %+v", i, "XYZ"[axis], boxes[i])
			}
			solids[i][axis] = s
		}
	}
	for _, solid := range merge(solids) {
		for axis, order := range across {
			s := screen{axis: axis, spans: solid.along(axis)}
			s.spare = [2]float32{s.spans[1].width() - 2*o.body[order[1]], s.spans[2].width() - 2*o.body[order[2]]}
			// A face narrower than a body hides little, nor does the end of a long wall, and they cost as much as any.
			if min(s.spare[0], s.spare[1]) > s.spans[0].width()/endOn && (!flat || axis != 2) {
				o.screens[axis] = append(o.screens[axis], s)
			}
		}
	}
	return o, nil
}

// merge stretches each solid through those that continue it, such as the next
// piece of a wall or the floor below, so that no seam lets a line through. It
// drops the solids that end up inside another.
func merge(solids []volume) (merged []volume) {
	for axis := range across {
		slices.SortStableFunc(solids, func(a, b volume) int { return cmp.Compare(a[axis].low, b[axis].low) })
		for i := range solids {
			for j := range solids {
				solids[i].stretch(axis, &solids[j])
			}
			for j := range slices.Backward(solids) {
				solids[i].stretch(axis, &solids[j])
			}
		}
	}
	for _, solid := range solids {
		if !slices.ContainsFunc(merged, func(v volume) bool { return v.holds(&solid) }) {
			merged = append(slices.DeleteFunc(merged, func(v volume) bool { return solid.holds(&v) }), solid)
		}
	}
	return merged
}
