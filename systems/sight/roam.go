package sight

import "slices"

// roam returns a box that the eye cannot leave by travelling as far as reach.
// Occluders are solid, so a wall that closes a whole side of the box cuts it short.
func (s *Shadows) roam(eye [3]float32, reach float32) volume {
	var free volume
	for axis, at := range &eye {
		free[axis] = span{at - reach, at + reach}
	}
	if s.occluders.flat {
		free[2] = span{}
	}
	s.fences = s.fences[:0]
	for axis, screens := range &s.occluders.screens {
		for i := range screens {
			// The gap to the middle is one test, and a predictable one.
			c := &screens[i]
			if wall := c.spans[0]; abs(wall.low+wall.high-2*eye[axis]) <= wall.width()+2*reach && c.faces(&eye) {
				s.fences = append(s.fences, c)
			}
		}
	}
	// The two walls of a corner close the box only together. So all are tried at
	// once, and those that leave a gap are given up.
	for {
		box, tried := free, len(s.fences)
		for _, c := range s.fences {
			if side := &box[c.axis]; eye[c.axis] < c.spans[0].low {
				side.high = min(side.high, c.spans[0].low)
			} else {
				side.low = max(side.low, c.spans[0].high)
			}
		}
		s.fences = slices.DeleteFunc(s.fences, func(c *screen) bool {
			order := &across[c.axis]
			return !c.spans[1].holds(box[order[1]]) || !c.spans[2].holds(box[order[2]])
		})
		if len(s.fences) == tried {
			return box
		}
	}
}

// faces reports whether a point is outside the screen, and square in front of it.
func (c *screen) faces(p *[3]float32) bool {
	order := &across[c.axis]
	return !c.spans[0].has(p[c.axis]) && c.spans[1].has(p[order[1]]) && c.spans[2].has(p[order[2]])
}
